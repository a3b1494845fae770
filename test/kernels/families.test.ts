// What must hold of every public kernel. Points lie on the unit sphere, where all of them are valid.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkProblem } from '../../src/gp/problem.js';
import { logLikelihood } from '../../src/gp/regression.js';
import { kernels } from '../../src/index.js';
import { programWith } from '../../src/kernels/compile.js';
import { row, toRows } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { kernelMatrix } from '../../src/wasm/kernels.js';
import { distance } from '../linalg/naive.js';

const over = (combine, start) => (term) => (a, b) =>
  [0, 1, 2].reduce((total, k) => combine(total, term(a[k], b[k], k)), start);
const [sum, product] = [over((s, t) => s + t, 0), over((s, t) => s * t, 1)];
const [dot, square] = [sum((a, b) => a * b), sum((a, b) => (a - b) ** 2)];
const ofGap = (profile) => product((a, b, k) => profile(Math.abs(a - b) / L[k], k));

const L = [0.7, 1.9, 1.2];
const bounds = [
  [-1, 1],
  [-2, 1],
  [-1, 3],
];
const unit = (x, k) => (x - bounds[k][0]) / (bounds[k][1] - bounds[k][0]);
const frequencies = [
  [1, -2, 0.5],
  [0, 3, 1],
];
const metric = [
  [2, 1, 0],
  [1, 1, 0],
  [0, 0, 4],
];
const inverseMetric = [
  [1, -1, 0],
  [-1, 2, 0],
  [0, 0, 0.25],
];
const gaps = (a, b) => [0, 1, 2].map((k) => a[k] - b[k]);
const profiles = {
  0.5: (r) => Math.exp(-r),
  1.5: (r) => (1 + 3 ** 0.5 * r) * Math.exp(-(3 ** 0.5) * r),
  2.5: (r) => (1 + 5 ** 0.5 * r + (5 * r * r) / 3) * Math.exp(-(5 ** 0.5) * r),
  infinite: (r) => Math.exp((-r * r) / 2),
};
const wendland = [(r) => 1 - r, (r) => (1 - r) ** 3 * (1 + 3 * r), (r) => (1 - r) ** 5 * (1 + 5 * r + 8 * r * r)];
const splines = [
  (s, t) => 1 + Math.min(s, t),
  (s, t) => 1 + s * t + Math.min(s, t) ** 3 / 3 + (Math.abs(s - t) * Math.min(s, t) ** 2) / 2,
];

function fourier(gap, alpha) {
  let total = 0;
  for (let h = 1; h <= 150; h++) total += Math.cos(2 * Math.PI * h * gap) / h ** (2 * alpha);
  return total;
}

/** (∂_a + u_a)·(∂_b + u_b) on a squared exponential, by central differences. */
function stein(a, b) {
  const h = 2e-4;
  const operate = (f, x, k) => (f(x.with(k, x[k] + h)) - f(x.with(k, x[k] - h))) / (2 * h) + x[3 + k] * f(x);
  return sum((_a, _b, k) => operate((s) => operate((t) => ofGap(profiles.infinite)(s, t), b, k), a, k))(a, b);
}

// The family, its settings, values for its hyperparameters, and for those that have a closed-form integral, the formula.
const lengthscale = L;
const CASES = [
  ...[
    'squaredExponential',
    'matern12',
    'matern32',
    'matern52',
    'rationalQuadratic',
    'periodic',
    'polynomial',
    'constant',
  ].map((name) => [name, {}]),
  ...[0.5, 1.5, 2.5, 'infinite'].flatMap((nu) => [
    ['productMatern', { nu }, { lengthscale }, ofGap(profiles[nu])],
    ['productMatern', { nu, offset: {} }, { lengthscale, offset: 0.3 }, ofGap((r) => 0.3 + profiles[nu](r))],
    ['weightedMatern', { nu }, { lengthscale, weight: L }, ofGap((r, k) => 1 + L[k] * profiles[nu](r))],
  ]),
  ...wendland.map((profile, order) => ['wendland', { order }, { lengthscale }, ofGap((r) => profile(Math.min(1, r)))]),
  ['korobov', { alpha: 1, bounds }],
  ...[2, 3].map((alpha) => [
    'korobov',
    { alpha, bounds },
    { weight: 0.2 },
    product((a, b, k) => 1 + 0.4 * fourier(unit(a, k) - unit(b, k), alpha)),
  ]),
  ...splines.map((spline, order) => [
    'spline',
    { order, bounds },
    {},
    product((a, b, k) => spline(unit(a, k), unit(b, k))),
  ]),
  ['productPolynomial', { degree: 3, offset: {} }, { offset: 0.5 }, product((a, b) => (0.5 + a * b) ** 3)],
  ['sphereDistance', {}, {}, (a, b) => 8 / 3 - Math.sqrt(square(a, b))],
  [
    'metricSquaredExponential',
    { metric },
    {},
    (a, b) =>
      Math.exp(
        -dot(
          gaps(a, b),
          inverseMetric.map((line) => dot(line, gaps(a, b))),
        ) / 2,
      ),
  ],
  ['stein', { lengthscale: [{}, {}, {}] }, { lengthscale }, stein],
  [
    'trigonometric',
    { amplitudes: [{}, {}], frequencies },
    { amplitudes: [2, 4] },
    (a, b) => Math.cos(dot(frequencies[0], gaps(a, b))) + 2 * Math.cos(dot(frequencies[1], gaps(a, b))),
  ],
  [
    'gegenbauer',
    { coefficients: [{}, {}, {}, {}] },
    { coefficients: [2, 2, 4, 4] },
    (a, b) => 5 * dot(a, b) ** 3 + 3 * dot(a, b) ** 2 - 2 * dot(a, b),
  ],
];

function problemOf(name, options, n, random) {
  const x = Array.from({ length: n }, () => {
    const normals = [...random.normals(3)];
    return [...normals.map((value) => value / Math.hypot(...normals)), ...(name === 'stein' ? random.normals(3) : [])];
  });
  return checkProblem({ x, y: random.normals(n), kernel: kernels[name](options) });
}

/** Jacobi's rotations, which need no Cholesky factor. */
function leastEigenvalue(a) {
  for (let sweep = 0; sweep < 8; sweep++) {
    for (let p = 0; p < a.length; p++) {
      for (let q = 0; q < p; q++) {
        const angle = Math.atan((2 * a[p][q]) / (a[p][p] - a[q][q])) / 2 || 0;
        const [c, s] = [Math.cos(angle), Math.sin(angle)];
        for (const line of a) [line[p], line[q]] = [c * line[p] + s * line[q], c * line[q] - s * line[p]];
        [a[p], a[q]] = [a[p].map((v, k) => c * v + s * a[q][k]), a[q].map((v, k) => c * v - s * a[p][k])];
      }
    }
  }
  return Math.min(...a.map((line, i) => line[i]));
}

it('every family is among the cases', () => {
  expect(new Set([...CASES.map(([name]) => name), 'sum', 'product'])).toEqual(new Set(Object.keys(kernels)));
});

it.each(CASES.filter((entry) => entry[3]))('%s %j matches its formula', (name, settings, values, formula) => {
  const variance = values.amplitudes || values.coefficients ? {} : { variance: 2 };
  const { x, compiled } = problemOf(name, { ...settings, ...variance, ...values }, 131, new Random(1));
  const found = kernelMatrix(programWith(compiled, []), { ...x, rows: 5, data: x.data.subarray(0, 5 * x.columns) }, x);
  const expected = toRows(x)
    .slice(0, 5)
    .map((a) => toRows(x).map((b) => 2 * formula(a, b)));
  expect(
    distance(
      expected.map((_, i) => row(found, i)),
      expected,
    ),
  ).toBeLessThan(['stein', 'korobov'].includes(name) ? 2e-6 : 1e-12);
});

describe.each(CASES)('%s %j, at any hyperparameters,', (name, settings) => {
  const check = (test) => {
    const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 18 }), (seed, n) => {
      const random = new Random(seed);
      const problem = problemOf(name, settings, n, random);
      test(
        problem,
        random.normals(problem.compiled.free.length + 1).map((z) => 0.7 * z),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 6 });
  };

  it('is symmetric, with no negative eigenvalue', () =>
    check(({ x, compiled }, logs) => {
      const gram = toRows(kernelMatrix(programWith(compiled, logs.map(Math.exp)), x, x));
      const rounding = 1e-12 * Math.max(...gram.flat());
      expect(
        distance(
          gram,
          gram.map((line, i) => line.map((_, j) => gram[j][i])),
        ),
      ).toBeLessThan(rounding);
      expect(leastEigenvalue(gram)).toBeGreaterThan(-rounding);
    }));

  it('has the gradient that finite differences give', () =>
    check((problem, logs) => {
      const [density, gradient] = [logLikelihood(problem, 0), new Float64Array(logs.length)];
      density(logs, gradient);
      const at = (i, step) => density(logs.with(i, logs[i] + step));
      expect(
        distance(
          gradient,
          logs.map((_, i) => (at(i, 1e-6) - at(i, -1e-6)) / 2e-6),
        ),
      ).toBeLessThan(1e-5);
    }));
});
