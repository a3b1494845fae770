// Each method against a route that shares none of its code: dense matrices on a grid, or draws of the whole function.
import { CholeskyDecomposition, inverse, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { integrateData, kernels, measures } from '../../src/index.js';
import { Random } from '../../src/numerics/random.js';
import { studentQuantile } from '../../src/numerics/special.js';
import { DECAY, decay, expectRelative, expectRight, line, normal1, normalGrid, run, square } from './helpers.js';

const grid = normalGrid(140);
const W = Matrix.columnVector(grid.weights);
const se = (variance, l) => (a, b) =>
  new Matrix(a.map((s) => b.map((t) => variance * Math.exp(-(((s - t) / l) ** 2) / 2))));
const total = (values) => values.reduce((sum, value, i) => sum + value * grid.weights[i], 0);
const quadratic = (C, v) => {
  const weighted = Matrix.columnVector(v).mul(W);
  return weighted.transpose().mmul(C).mmul(weighted).get(0, 0);
};
const ones = grid.points.map(() => 1);

/** On the grid, with `terms` powers of x as a trend of unknown coefficients, by generalised least squares. */
function posterior(k, x, values, terms = 0) {
  const y = Matrix.columnVector(values);
  const precision = inverse(k(x, x));
  const gain = k(grid.points, x).mmul(precision);
  const mean = gain.mmul(y);
  const C = k(grid.points, grid.points).sub(gain.mmul(k(x, grid.points)));
  if (terms === 0) return { mean: mean.to1DArray(), C };
  const basis = (points) => new Matrix(points.map((t) => Array.from({ length: terms }, (_, power) => t ** power)));
  const H = basis(x);
  const spread = inverse(H.transpose().mmul(precision).mmul(H));
  const beta = spread.mmul(H.transpose()).mmul(precision).mmul(y);
  const R = basis(grid.points).sub(gain.mmul(H));
  const e = y.sub(H.mmul(beta));
  const square = e.transpose().mmul(precision).mmul(e).get(0, 0);
  return { mean: mean.add(R.mmul(beta)).to1DArray(), C: C.add(R.mmul(spread).mmul(R.transpose())), square };
}

function drawer({ mean, C }, seed) {
  const random = new Random(seed);
  const symmetric = Matrix.add(C, C.transpose()).div(2).add(Matrix.eye(mean.length).mul(1e-9));
  const rows = new CholeskyDecomposition(symmetric).lowerTriangularMatrix.to2DArray();
  return () => {
    const z = random.normals(mean.length);
    return rows.map((row, i) => {
      let value = mean[i];
      for (let j = 0; j <= i; j++) value += row[j] * z[j];
      return value;
    });
  };
}
function scatter(draw, count = 6000) {
  const values = Array.from({ length: count }, draw);
  const mean = values.reduce((a, b) => a + b) / count;
  return { mean, sd: Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / count) };
}

const X = [-2.6, -1.7, -0.9, -0.2, 0.4, 1.1, 1.8, 2.9];
const likelihood = (t) => 1.2 * Math.exp(-((t - 0.4) ** 2) / 1.5) + 0.05;
const Y = X.map(likelihood);
const fixed = (variance, lengthscale) => kernels.squaredExponential({ variance, lengthscale });
const data = (options) => integrateData({ x: X.map((t) => [t]), y: Y, over: normal1, ...options });

describe('at fixed hyperparameters', () => {
  test('Bayesian Monte Carlo integrates the posterior mean and covariance', () => {
    const { mean, C } = posterior(se(2, 0.6), X, Y);
    const z = data({ method: 'bmc', kernel: fixed(2, 0.6), y: Y.map((y) => 100 * y) });
    expectRelative(z.value, 100 * total(mean), 1e-9);
    expectRelative(z.sd ** 2, quadratic(C, ones), 1e-8);
  });

  test('Bayes-Hermite integrates a least-squares trend too, with a Student t', () => {
    const { mean, C, square } = posterior(se(1, 0.6), X, Y, 3);
    const scale = Math.sqrt((square / 5) * quadratic(C, ones));
    const z = data({ method: 'bayes-hermite', trend: 2, kernel: kernels.squaredExponential({ lengthscale: 0.6 }) });
    expectRelative(z.value, total(mean), 1e-6);
    expectRelative(z.interval(0.9)[1] - z.value, scale * studentQuantile(0.95, 5), 1e-6);
    expectRelative(z.sd, scale * Math.sqrt(5 / 3), 1e-6);
  });

  test('WSABI-L linearises the square, and WSABI-M has the moments of its draws', () => {
    const alpha = 0.8 * Math.min(...Y);
    const g = posterior(
      se(1, 0.45),
      X,
      Y.map((y) => Math.sqrt(2 * (y - alpha))),
    );
    const [L, M] = ['wsabi-l', 'wsabi-m'].map((method) => data({ method, kernel: fixed(1, 0.45) }));
    expectRelative(L.value, alpha + total(g.mean.map((m) => (m * m) / 2)), 1e-9);
    expectRelative(L.sd ** 2, quadratic(g.C, g.mean), 1e-6);
    expectRelative(M.value - L.value, total(g.C.diag()) / 2, 1e-5);
    expectRelative(M.sd ** 2 - L.sd ** 2, quadratic(Matrix.mul(g.C, g.C), ones) / 2, 1e-3);
    const draw = drawer(g, 1);
    const drawn = scatter(() => alpha + total(draw().map((value) => (value * value) / 2)));
    expect(Math.abs(M.value - drawn.mean)).toBeLessThan(0.07 * drawn.sd);
    expect(Math.abs(L.value - drawn.mean)).toBeGreaterThan(0.2 * drawn.sd);
    expectRelative(M.sd, drawn.sd, 0.05);
  });

  const gamma = Math.max(...Y) / (Math.E - 1);
  const offsetLog = (y) => y.map((value) => Math.log1p(value / gamma));

  test('BBQ has the spread of draws of γ(exp g − 1), and the integral of their median', () => {
    const g = posterior(se(0.1, 0.5), X, offsetLog(Y));
    const z = data({ method: 'bbq', kernel: fixed(0.1, 0.5) });
    const median = total(g.mean.map((m) => gamma * Math.expm1(m)));
    const f0 = posterior(se(0.1, 0.5), X, Y).mean;
    const w = f0.map((value) => value + gamma);
    expectRelative(z.value, total(f0.map((value, i) => value + w[i] * (g.mean[i] - Math.log(w[i] / gamma)))), 1e-8);
    expectRelative(z.sd ** 2, quadratic(g.C, w), 1e-5);
    // The correction Δ removes most of the gap that the process on f alone leaves.
    expect(Math.abs(z.value - median)).toBeLessThan(0.2 * Math.abs(total(f0) - median));
    const draw = drawer(g, 2);
    const drawn = scatter(() => total(draw().map((value) => gamma * Math.expm1(value))));
    expectRelative(z.sd, drawn.sd, 0.05);
    // Linearising leaves out the second-order term ⟨w C⟩/2, by which the mean of the draws is higher.
    const secondOrder = total(g.C.diag().map((variance, i) => (w[i] * variance) / 2));
    expect(Math.abs(z.value + secondOrder - drawn.mean)).toBeLessThan(0.15 * drawn.sd);
  });

  test.each([
    ['log', Y],
    ['offset log', [0, ...Y.slice(1)]],
  ])('a ratio has the moments of ratios of draws, under the %s warp', (warp, y) => {
    const k = se(0.05, 0.5);
    const q = X.map((t) => Math.sin(t) + 0.25);
    const drawQ = drawer(posterior(k, X, q, 1), 3);
    const drawG = drawer(warp === 'log' ? posterior(k, X, y.map(Math.log), 1) : posterior(k, X, offsetLog(y)), 4);
    const drawn = scatter(() => {
      const f = drawG().map(warp === 'log' ? Math.exp : Math.expm1);
      return total(drawQ().map((value, i) => value * f[i])) / total(f);
    });
    const z = data({ method: 'ratio', kernel: fixed(0.05, 0.5), y: y.map((value, i) => [q[i], value]) });
    expect(Math.abs(z.value - drawn.mean)).toBeLessThan(0.15 * drawn.sd);
    expectRelative(z.sd, drawn.sd, 0.06);
  });

  test('the marginal GP widens by the slopes of the mean and variance in the log lengthscale', () => {
    const at = (logLength) => data({ method: 'bmc', kernel: fixed(1, Math.exp(logLength)) });
    const spread = Math.sqrt(X.reduce((sum, t) => sum + (t - 0.1) ** 2, 0) / X.length);
    const y = Matrix.columnVector(Y);
    const logPosterior = (logLength) => {
      const K = se(1, Math.exp(logLength))(X, X);
      const logDet = 2 * new CholeskyDecomposition(K).lowerTriangularMatrix.diag().reduce((s, l) => s + Math.log(l), 0);
      const offset = (logLength - Math.log(spread)) / 1.5;
      return -0.5 * (y.transpose().mmul(inverse(K)).mmul(y).get(0, 0) + logDet + offset ** 2);
    };
    const kernel = kernels.squaredExponential({ variance: 1 });
    const [plain, marginal] = [false, true].map((marginalise) => data({ method: 'bmc', kernel, marginalise }));
    // The sd falls steadily with the lengthscale, so bisection finds the one that was fitted.
    let mode = 0;
    for (let step = 0.5; step > 1e-7; step /= 2) mode += at(mode).sd > plain.sd ? step : -step;
    const h = 0.01;
    const sigma2 = -(h * h) / (logPosterior(mode + h) - 2 * logPosterior(mode) + logPosterior(mode - h));
    expect(Math.abs(logPosterior(mode + h) - logPosterior(mode - h)) / (2 * h)).toBeLessThan(0.5 / Math.sqrt(sigma2));
    const [up, down, V] = [at(mode + h), at(mode - h), plain.sd ** 2];
    const [dm, dV] = [(up.value - down.value) / (2 * h), (up.sd ** 2 - down.sd ** 2) / (2 * h)];
    expect(marginal.value).toBe(plain.value);
    expectRelative(marginal.sd ** 2, (4 / 3) * V + dm * dm * sigma2 + (dV * dV * sigma2) / (3 * V), 0.01);
  });
});

test('Bayes-Hermite is exact on its trend, under a correlated Gaussian', () => {
  const over = measures.gaussian(
    [100, -1],
    [
      [2, 0.6],
      [0.6, 1],
    ],
  );
  const z = run({ over, trend: 3, maxEvaluations: 16 }, ([x, y]) => (x - 100) * y * y + x * y);
  expectRelative(z.value, -1.2 + 0.6 - 100, 1e-10);
});

test.each([1, 4])(
  'with batches of %i, each active node lowers the variance as much as any other could',
  (batchSize) => {
    const options = { over: line, method: 'bmc', kernel: kernels.matern32({ variance: 1, lengthscale: 0.3 }) };
    const { nodes } = run({ ...options, nodes: 'active', batchSize, maxEvaluations: 12 }, ([x]) => x);
    const variance = (x) => integrateData({ ...options, x, y: x.map(() => 1).fill(2, 0, 1) }).sd ** 2;
    for (let n = 8; n < 12; n++) {
      const before = nodes.slice(0, n);
      const best = Math.min(...Array.from({ length: 100 }, (_, i) => variance([...before, [(i + 0.5) / 100]])));
      expectRelative(variance(before) - variance(nodes.slice(0, n + 1)), variance(before) - best, 0.02);
    }
  },
);

describe('evidence', () => {
  const over = measures.gaussian(
    [0, 0],
    [
      [1, 0],
      [0, 1],
    ],
  );
  const logF = ([x, y]) => -((x - 0.5) ** 2 + y * y) / (2 * 0.25);
  const Z = 0.2 * Math.exp(-0.25 / 2.5);

  test.each([
    ['auto', 1e-4],
    ['wsabi-l', 1e-2],
    ['wsabi-m', 1e-2],
    ['bbq', 3e-2],
  ])('%s takes log values far below underflow', (method, relative) => {
    const z = run({ over, method, logValues: true, maxEvaluations: 48 }, (x) => logF(x) - 1e6);
    expect(z.value).toBe(0);
    expect(Math.abs(z.log.value + 1e6 - Math.log(Z))).toBeLessThan(Math.min(relative, 4 * z.log.sd));
    expect(String(z)).toMatch(/exp\(-100000\d\.\d+ ± /);
  });

  test('ratios are posterior means, and a constant is known exactly however rough the evidence', () => {
    const z = run({ over, method: 'ratio', logValues: true, maxEvaluations: 24 }, (x) => [x[0], 7, logF(x) - 5000]);
    expectRight(z, 0.4, 1e-3);
    expectRelative(z.components[1].value, 7, 1e-13);
    expect(z.components[1].sd).toBeLessThan(1e-12);
    expect(z.components[2].log.value + 5000).toBeCloseTo(Math.log(Z), 2);
  });

  test.each([
    ['monte-carlo', 100],
    ['sobol', 128],
    ['ais', 200],
  ])('%s is unbiased, and its standard error is the scatter between seeds', (method, maxEvaluations) => {
    const runs = Array.from({ length: 150 }, (_, seed) =>
      run({ over, method, maxEvaluations, seed, logValues: true }, logF),
    );
    const { mean, sd } = scatter((_, i) => runs[i].value, runs.length);
    expect(Math.abs(mean - Z)).toBeLessThan((3 * sd) / Math.sqrt(runs.length));
    expectRelative(Math.sqrt(scatter((_, i) => runs[i].sd ** 2, runs.length).mean), sd, 0.15);
    expect(runs[0].method).toBe(method);
  });

  test('annealing has less scatter in each weight than plain draws', () => {
    const perRun = (temperatures) =>
      run({ over, method: 'ais', temperatures, maxEvaluations: 200 * temperatures, logValues: true }, logF).sd;
    expect(perRun(30)).toBeLessThan(0.75 * perRun(1));
  });
});

test('simple Monte Carlo is the mean of the values, with the textbook standard error', () => {
  const z = run({ over: square, method: 'monte-carlo', maxEvaluations: 50 }, decay);
  const { mean, sd } = scatter((_, i) => 2 * z.values[i][0], 50);
  expectRelative(z.value, mean, 1e-14);
  expectRelative(z.sd, sd / 7, 1e-13);
});

test.each([
  [kernels.wendland(), 1e-3],
  [kernels.spline(), 1e-3],
  [kernels.weightedMatern(), 1e-4],
  [kernels.productPolynomial({ degree: 6 }), 1e-4],
  [kernels.sum(kernels.squaredExponential(), kernels.productMatern()), 1e-4],
])("the user's kernel is fitted and integrated: %j", (kernel, relative) => {
  expectRight(run({ over: square, kernel, maxEvaluations: 40 }, decay), DECAY, relative);
});
