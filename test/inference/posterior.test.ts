import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { InferenceLearner } from '../../src/index.js';
import { bell, bellAnswer, counted, curved, curvedAnswer, once, run, seed, tilted } from './helpers.js';

const derive = ({ x, y }) => ({ total: x + y, square: x * x, fixed: 0.1, zero: 0, never: Number.NaN });
const tiltedRun = once(() =>
  run({ ...tilted, logLikelihood: (p) => ({ logLikelihood: tilted.logLikelihood(p), derived: derive(p) }) }),
);
const bellRun = once(() => run(bell));

/** Within four of its own sd, which must itself be small enough to mean something. */
function expectCovers({ value, sd }, truth, largestSd) {
  expect(Math.abs(value - truth)).toBeLessThan(4 * sd);
  expect(sd).toBeLessThan(largestSd);
}

test('every statistic of the summary has an error that covers the truth', async () => {
  const { x } = (await tiltedRun()).summary();
  const truth = { mean: 1, sd: 0.5, lower95: 0.02, lower68: 0.5028, median: 1, upper68: 1.4972, upper95: 1.98 };
  for (const [key, value] of Object.entries(truth)) expectCovers({ value: x[key], sd: x.error[key] }, value, 0.1);
});

test('errors are wider after few evaluations', async () => {
  const [early, late] = [await run({ ...curved, maxEvaluations: 10 }), await run(curved)];
  expect(early.summary().y.error.mean).toBeGreaterThan(2 * late.summary().y.error.mean);
  expectCovers(late.logEvidence, curvedAnswer.logZ, 0.1);
});

test('derived quantities are kept with each evaluation, and summarised', async () => {
  const { records, derived } = await tiltedRun();
  for (const record of records) expect(record.derived).toEqual(derive(record.point));
  expectCovers({ value: derived.total.mean, sd: derived.total.error.mean }, 0, 0.2);
  expectCovers({ value: derived.square.mean, sd: derived.square.error.mean }, 1.25, 0.4);
  expect(Math.abs(derived.total.sd / Math.sqrt(0.9) - 1)).toBeLessThan(0.15);
  expect(derived.fixed.mean).toBeCloseTo(0.1, 12);
  expect(derived.zero.sd).toBeCloseTo(0, 12);
  expect(derived.never).toBeUndefined();
});

test('the surrogate follows the log likelihood, one point or many', async () => {
  const posterior = await tiltedRun();
  const points = posterior.draws(20);
  for (const [i, { mean, sd }] of posterior.surrogate(points).entries()) {
    expect(Math.abs(mean - tilted.logLikelihood(points[i]))).toBeLessThan(Math.min(0.1, 1e-3 + 5 * sd));
    expect(posterior.surrogate(points[i]).mean).toBeCloseTo(mean, 6);
  }
  expect(posterior.surrogate([])).toEqual([]);
  expect(() => posterior.surrogate({ x: 1 })).toThrow(/point\.y/);
  expect(posterior.best?.logLikelihood).toBe(Math.max(...posterior.records.map((record) => record.logLikelihood)));
});

test('expectations of functions and conditions', async () => {
  const posterior = await tiltedRun();
  expectCovers(
    posterior.expectation(({ x, y }) => (x - 1) * (y + 1)),
    0.2,
    0.03,
  );
  expectCovers(
    posterior.expectation(({ x }) => x > 1.5),
    0.158655,
    0.03,
  );
  expect(posterior.expectation(() => 3)).toEqual({ value: 3, sd: 0 });
  expect(() => posterior.expectation(() => Number.NaN)).toThrow(/f returned NaN at/);
});

test('a log Bayes factor is the Occam factor of a wider prior', async () => {
  const [narrow, wide] = [await bellRun(), await run({ ...bell, parameters: { x: [-50, 50] } })];
  expectCovers(narrow.logBayesFactor(wide), Math.log(10), 0.1);
  expect(() => narrow.logBayesFactor(3 as never)).toThrow(/another result/);
});

test('draws beyond the stored ones extend them, and are new and right', async () => {
  const posterior = await bellRun();
  const before = posterior.draws();
  const draws = posterior.draws(12_001);
  expect(draws).toHaveLength(12_001);
  expect(draws.slice(0, before.length)).toEqual(before);
  expect(posterior.draws(9000).at(-1)).toEqual(draws[8999]);
  expect(new Set(draws.map(({ x }) => x)).size).toBeGreaterThan(9000);
  expect(draws.slice(8000).reduce((total, { x }) => total + (x - 1) ** 2, 0) / 4001).toBeCloseTo(0.25, 1);
  expect(posterior.draws(0)).toEqual([]);
  expect(() => posterior.draws(-1)).toThrow(/count/);
});

test('console.log shows a table of the right numbers', async () => {
  const text = inspect(await tiltedRun());
  expect(text).toMatch(/^Converged after \d+ evaluations/);
  expect(text).toMatch(/mean +sd +2\.5% +median +97\.5%/);
  const numbers = (start) =>
    text
      .split('\n')
      .find((line) => line.startsWith(start))
      ?.match(/-?[\d.]+/g)
      ?.map(Number) ?? [];
  for (const [k, value] of [-1, 0.5, -1.98, -1, -0.02].entries())
    expect(Math.abs(numbers('y ')[k] - value)).toBeLessThan(0.15);
  expect(numbers('total ')).toHaveLength(5);
  expect(numbers('Log evidence')[0]).toBeCloseTo(-Math.log(100), 1);
});

test('control characters in names and messages are shown, not obeyed', () => {
  const name = 'a\n\u001b[2J';
  const learner = new InferenceLearner({ parameters: { [name]: [0, 1] }, seed });
  learner.fail(learner.ask()[0], new Error('b\u001b[2J\u009b'));
  expect(String(learner.result()).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

describe('importance samples', () => {
  test('cost exactly their number, and bear out a right surrogate', async () => {
    const { calls, logLikelihood } = counted(bell.logLikelihood);
    const { importance, converged } = await run({ ...bell, logLikelihood, importanceSamples: 40 });
    expect(calls.length).toBe((await bellRun()).evaluations + 40);
    expect([converged, importance?.evaluations]).toEqual([true, 40]);
    expect(importance?.effectiveSampleSize).toBeGreaterThan(38);
    expectCovers(importance?.logEvidence as never, bellAnswer.logZ, 0.05);
    expectCovers(importance?.mean.x as never, 1, 0.05);
    expectCovers(importance?.sd.x as never, 0.5, 0.05);
  });

  /** The function changes once the surrogate is finished, which makes that wrong by a known amount. */
  async function tiltedLate(slope, importanceSamples) {
    const learned = (await bellRun()).evaluations;
    let calls = 0;
    return run({
      ...bell,
      importanceSamples,
      logLikelihood: (p) => bell.logLikelihood(p) + (++calls > learned ? slope * (p.x - 1) : 0),
    });
  }

  test('correct a surrogate that is slightly off', async () => {
    const { importance } = await tiltedLate(1, 2500);
    expectCovers(importance?.mean.x as never, 1.25, 0.06);
    expectCovers(importance?.logEvidence as never, bellAnswer.logZ + 0.125, 0.05);
    expect(Math.abs((importance?.sd.x.value ?? 0) - 0.5)).toBeLessThan(0.04);
  });

  test('withdraw the claim of one that is far off', async () => {
    expect(await tiltedLate(4, 200)).toMatchObject({
      converged: false,
      stopReason: expect.stringContaining('contradicted'),
    });
  });
});
