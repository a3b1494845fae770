// The 27 integrals on which the peers were run: Genz's six families, Keister's, Emukit's and three evidences.
import { dot, sum } from '../../src/numerics/matrix.js';
import { covariance, cube, isotropic, mixtureEvidence, type Problem, product } from './problem.js';

/** Where each coordinate's feature is, and its share of the difficulty. */
const U = [0.37, 0.62, 0.45, 0.71, 0.28];
const SHARE = [1, 0.7, 0.5, 0.35, 0.25];

/** The difficulty Σ a, the integrand, and its integral in 1, 2 and 5 dimensions. */
const GENZ: Record<string, [number, (x: number[], a: number[]) => number, number[]]> = {
  Oscillatory: [
    9,
    (x, a) => Math.cos(2 * Math.PI * U[0] + dot(a, x)),
    [-0.1861409466890617, 0.079639012316216, 0.3532481792628418],
  ],
  ProductPeak: [
    7.25,
    (x, a) => product(x.map((t, k) => 1 / (a[k] ** -2 + (t - U[k]) ** 2))),
    [18.62689340404559, 54.38226353286515, 5.381022037680172],
  ],
  CornerPeak: [
    1.85,
    (x, a) => (1 + dot(a, x)) ** -(x.length + 1),
    [0.3508771929824561, 0.1835940223244985, 0.030511490746855364],
  ],
  Gaussian: [
    7.03,
    (x, a) => Math.exp(-sum(x.map((t, k) => (a[k] * (t - U[k])) ** 2))),
    [0.2520975735459526, 0.24149700119043446, 0.37149082522352783],
  ],
  Continuous: [
    6,
    (x, a) => Math.exp(-sum(x.map((t, k) => a[k] * Math.abs(t - U[k])))),
    [0.3114280332916582, 0.25888881976384426, 0.2239473631970951],
  ],
  Discontinuous: [
    4.3,
    (x, a) => (x[0] > U[0] || x[1] > U[1] ? 0 : Math.exp(dot(a, x))),
    [0.9089895651039323, 0.6910692145288239, 1.0662633232535412],
  ],
};

const genz = Object.entries(GENZ).flatMap(([family, [difficulty, f, exact]]) =>
  [1, 2, 5].map((d, i): Problem => {
    const a = SHARE.slice(0, d).map((share, _, all) => (difficulty * share) / sum(all));
    return { name: `genz${family}${d}`, family: `Genz ${family}`, over: cube(d), f: (x) => f(x, a), exact: exact[i] };
  }),
);

const keister = (d: number, exact: number): Problem => ({
  name: `keister${d}`,
  family: 'Keister',
  over: isotropic(d, Math.SQRT1_2),
  f: (x) => Math.PI ** (d / 2) * Math.cos(Math.hypot(...x)),
  exact,
});

const emukit = (name: string, d: number, exact: number, f: (x: number[], square: number) => number): Problem => ({
  name,
  family: 'Emukit',
  over: cube(d, -3, 3),
  f: (x) => f(x, dot(x, x)),
  exact,
});

export const EVIDENCES: Problem[] = [
  mixtureEvidence('mixtureBroad2', [0, 0], covariance([1, 1]), [
    { weight: 0.6, mean: [-0.8, 0.5], cov: covariance([0.6, 0.5], 0.3) },
    { weight: 0.4, mean: [0.9, -0.4], cov: covariance([0.45, 0.7], -0.2) },
  ]),
  mixtureEvidence('mixtureNarrow2', [0.5, -0.5], covariance([1.5, 1], 0.4), [
    { weight: 0.5, mean: [1.2, 0.1], cov: covariance([0.25, 0.15], 0.5) },
    { weight: 0.3, mean: [-0.9, -1.1], cov: covariance([0.2, 0.2]) },
    { weight: 0.2, mean: [0.6, -1.6], cov: covariance([0.15, 0.3], -0.6) },
  ]),
  mixtureEvidence('mixture4', [0, 0, 0, 0], covariance([1, 1, 1, 1]), [
    { weight: 0.5, mean: [0.6, -0.4, 0.3, 0.8], cov: covariance([0.5, 0.6, 0.7, 0.5], 0.3) },
    { weight: 0.3, mean: [-0.9, 0.5, -0.2, -0.3], cov: covariance([0.6, 0.5, 0.5, 0.8], -0.2) },
    { weight: 0.2, mean: [0.1, 1, 0.9, -0.7], cov: covariance([0.5, 0.5, 0.6, 0.6]) },
  ]),
];

export const STANDARD: Problem[] = [
  ...genz,
  keister(3, 2.168309102165481),
  keister(8, -30.609075003558562),
  emukit('hennig1D', 1, 1.1433287777179366, ([x], square) => Math.exp(-square - Math.sin(3 * x) ** 2)),
  emukit('hennig2D', 2, 3.5257218200775826, ([x, y], square) => Math.exp(-square - x * y - Math.sin(3 * square))),
  emukit('sombrero2D', 2, 0.8522502642737201, (_, square) => {
    const t = Math.PI * Math.sqrt(square);
    return t === 0 ? 1 : Math.sin(t) / t;
  }),
  emukit('circularGaussian2D', 2, 4.853275495632482, (_, s) => (s * Math.exp(-s / 2)) / Math.sqrt(2 * Math.PI)),
  ...EVIDENCES,
];
