// Integrals with random parameters, drawn afresh for each seed. Each reduces to a closed form or to one-dimensional
// integrals. The default's constants were chosen on `tuning` and the standard problems, and not on `heldOut`.
import { dot, sum, vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { erf, logGamma, logSigmoid, normalCdf } from '../../src/numerics/special.js';
import { cube, isotropic, type Problem, product } from './problem.js';

type Between = (lower: number, upper: number) => number;
type Generator = (d: number, between: Between) => Omit<Problem, 'name'>;

/** The trapezoid rule on the whole line, which converges geometrically for analytic integrands that decay. */
function onLine(g: (t: number) => number, reach: number, step = 1 / 64): number {
  return step * sum(vector((2 * reach) / step + 1, (i) => g(i * step - reach)));
}
const underNormal = (g: (z: number) => number) =>
  onLine((z) => g(z) * Math.exp(-0.5 * z * z), 12) / Math.sqrt(2 * Math.PI);
const several = (d: number, draw: (k: number) => number): number[] => Array.from(vector(d, draw));

/** Orthonormal rows, by Gram-Schmidt. */
function rotation(d: number, between: Between): number[][] {
  const rows: number[][] = [];
  for (let i = 0; i < d; i++) {
    let v = several(d, () => between(-1, 1));
    for (const u of rows) v = v.map((entry, k, all) => entry - dot(all, u) * u[k]);
    rows.push(v.map((entry) => entry / Math.hypot(...v)));
  }
  return rows;
}

/** 1/(1 + |x − c|²/w²) = ∫ exp(−t − t|x − c|²/w²) dt, and the Gaussian factorises. */
const rationalPeak: Generator = (d, between) => {
  const [centre, width] = [several(d, () => between(0.2, 0.8)), between(0.08, 0.25) * Math.sqrt(d)];
  const side = (c: number, a: number) => (Math.sqrt(Math.PI) / (2 * a)) * (erf(a * c) + erf(a * (1 - c)));
  const term = (s: number) => Math.exp(s - Math.exp(s)) * product(centre.map((c) => side(c, Math.exp(s / 2) / width)));
  const f = (x: number[]) => 1 / (1 + sum(x.map((t, k) => ((t - centre[k]) / width) ** 2)));
  return { family: 'rational peak', over: cube(d), f, exact: onLine(term, 40, 1 / 8) };
};

const twoPeaks: Generator = (d, between) => {
  const [up, down] = [rationalPeak(d, between), rationalPeak(d, between)];
  return { ...up, f: (x) => up.f(x) - 0.4 * down.f(x), exact: up.exact - 0.4 * down.exact };
};

/** Π xᵃ (1 − x)ᵇ, unbounded where a < 0. */
const betaProduct: Generator = (d, between) => {
  const [a, b] = [several(d, () => between(-0.35, 0.6)), several(d, () => between(0, 1.5))];
  const exact = Math.exp(sum(a.map((p, k) => logGamma(p + 1) + logGamma(b[k] + 1) - logGamma(p + b[k] + 2))));
  const f = (x: number[]) => product(x.map((t, k) => t ** a[k] * (1 - t) ** b[k]));
  return { family: 'end-point singularity', over: cube(d), f, exact };
};

const logarithmic: Generator = (d, between) => {
  const [a, b] = [between(0, 0.7), several(d, () => between(0.2, 0.8))];
  const f = (x: number[]) => x[0] ** a * Math.log(x[0]) + 0.1 * product(x.map((t, k) => t ** b[k]));
  const exact = -1 / (a + 1) ** 2 + 0.1 / product(b.map((p) => p + 1));
  return { family: 'end-point singularity', over: cube(d), f, exact };
};

/** ∫ max(a·x − b, 0)^power over the unit cube, by inclusion and exclusion of its corners. */
function ramp(a: number[], b: number, power: number): number {
  const d = a.length;
  const corner = (bits: number) => {
    const x = several(d, (k) => (bits >> k) & 1);
    return (-1) ** (d - sum(x)) * Math.max(0, dot(a, x) - b) ** (d + power);
  };
  return sum(vector(2 ** d, corner)) / product(a.map((entry, k) => entry * (power + k + 1)));
}

const obliqueKink: Generator = (d, between) => {
  const a = several(d, () => between(0.5, 1.5));
  const b = between(0.35, 0.65) * sum(a);
  const exact = 2 * ramp(a, b, 1) - (sum(a) / 2 - b);
  return { family: 'oblique kink', over: cube(d), f: (x) => Math.abs(dot(a, x) - b), exact };
};

const obliqueJump: Generator = (d, between) => {
  const a = several(d, () => between(0.5, 1.5));
  const b = between(0.35, 0.65) * sum(a);
  return { family: 'oblique jump', over: cube(d), f: (x) => Number(dot(a, x) > b), exact: ramp(a, b, 0) };
};

/** exp(−s |u·x − b|) for a unit vector u. */
const ridge: Generator = (d, between) => {
  const [[u], s, b] = [rotation(d, between), between(0.5, 2), between(-1, 1)];
  const exact = Math.exp((s * s) / 2) * (Math.exp(s * b) * normalCdf(-b - s) + Math.exp(-s * b) * normalCdf(b - s));
  return { family: 'oblique kink', over: isotropic(d), f: (x) => Math.exp(-s * Math.abs(dot(u, x) - b)), exact };
};

/** A call (side 1) or put (side −1) on a geometric basket, by the formula of Black and Scholes. */
const option =
  (side: number): Generator =>
  (d, between) => {
    const [[u], s, strike] = [rotation(d, between), between(0.15, 0.5), between(0.85, 1.15)];
    const above = -Math.log(strike) / s + s / 2;
    const exact = side * (normalCdf(side * above) - strike * normalCdf(side * (above - s)));
    const f = (x: number[]) => Math.max(0, side * (Math.exp(s * dot(u, x) - (s * s) / 2) - strike));
    return { family: 'payoff', over: isotropic(d), f, exact };
  };

/** A likelihood that is a product along rotated axes, so that its evidence under N(0, I) is a product too. */
const evidence =
  (logFactor: (between: Between) => (z: number) => number): Generator =>
  (d, between) => {
    const axes = rotation(d, between);
    const factors = axes.map(() => logFactor(between));
    const f = (x: number[]) => Math.exp(sum(factors.map((factor, k) => factor(dot(axes[k], x)))));
    const exact = product(factors.map((factor) => underNormal((z) => Math.exp(factor(z)))));
    return { family: 'marginal likelihood', over: isotropic(d), f, exact };
  };

const logistic = evidence((between) => {
  const [successes, failures] = [between(2, 20), between(2, 20)];
  return (z) => successes * logSigmoid(z) + failures * logSigmoid(-z);
});

const poisson = evidence((between) => {
  const [count, exposure] = [between(3, 15), between(4, 10)];
  return (z) => count * 0.7 * z - exposure * Math.exp(0.7 * z);
});

const student = evidence((between) => {
  const [centre, width] = [between(-1, 1), between(0.4, 1)];
  return (z) => -3 * Math.log1p(((z - centre) / width) ** 2 / 5);
});

/** 1/(1 + a·x) = ∫ exp(−t − t a·x) dt, less a constant that makes it change sign. */
const reciprocal: Generator = (d, between) => {
  const a = several(d, (k) => between(0.5, 3) / (k + 1));
  const side = (t: number) => -Math.expm1(-t) / t;
  const term = (s: number) => Math.exp(s - Math.exp(s)) * product(a.map((entry) => side(entry * Math.exp(s))));
  const level = 1.5 / (1 + sum(a) / 2);
  return {
    family: 'smooth',
    over: cube(d),
    f: (x) => 1 / (1 + dot(a, x)) - level,
    exact: onLine(term, 40, 1 / 8) - level,
  };
};

const wave: Generator = (d, between) => {
  const [[u], s, phase] = [rotation(d, between), between(0.7, 1.6), between(-0.8, 0.8)];
  const exact = Math.cos(phase) * Math.exp((-s * s) / 2);
  return { family: 'smooth', over: isotropic(d), f: (x) => Math.cos(phase + s * dot(u, x)), exact };
};

const draw =
  (stream: number, list: [string, Generator, number][]) =>
  (seed: number): Problem[] =>
    list.map(([name, generate, d], i) => {
      const random = new Random(seed, stream, i);
      return { name: `${name}${d}`, ...generate(d, (lower, upper) => lower + (upper - lower) * random.uniform()) };
    });

export const tuning = draw(101, [
  ['rationalPeak', rationalPeak, 1],
  ['rationalPeak', rationalPeak, 3],
  ['betaProduct', betaProduct, 1],
  ['betaProduct', betaProduct, 3],
  ['obliqueKink', obliqueKink, 2],
  ['obliqueKink', obliqueKink, 6],
  ['obliqueJump', obliqueJump, 3],
  ['call', option(1), 1],
  ['call', option(1), 4],
  ['logistic', logistic, 3],
  ['logistic', logistic, 7],
  ['reciprocal', reciprocal, 10],
]);

export const heldOut = draw(102, [
  ['twoPeaks', twoPeaks, 2],
  ['rationalPeak', rationalPeak, 6],
  ['logarithmic', logarithmic, 1],
  ['logarithmic', logarithmic, 4],
  ['ridge', ridge, 1],
  ['ridge', ridge, 3],
  ['obliqueJump', obliqueJump, 2],
  ['put', option(-1), 2],
  ['put', option(-1), 10],
  ['poisson', poisson, 2],
  ['student', student, 5],
  ['wave', wave, 4],
]);
