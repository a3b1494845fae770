import { describe, expect, test } from 'vitest';
import { Integral, integrate, measures, priors, QuadratureLearner } from '../../src/index.js';
import { Random } from '../../src/numerics/random.js';
import { normalCdf } from '../../src/numerics/special.js';
import { tuning } from '../../src/quadrature/tuning.js';

const normals = (d) => measures.independent(Array.from({ length: d }, () => priors.normal(0, 1)));
const fails = (_, { output }) => +output.some((margin) => margin < 0);
const common = { over: normals(2), f: fails, tolerance: { relative: 0.05 }, seed: 1, maxEvaluations: 100 };
/** The length of a standard normal pair passes r with probability exp(−r²/2). */
const ring =
  (r) =>
  ([a, b]) => [r * r - a * a - b * b];
const flat = ([a, b]) => [2.5 - 0.6 * a - 0.8 * b];

function expectRight(z, truth, relative = 0.05) {
  expect(z.converged).toBe(true);
  expect(Math.abs(z.value / truth - 1)).toBeLessThan(relative);
  expect(Math.abs(z.value - truth)).toBeLessThan(3.5 * z.sd);
}

async function withTuning(changes, run) {
  const usual = { ...tuning.simulator };
  Object.assign(tuning.simulator, changes);
  return run().finally(() => Object.assign(tuning.simulator, usual));
}

describe('against closed forms', () => {
  test('a probability of one in a million, all round the origin', async () => {
    const z = await integrate({ ...common, simulate: ring(Math.sqrt(2 * Math.log(1e6))) });
    expectRight(z, 1e-6);
    expect(z.evaluations).toBeLessThan(50);
  });

  test('the probability of survival, to an absolute tolerance', async () => {
    const z = await integrate({ ...common, simulate: flat, f: (_, { output }) => +(output[0] >= 0), tolerance: 3e-4 });
    expectRight(z, normalCdf(2.5), 3e-4);
  });

  test.each([
    [
      'box',
      measures.box([
        [0, 2],
        [0, 3],
      ]),
      ([a, b]) => [a + b],
      0.5,
      0.125,
    ],
    [
      'gaussian',
      measures.gaussian(
        [1, 0],
        [
          [1, -0.5],
          [-0.5, 4],
        ],
      ),
      ([a, b]) => [a + b],
      -4,
      normalCdf(-2.5),
    ],
    [
      'mixture',
      measures.mixture([0, 5].map((at) => ({ weight: 1, mean: [at], cov: [[1]] }))),
      ([a]) => [-a],
      -7,
      normalCdf(-2) / 2,
    ],
    ['sphere', measures.sphere(2), ([, , c]) => [c], -0.9, 0.05],
    [
      'log-normal',
      measures.independent([priors.logNormal(0, 3), priors.logNormal(0, 4)]),
      ([a, b]) => [a * b],
      Math.exp(-10),
      normalCdf(-2),
    ],
  ])('over a %s', async (_, over, simulate, level, truth) => {
    expectRight(await integrate({ ...common, over, simulate, f: (_, { output }) => +(output[0] < level) }), truth);
  });

  test('a smooth f of the point and of two outputs', async () => {
    const simulate = ([a, b]) => [Math.sin(a), b / 2];
    const f = ([a], { output: [sine, half] }) => a * sine * Math.exp(half);
    expectRight(await integrate({ ...common, simulate, f, tolerance: { relative: 3e-3 } }), Math.exp(-3 / 8), 3e-3);
  });
});

describe('no false claim', () => {
  test('when no call has found a failure', async () => {
    for (const simulate of [() => [1], ([a]) => [2 + Math.tanh(a)]]) {
      const z = await integrate({ ...common, simulate, tolerance: 0.01, maxEvaluations: 24 });
      expect([z.converged, z.value, z.sd]).toEqual([false, 0, Infinity]);
      expect(z.warnings.join()).toMatch(/no call has yet found/);
    }
  });

  test.each([
    [{}, true],

    [{ growth: 0 }, false],
  ])('of one branch when a steep one hides behind it: with %j, %s', async (changes, isHonest) => {
    const simulate = ([a, b]) => [Math.min(3.5 - a, 30 * (3.5 + b))];
    const z = await withTuning(changes, () => integrate({ ...common, over: normals(4), simulate, maxEvaluations: 36 }));
    const isRight = Math.abs(z.value / (1 - normalCdf(3.5) ** 2) - 1) < 0.05;
    expect(isRight || !z.converged).toBe(isHonest);
  });

  test('before calls have gone far out in every direction, however narrow the interval', async () => {
    // One call has failed, so that nothing but the probes holds the run back.
    const previous = [{ point: [2, 2, 0, 0, 0, 0], value: flat([2, 2]) }];
    const run = () => integrate({ ...common, over: normals(6), simulate: flat, previous, maxEvaluations: 18 });
    const z = await run();
    expect(2 * z.sd).toBeLessThan(0.05 * z.value);
    expect(z.converged).toBe(false);
    expect(z.warnings.join()).toMatch(/far out in/);
    expect((await withTuning({ probes: false }, run)).converged).toBe(true);
  });

  test('when the output is NaN on more mass than the failures have', async () => {
    const simulate = (x) => (x[0] < -2 ? [Number.NaN] : flat(x));
    const z = await integrate({ ...common, simulate, maxEvaluations: 200 });
    expect(z.converged).toBe(false);
    expect(z.stopReason).toMatch(/fails on too much/);
    expect(z.evaluations).toBeLessThan(100);
    expect(z.interval()[1]).toBeGreaterThan(normalCdf(-2.5) + normalCdf(-2));
    expect((await integrate({ ...common, simulate, previous: z, maxEvaluations: z.evaluations })).sd).toBeGreaterThan(
      0.01,
    );
  });
});

describe('failed calls', () => {
  test('far in a tail do not stop a run', async () => {
    const z = await integrate({ ...common, simulate: (x) => (x[0] < -3.8 ? Number.NaN : flat(x)) });
    expectRight(z, normalCdf(-2.5));
    expect(z.failedNodes.length).toBeGreaterThan(0);
  });

  test('that throw by chance are tried again, with several calls at once', async () => {
    const random = new Random(3);
    const simulate = async (x) => {
      if (random.uniform() < 0.15) throw new Error('lost licence');
      return ring(3)(x);
    };
    const z = await integrate({ ...common, simulate, concurrency: 4 });
    expectRight(z, Math.exp(-4.5));
    expect(z.failures[0].count).toBeGreaterThan(0);
    expect(z.failedNodes).toBeUndefined();
  });
});

test('ask and tell give the same run, whose stored result serves another threshold', async () => {
  const z = await integrate({ ...common, simulate: ring(3) });
  const learner = new QuadratureLearner(common);
  for (let [x] = learner.ask(); x; [x] = learner.ask()) {
    learner.tell(x, ring(3)(x));
    if (learner.records.length === 11) learner.result();
  }
  expect(learner.result().toJSON()).toEqual(z.toJSON());
  const loaded = Integral.fromJSON(JSON.parse(JSON.stringify(z)));
  expect(loaded.toJSON()).toEqual(z.toJSON());
  expect(loaded.outputs).toEqual(z.nodes.map(ring(3)));

  let calls = 0;
  const simulate = (x) => ++calls && ring(3)(x);
  const next = await integrate({
    ...loaded.settings,
    ...common,
    simulate,
    f: (_, { output }) => +(output[0] < 1),
    previous: loaded,
  });
  expectRight(next, Math.exp(-4));
  expect(calls).toBeLessThan(z.evaluations / 2);
  const fromRecords = new QuadratureLearner({ ...common, f: (_, { output }) => output[0], previous: learner });
  expect(fromRecords.records.map(({ values }) => values)).toEqual(z.outputs);
});

test.each([
  [{ simulate: 3 }, /simulate must be a function/],
  [{ simulate: () => 'text' }, /return an array/],
  [{ simulate: ([a]) => (a > 0 ? [1] : [1, 2]) }, /same quantities/],
  [{ f: (_, { output }) => output[0] < 0 }, /write \+\(condition\)/],
  [{ f: async () => 1 }, /one number, at once/],
  [{ method: 'sobol' }, /no use for a simulator/],
  [{ method: 'emulator', simulate: undefined }, /needs simulate/],
  [{ logValues: true }, /no meaning with a simulator/],
  [{ noise: 'fit' }, /noise has no meaning/],
  [{ over: measures.box([[0, Infinity]]) }, /finite box/],
  [{ over: normals(51) }, /dimension of over/],
  [{ maxEvaluations: 5000 }, /maxEvaluations/],
  [{ previous: { nodes: [], values: [] } }, /no outputs/],
])('bad input %# is refused', async (bad, message) => {
  await expect(integrate({ ...common, simulate: flat, ...bad })).rejects.toThrow(message);
});
