import { describe, expect, test } from 'vitest';
import { tuning } from '../../bench/quadrature/random.js';
import { integrateData, kernels, measureFromJSON, measures, measureToJSON, priors } from '../../src/index.js';
import { Random } from '../../src/numerics/random.js';
import { contenders } from '../../src/quadrature/models/ensemble/combine.js';
import { checkedVariance } from '../../src/quadrature/models/ensemble/error-bar.js';
import { DECAY, decay, expectRelative, expectRight, line, run, square } from './helpers.js';

const cov = [
  [2, 0.6],
  [0.6, 1],
];
const mixture = measures.mixture([
  { weight: 3, mean: [-1, 0], cov },
  { weight: 1, mean: [2, 1], cov },
]);
const independent = measures.independent([priors.logNormal(0, 0.5), priors.beta(2, 3), [1, 3]]);

describe('measures', () => {
  test.each([
    ['uniform', measures.uniform(square.bounds), decay, DECAY / 2, 1e-6],
    ['gaussian', measures.gaussian([1, -1], cov), ([x, y]) => Math.cos((x + y) / 2), Math.exp(-4.2 / 8), 1e-5],
    ['mixture', mixture, ([x]) => Math.cos(x), Math.exp(-1) * (0.75 * Math.cos(1) + 0.25 * Math.cos(2)), 1e-3],
    ['sphere', measures.sphere(2), ([x, , z]) => Math.exp(0.6 * x + 0.8 * z), Math.sinh(1), 1e-5],
    ['circle', measures.sphere(1), ([x]) => Math.abs(x), 2 / Math.PI, 1e-3],
    ['priors', independent, ([a, b, c]) => a * b + c, 0.4 * Math.exp(0.125) + 2, 1e-3],
    ['log-uniform', measures.independent([priors.logUniform(1, 100)]), ([x]) => x, 99 / Math.log(100), 1e-6],
    [
      'scales',
      measures.box([
        [0, 1e-9],
        [1e12, 3e12],
      ]),
      ([x, y]) => decay([1e9 * x, y / 1e12 - 1]),
      1e3 * DECAY,
      1e-6,
    ],
  ])('%s', (_, over, f, truth, relative) => {
    expectRight(run({ over, maxEvaluations: 64 }, f), truth, relative);
    expectRight(run({ over, maxEvaluations: 2048, method: 'sobol' }, f), truth, 0.1);
    const json = JSON.parse(JSON.stringify(measureToJSON(over)));
    expect(measureToJSON(measureFromJSON(json))).toEqual(json);
  });

  test.each([
    [() => measures.box([0, 1]), /in one dimension write \[\[0, 1\]\]/],
    [() => measures.uniform([[0, Infinity]]), /upper must be a finite number/],
    [() => measures.box([[Infinity, 0]]), /lower must be a finite number/],
    [() => measures.gaussian([0, 0], [1, 1]), /2 × 2 matrix/],
    [
      () =>
        measures.gaussian(
          [0, 0],
          [
            [1, 2],
            [2, 1],
          ],
        ),
      /positive definite/,
    ],
    [
      () =>
        measures.gaussian(
          [0, 0],
          [
            [1, 0.5],
            [0, 1],
          ],
        ),
      /symmetric/,
    ],
    [
      () =>
        measures.mixture([
          { weight: 1, mean: [0, 0], cov },
          { weight: 1, mean: [0], cov },
        ]),
      /\[1\]\.mean has 1/,
    ],
    [() => measures.moments([[0, 1]]), /starting with 1/],
    [() => measureFromJSON({ kind: 'box', bounds: [[0, 1]], version: 2 }), /version/],
    [() => measureFromJSON({ kind: 'box', bound: [[0, 1]] }), /did you mean "bounds"/],
  ])('%s is refused', (make, message) => expect(make).toThrow(message));
});

describe('awkward integrands', () => {
  test.each(['auto', 'bayes-hermite', 'sobol'])('with %s, n equal values leave a share 3/n in doubt', (method) => {
    const z = run({ over: square, method, maxEvaluations: 32, tolerance: { relative: 0.05 } }, () => -3.7);
    expectRight(z, -7.4, 1e-14);
    expect(z.converged).toBe(false);
    expect((z.interval()[1] - z.value) / 7.4).toBeCloseTo(3 / 32, 1);
  });

  test.each(['auto', 'bmc', 'wsabi-m', 'bbq', 'monte-carlo', 'ais'])('zeros claim no accuracy with %s', (method) => {
    const z = run({ over: square, method, maxEvaluations: 24, tolerance: 1 }, () => 0);
    expect(z).toMatchObject({ value: 0, sd: Infinity, converged: false });
    expect(z.warnings.join()).toMatch(/zero at every node/);
  });

  test.each([1e-300, 1e300, -1])('a factor of %d changes only the units', (factor) => {
    const z = run({ over: square, maxEvaluations: 32 }, (x) => factor * decay(x));
    expectRight(z, factor * DECAY, 1e-4);
    expect(z.sd / Math.abs(factor)).toBeLessThan(1e-3);
  });

  test('a kernel that is too smooth is over-confident where the default is not', () => {
    const covered = (options) =>
      Array.from({ length: 12 }, (_, seed) => {
        const z = run({ over: line, maxEvaluations: 32, seed, ...options }, ([x]) => Math.abs(x - 0.3));
        return Math.abs(z.value - 0.29) < z.interval()[1] - z.value;
      }).filter(Boolean).length;
    expect(
      covered({ method: 'bmc', kernel: kernels.squaredExponential({ variance: 1, lengthscale: 0.3 }) }),
    ).toBeLessThan(3);
    expect(covered({})).toBeGreaterThan(10);
  });
});

describe('in several dimensions', () => {
  const bell = (x, mean, sd) => Math.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * Math.sqrt(2 * Math.PI));
  const cube = (lower, upper) => measures.box([0, 1].map(() => [lower, upper]));
  const peak = ([x, y]) => bell(x, 70, 0.4) * bell(y, 25, 0.9);
  const tolerance = { relative: 1e-3 };

  test.each([
    ['a narrow peak', cube(0, 100), peak, 1],
    ['a negative one', cube(0, 100), (x) => -peak(x), -1],
    ['a bell on the whole plane', cube(-Infinity, Infinity), ([x, y]) => bell(x, 1, 1) * bell(y, x, 2), 1],
  ])('%s is resolved, and stays so', (_, over, f, exact) => {
    for (const seed of [1, 2, 3]) {
      const z = run({ over, tolerance, seed, maxEvaluations: 160 }, f);
      expect(z.converged).toBe(true);
      expectRelative(z.value, exact, 1e-3);
    }
    expectRelative(run({ over }, f).value, exact, 1e-3);
  });

  test('the foot of a peak does not meet an absolute tolerance', () => {
    for (const seed of [1, 2, 3]) {
      expectRelative(run({ over: cube(0, 100), tolerance: 0.01, seed }, peak).value, 1, 0.01);
      expectRelative(
        run({ over: measures.box([[0, 100]]), tolerance: 0.01, seed }, ([x]) => bell(x, 70, 0.1)).value,
        1,
        0.01,
      );
    }
  });

  test('a second peak that the nodes have touched is not overlooked', () => {
    const f = ([x, y]) => bell(x, 30, 4) * bell(y, 30, 4) + bell(x, 72, 3) * bell(y, 60, 3);
    for (const seed of [1, 2, 3])
      expectRelative(run({ over: cube(0, 100), tolerance, seed, maxEvaluations: 96 }, f).value, 2, 0.1);
  });

  test('on a fixed budget, a peak of which one node has touched the foot is climbed', () => {
    const over = measures.independent([0, 1, 2].map(() => priors.normal(0, 1)));
    const mean = [2.2, -1.9, 1.5];
    const f = (x) => x.reduce((product, t, k) => product * bell(t, mean[k], 0.03), 1);
    const exact = mean.reduce((product, m) => product * bell(m, 0, Math.hypot(1, 0.03)), 1);
    const previous = [{ point: [1.7, -1.4, 1], value: f([1.7, -1.4, 1]) }];
    for (const seed of [1, 2, 3])
      expectRelative(run({ over, previous, seed, maxEvaluations: 80 }, f).value, exact, 0.01);
  });

  test('a singular corner is resolved, and a divergent one is reported', () => {
    expectRight(
      run({ over: cube(0, 1), maxEvaluations: 96 }, ([x, y]) => (x * y) ** -0.5),
      4,
      1e-3,
    );
    const z = run({ over: cube(0, 1), tolerance }, ([x, y]) => 1 / (x * y));
    expect(z).toMatchObject({ sd: Infinity, stopReason: 'the integral is probably divergent' });
  });
});

test('an imprecise kernel on f or its root must be borne out by both the nearest nodes and the logarithm', () => {
  const [plain, log, root] = [1e30, 1, 1e29].map((value) => ({ value, variance: value * value }));
  const crude = (size) => ({ value: size, size });
  expect(contenders(crude(1e31), [plain], log, root)).toEqual([log]);
  expect(contenders(crude(1e31), [plain], undefined, root)).toEqual([plain, root]);
  expect(contenders(crude(2), [plain], undefined, root)).toMatchObject([{ value: 2 }]);
  const precise = { value: 10, variance: 1e-4 };
  expect(contenders(crude(2), [plain], log, precise)).toEqual([log, precise]);
});

test('answers that have moved by many of their own sds widen the next interval, but not past their largest move', () => {
  const answer = (n, value, sd, exponent = 0) => ({ n, value, exponent, within: sd * sd, variance: sd * sd });
  const now = answer(64, 1, 1e-4);
  const after = (...earlier) => Math.sqrt(checkedVariance(now, [...earlier, answer(56, 1, 2e-4)]));
  expectRelative(after(answer(40, 1.001, 2e-3)), 1e-4, 1e-12);
  // Ten sds and none, so twice the mean z² is 100.
  expectRelative(after(answer(40, 1.02, 2e-3)), 1e-3, 1e-12);
  expectRelative(after(answer(40, 1.02 / 4, 2e-3 / 4, 2)), 1e-3, 1e-12);
  expectRelative(after(answer(40, 1.002, 1e-6)), 2e-3, 1e-12);
  expectRelative(after(answer(28, 1.02, 2e-3), answer(40, 5, Infinity)), 1e-4, 1e-12);
});

test('on random problems the intervals cover, and the error is a tenth of Sobol points', () => {
  const runs = [1, 2, 3].flatMap((seed) =>
    tuning(seed).map(({ over, f, exact }) => {
      const [z, sobol] = [{}, { method: 'sobol', replicates: 2 }].map((own) =>
        run({ over, seed, maxEvaluations: 48, ...own }, f),
      );
      const error = Math.abs(z.value - exact);
      return { covered: error < z.interval()[1] - z.value, gain: Math.log10(Math.abs(sobol.value - exact) / error) };
    }),
  );
  expect(runs.filter(({ covered }) => covered).length / runs.length).toBeGreaterThan(0.9);
  expect(runs.reduce((sum, { gain }) => sum + gain, 0) / runs.length).toBeGreaterThan(1);
});

test('a vast budget, or many dimensions, moves to Sobol points and says so', () => {
  const ball = run({ over: square, maxEvaluations: 8192 }, ([x, y]) => Number(x * x + y * y < 1));
  expect(ball).toMatchObject({ method: 'sobol', evaluations: 8192 });
  expectRight(ball, Math.PI / 4, 5e-3);
  expectRight(run({ over: square, maxEvaluations: 8192 }, decay), DECAY, 1e-8);
  const wide = run({ over: measures.uniform(new Array(50).fill([0, 1])) }, (x) => x.reduce((a, b) => a + b));
  expect(wide.method).toBe('sobol');
  expectRight(wide, 25, 1e-2);
}, 20_000);

describe('existing data', () => {
  const source = new Random(1);
  const x = Array.from({ length: 120 }, () => [source.uniform(), 2 * source.uniform()]);

  test('exact values, with a repeated point and two that nearly coincide', () => {
    const points = [...x.slice(0, 40), x[0], [x[1][0] + 1e-12, x[1][1]]];
    const z = integrateData({ x: points, y: points.map(decay), over: square });
    expectRight(z, DECAY, 1e-4);
    expect(z.weights).toHaveLength(42);
    expect(z.warnings).toEqual([]);
  });

  test.each([0.05, 'fit'])('noise of %s is averaged over', (noise) => {
    const random = new Random(2);
    const y = x.map((point) => decay(point) + 0.05 * random.normal());
    for (const method of ['auto', 'bayes-hermite']) {
      const z = integrateData({ x, y, over: square, noise, method });
      expectRight(z, DECAY, 0.03);
      // The standard error of a plain mean of the noise.
      const floor = (2 * 0.05) / Math.sqrt(120);
      expect(z.sd).toBeGreaterThan(0.7 * floor);
      expect(z.sd).toBeLessThan(3 * floor);
    }
  });

  test('a sorted table is learnt as a whole, and keeps its order', () => {
    const points = Array.from({ length: 800 }, (_, i) => [i / 799]);
    const y = points.map(([t]) => t + Math.sin(100 * Math.max(0, t - 0.97)));
    const z = integrateData({ x: points, y, over: line });
    expectRight(z, 0.5 + (1 - Math.cos(3)) / 100, 1e-4);
    expect(z.nodes).toEqual(points);
    expectRelative(
      y.reduce((sum, value, i) => sum + z.weights[i] * value, 0),
      z.value,
      1e-12,
    );
  });

  test('points that cannot fix a trend give no error bar', () => {
    const points = Array.from({ length: 12 }, (_, i) => [0.5, i / 6]);
    const z = integrateData({ x: points, y: points.map(decay), over: square, trend: 1 });
    expect(z.sd).toBe(Infinity);
    expect(z.warnings.join()).toMatch(/fix any trend/);
  });

  test('known moments', () => {
    const points = [0, 1, 2, 3, 5, 8].map((t) => [t]);
    const z = integrateData({
      x: points,
      y: points.map(([t]) => t ** 3 - t),
      over: measures.moments([[1, 1, 2, 6, 24]]),
    });
    expectRelative(z.value, 5, 1e-6);
  });

  test.each([400, 3000])('scores sharpen the mean of %i Metropolis draws', (count) => {
    // A gamma(3) variable's logarithm, whose exponential has mean 3.
    const logDensity = (t) => 3 * t - Math.exp(t);
    const [chain, random] = [[[1]], new Random(3)];
    while (chain.length < count) {
      const [t] = chain.at(-1);
      const next = t + random.normal();
      chain.push([Math.log(random.uniform()) < logDensity(next) - logDensity(t) ? next : t]);
    }
    const y = chain.map(([t]) => Math.exp(t / 2));
    const truth = (15 / 16) * Math.sqrt(Math.PI);
    const score = ([t]) => [3 - Math.exp(t)];
    const z = integrateData({ x: chain, y, over: measures.score(chain.map(score)) });
    expectRight(z, truth, 1e-4);
    if (count < 1000) expect(integrateData({ x: chain, y, over: measures.score(score) }).value).toBe(z.value);
  });

  test.each([
    [{ x: [[0, 0], [1]] }, /x\[1\] has 1 numbers/],
    [{ y: [1, Number.NaN] }, /y\[1\] is NaN/],
    [{ y: [1] }, /1 values for the 2 points/],
    [{ y: [1, -1], method: 'wsabi-l' }, /y\[1\] is -1.*non-negative/],
    [{ over: measures.sphere(1) }, /x\[0\] must be on the unit sphere/],
    [{ over: measures.score([[1, 1]]) }, /1 scores for the 2 points/],
  ])('%j is refused', (options, message) => {
    expect(() => integrateData({ x: x.slice(0, 2), y: [1, 2], over: square, ...options })).toThrow(message);
  });
});
