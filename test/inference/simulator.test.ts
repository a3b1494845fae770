import { expect, test } from 'vitest';
import { InferenceLearner, likelihoods, Posterior, priors } from '../../src/index.js';
import { isUsable } from '../../src/inference/records.js';
import { Random } from '../../src/numerics/random.js';
import { expectRight, logNormal, once, onGrid, run, seed } from './helpers.js';

const times = Array.from({ length: 12 }, (_, i) => i / 2);
const curve = ({ height, rate }) => times.map((t) => height * Math.exp(-rate * t));
const readings = (truth, sd, stream) => {
  const random = new Random(7, stream);
  return curve(truth).map((y) => y + sd * random.normal());
};
const observed = readings({ height: 5, rate: 0.6 }, 0.2, 1);
const parameters = { height: [1, 20], rate: [0.05, 5] };
const decay = { parameters, simulate: curve, logLikelihood: likelihoods.gaussian({ observed, sd: 0.2 }) };
const exact = (data, model = curve) =>
  onGrid({ height: [3.5, 7], rate: [0.3, 1] }, (p) =>
    model(p).reduce((total, y, i) => total + logNormal(data[i], y, 0.2), -Math.log(19 * 4.95)),
  );
const fitted = once(() => run(decay));
const reload = (posterior, options?) => Posterior.fromJSON(JSON.parse(JSON.stringify(posterior)), options);

test('the posterior and the evidence agree with a grid, from few calls', async () => {
  const posterior = await fitted();
  expectRight(posterior, exact(observed));
  expect(posterior.evaluations).toBeLessThan(22);
});

test('nuisance parameters cost no calls, and the simulator is not given them', async () => {
  const given = new Set<string>();
  const posterior = await run({
    parameters: { rate: [0.05, 5], height: [1, 20] },
    nuisance: ['height'],
    simulate: (point) => {
      for (const name of Object.keys(point)) given.add(name);
      return curve({ height: 1, ...point });
    },
    logLikelihood: ({ height }, { output }) =>
      output.reduce((total, y, i) => total + logNormal(observed[i], height * y, 0.2), 0),
  });
  expectRight(posterior, exact(observed));
  expect([...given]).toEqual(['rate']);
  expect(Math.abs((posterior.best?.point.height ?? 0) - posterior.summary().height.mean)).toBeLessThan(0.3);
});

test('new data reuse every call, and cost a handful more', async () => {
  const previous = await fitted();
  const other = readings({ height: 5.3, rate: 0.55 }, 0.2, 2);
  const posterior = await run({
    ...decay,
    logLikelihood: likelihoods.gaussian({ observed: other, sd: 0.2 }),
    previous,
  });
  expectRight(posterior, exact(other));
  expect(posterior.evaluations - previous.evaluations).toBeLessThanOrEqual(6);
  await expect(run({ parameters, logLikelihood: () => 0, previous })).rejects.toThrow(/simulator's output/);
});

test('outputs in any units, with one that nothing reads, give the same answer', async () => {
  const units = times.map((_, i) => 10 ** (3 * i - 15));
  const posterior = await run({
    parameters,
    simulate: (p) => [...curve(p).map((y, i) => y * units[i]), Math.sin(1000 * p.rate) * 1e9],
    logLikelihood: (_, { output }) =>
      observed.reduce((total, y, i) => total + logNormal(y, output[i] / units[i], 0.2), 0),
  });
  expectRight(posterior, exact(observed));
});

test('a noisy simulator is averaged', async () => {
  const random = new Random(seed);
  expectRight(
    await run({ ...decay, simulate: (p) => curve(p).map((y) => y + 0.015 * random.normal()) }),
    exact(observed),
    1.5,
  );
});

test('NaN on part of the box cuts the posterior there', async () => {
  const posterior = await run({ ...decay, simulate: (p) => (p.rate > 0.62 ? [Number.NaN] : curve(p)) });
  expectRight(
    posterior,
    onGrid({ height: [3.5, 7], rate: [0.3, 0.62] }, (p) =>
      curve(p).reduce((total, y, i) => total + logNormal(observed[i], y, 0.2), -Math.log(19 * 4.95)),
    ),
    1.5,
  );
  expect(posterior.failures[0].cause).toBe('NaN');
});

test('the output is predicted with an error that holds, and its band holds the curve', async () => {
  const posterior = await fitted();
  const point = { height: 5.1, rate: 0.62 };
  const { mean, sd } = posterior.predictOutput(point);
  for (const [i, y] of curve(point).entries())
    expect(Math.abs(mean[i] - y)).toBeLessThan(Math.min(0.02, 1e-6 + 6 * sd[i]));
  const { lower, upper, replicated } = posterior.predictive();
  const { height } = posterior.summary();
  expect(Math.abs(lower[0] - height.lower95) + Math.abs(upper[0] - height.upper95)).toBeLessThan(0.1);
  expect((replicated?.upper[11] ?? 0) - (replicated?.lower[11] ?? 0)).toBeCloseTo(2 * 1.96 * 0.2, 0);
});

test('the means alone are those of the surrogate, for one call of the likelihood each', async () => {
  let calls = 0;
  const logLikelihood = (_, { output }) => {
    calls++;
    return output.reduce((total, y, i) => total + logNormal(observed[i], y, 0.2), 0);
  };
  const posterior = await run({ ...decay, logLikelihood, previous: await fitted() });
  const draws = posterior.draws(20);
  const expected = posterior.surrogate(draws).map(({ mean }) => mean);
  calls = 0;
  expect(posterior.surrogateMean(draws)).toEqual(expected);
  expect(calls).toBe(20);
});

test('a bare number is an output of one, and a bare NaN a failed call', () => {
  const learner = new InferenceLearner({ parameters, logLikelihood: likelihoods.gaussian({ observed: [2], sd: 1 }) });
  learner.tell({ height: 2, rate: 1 }, 3);
  learner.tell({ height: 3, rate: 1 }, Number.NaN);
  expect(learner.records).toMatchObject([{ output: [3] }, { failure: { cause: 'NaN' } }]);
});

test('a stored result loads whole, and needs a function only to work out a likelihood', async () => {
  const posterior = await fitted();
  const point = { height: 5, rate: 0.6 };
  expect(reload(posterior).surrogate(point).mean).toBeCloseTo(posterior.surrogate(point).mean, 6);
  const logLikelihood = (_, { output }) => output.reduce((total, y, i) => total + logNormal(observed[i], y, 0.2), 0);
  const own = await run({ ...decay, logLikelihood, previous: posterior });
  const loaded = reload(own);
  expect(loaded.summary()).toEqual(own.summary());
  expect(loaded.predictOutput(point).mean[3]).toBeCloseTo(own.predictOutput(point).mean[3], 8);
  expect(() => loaded.surrogate(point)).toThrow(/fromJSON\(json, \{ logLikelihood \}\)/);
  expect(reload(own, { logLikelihood }).surrogate(point).mean).toBeCloseTo(own.surrogate(point).mean, 6);
});

test('both modes of a flip-flop are found', async () => {
  const hours = [0.25, 0.5, 1, 2, 4, 6, 9, 12, 24];
  const level = ({ ka, ke }) => hours.map((t) => (Math.exp(-ke * t) - Math.exp(-ka * t)) / (ka - ke || 1e-9));
  const { modes, converged } = await run({
    parameters: { ka: priors.logUniform(0.01, 10), ke: priors.logUniform(0.01, 10) },
    simulate: level,
    logLikelihood: likelihoods.gaussian({ observed: level({ ka: 1.5, ke: 0.1 }), sd: 0.02 }),
  });
  expect(converged).toBe(true);
  expect(modes.map(({ weight }) => Math.round(10 * weight.value))).toEqual([5, 5]);
});

test.each([
  [{ simulate: () => 'text' }, /array of one or more numbers/],
  [{ simulate: () => [1, [2]] }, /flat array/],
  [{ simulate: () => [1, 2] }, /gave 2 outputs, but the likelihood needs 12/],
  [{ simulate: () => new Float64Array(100_001) }, /limit of 100000/],
  [{ logLikelihood: async () => 0 }, /not a promise/],
  [{ logLikelihood: undefined }, /simulate needs a logLikelihood/],
  [{ simulate: undefined }, /give simulate too/],
  [{ nuisance: ['Rate'] }, /nuisance\[0\].*"rate"/],
  [{ nuisance: ['rate', 'height'] }, /every parameter is a nuisance/],
  [{ method: 'gpry' }, /scalar/],
])('bad input %# is refused with its cause', (options, message) =>
  expect(run({ ...decay, ...options })).rejects.toThrow(message),
);

test('an output of another length is refused, and changes nothing', () => {
  const learner = new InferenceLearner({ parameters, logLikelihood: () => 0, seed });
  const [first, second] = learner.ask(2);
  learner.tell(first, [1, 2, 3]);
  expect(() => learner.tell(second, [1, 2])).toThrow(/has 2 numbers, but earlier ones had 3/);
  expect(learner.records).toHaveLength(1);
});

test('points asked for one at a time keep coming while others are out', () => {
  const learner = new InferenceLearner({ parameters, logLikelihood: decay.logLikelihood, seed });
  for (const point of learner.ask(6)) learner.tell(point, curve(point));
  const points = [1, 2, 3].flatMap(() => learner.ask());
  expect(new Set(points.map((point) => JSON.stringify(point))).size).toBe(3);
});

test('the calls of a narrow guess are not enough for a posterior that is wider', async () => {
  const wave = ({ frequency }) => Array.from({ length: 40 }, (_, t) => Math.cos(frequency * t));
  const posterior = await run({
    parameters: { frequency: [0.2, 1] },
    start: { frequency: [0.7999, 0.8001] },
    simulate: wave,
    logLikelihood: likelihoods.gaussian({ observed: wave({ frequency: 0.8 }), sd: 0.5 }),
  });
  const farthest = Math.max(...posterior.records.map(({ point }) => Math.abs(point.frequency - 0.8)));
  expect(farthest).toBeGreaterThan(posterior.summary().frequency.sd);
  // The information is Σ t² sin²(0.8 t)/0.25, about 41,000.
  expect(posterior.summary().frequency.sd * Math.sqrt(41_000)).toBeCloseTo(1, 0);
});

test('an output that fits worse than any marker of a forbidden point is still learned from', () => {
  const logLikelihood = (_, { output }) => -(output[0] ** 2);
  const previous = [1, 1e12].map((y, x) => ({ point: { x }, value: [y] }));
  const { records } = new InferenceLearner({ parameters: { x: [-1, 2] }, logLikelihood, previous, seed });
  expect(records.map(({ logLikelihood }) => logLikelihood)).toEqual([-1, -1e24]);
  expect(records.map(isUsable)).toEqual([true, true]);
  expect(isUsable({ point: { x: 1 }, logLikelihood: -1e24 })).toBe(false);
});
