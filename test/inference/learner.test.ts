import { describe, expect, test } from 'vitest';
import { InferenceLearner, infer, priors } from '../../src/index.js';
import { Random } from '../../src/numerics/random.js';
import {
  bell,
  bellAnswer,
  counted,
  curved,
  curvedAnswer,
  expectRight,
  once,
  run,
  seed,
  tilted,
  tiltedAnswer,
} from './helpers.js';

const curvedRun = once(() => run(curved));

describe('ask and tell', () => {
  test('values may come in any order, late, or unasked', () => {
    const learner = new InferenceLearner({ parameters: curved.parameters, seed });
    const random = new Random(seed);
    const told = [{ x: 0.5, y: 0.5 }];
    learner.tell(told[0], curved.logLikelihood(told[0]));
    for (const pending = learner.ask(5); pending.length > 0; pending.push(...learner.ask(5 - pending.length))) {
      for (const point of random.shuffle(pending).splice(0, 3)) {
        learner.tell({ y: point.y, x: point.x }, curved.logLikelihood(point));
        told.push(point);
      }
    }
    const posterior = learner.result();
    expectRight(posterior, curvedAnswer);
    expect(posterior.records.map(({ point }) => point)).toEqual(told);
    expect(new Set(told.map((point) => JSON.stringify(point))).size).toBe(told.length);
    expect(learner.ask(3)).toEqual([]);
  });

  test('looking at the result, or a refused value, changes no later point', async () => {
    const learner = new InferenceLearner({ parameters: curved.parameters, seed });
    for (let n = 1, [point] = learner.ask(); point; n++, [point] = learner.ask()) {
      if (n === 10) learner.result();
      expect(() => learner.tell(point, Infinity)).toThrow(TypeError);
      learner.tell(point, curved.logLikelihood(point));
      if ([2, 7, 15].includes(n)) expect(learner.result().evaluations).toBe(n);
    }
    expect(learner.result().toJSON()).toEqual((await curvedRun()).toJSON());
  });

  test('points under way count against the budget', () => {
    const learner = new InferenceLearner({ parameters: bell.parameters, seed, maxEvaluations: 6 });
    expect([4, 4, 4].map((count) => learner.ask(count).length)).toEqual([4, 2, 0]);
  });

  test('bounds with hardly any numbers between them are refused', () => {
    const parameters = { x: priors.uniform(1e16, 1e16 + 4) };
    expect(() => new InferenceLearner({ parameters, seed })).toThrow(/parameters\.x is too narrow.*subtract an offset/);
  });

  test('a drawn seed is reported and repeats the run, and another seed does not', async () => {
    const first = await infer(bell);
    expect((await infer({ ...bell, seed: first.seed })).toJSON()).toEqual(first.toJSON());
    expect(new InferenceLearner({ parameters: bell.parameters, seed: first.seed + 1 }).ask()[0]).not.toEqual(
      first.records[0].point,
    );
  });
});

describe('abort', () => {
  test('before any evaluation gives the prior', async () => {
    const { calls, logLikelihood } = counted(bell.logLikelihood);
    const posterior = await run({ ...bell, logLikelihood, signal: AbortSignal.abort() });
    expect(calls).toEqual([]);
    expect(posterior).toMatchObject({
      converged: false,
      evaluations: 0,
      stopReason: 'aborted',
      logEvidence: { value: Number.NaN },
    });
    expect(posterior.summary().x.sd / (10 / Math.sqrt(12))).toBeCloseTo(1, 1);
    expect(String(posterior)).toContain('from the prior');
  });

  test('keeps the evaluations, and the run can go on from them', async () => {
    const controller = new AbortController();
    const { calls, logLikelihood } = counted(tilted.logLikelihood);
    const onProgress = ({ evaluations }) => evaluations === 5 && controller.abort();
    const previous = await run({ ...tilted, logLikelihood, signal: controller.signal, onProgress });
    expect(previous).toMatchObject({
      converged: false,
      evaluations: 5,
      stopReason: expect.stringContaining('aborted'),
    });
    const posterior = await run({ ...tilted, logLikelihood, previous });
    expectRight(posterior, tiltedAnswer);
    expect(posterior.records.map(({ point }) => point)).toEqual(calls);
    expect(new Set(calls.map(({ x, y }) => `${x} ${y}`)).size).toBe(calls.length);
  });
});

test('onProgress hears of every evaluation', async () => {
  const seen: { evaluations: number; best: number; error: number }[] = [];
  const posterior = await run({ ...bell, onProgress: (progress) => seen.push(progress) });
  const values = posterior.records.map(({ logLikelihood }) => logLikelihood);
  expect(seen.map(({ evaluations, best }) => [evaluations, best])).toEqual(
    values.map((_, i) => [i + 1, Math.max(...values.slice(0, i + 1))]),
  );
  expect(seen[0].error).toBe(Infinity);
  expect(seen.at(-1)?.error).toBeLessThan(1);
});

describe('previous', () => {
  test('a finished run continues to a tighter tolerance', async () => {
    const previous = await curvedRun();
    const tolerance = previous.error / 5;
    const { calls, logLikelihood } = counted(curved.logLikelihood);
    const posterior = await run({ ...curved, logLikelihood, previous, tolerance });
    expectRight(posterior, curvedAnswer, 0.7);
    expect(posterior.error).toBeLessThanOrEqual(tolerance);
    expect(calls.length).toBeGreaterThan(0);
    expect(posterior.evaluations).toBe(previous.evaluations + calls.length);
  });

  test('a grid with repeats and a forbidden value is a start', async () => {
    const grid = [-4, 0, 1, 1, 3].flatMap((x) =>
      [-3, -1, 2].map((y) => ({ point: { x, y }, value: tilted.logLikelihood({ x, y }) })),
    );
    const { calls, logLikelihood } = counted(tilted.logLikelihood);
    expectRight(
      await run({ ...tilted, logLikelihood, previous: [...grid, { point: { x: -5, y: 5 }, value: -Infinity }] }),
      tiltedAnswer,
    );
    expect(calls.length).toBeLessThan(grid.length);
  });

  test('evaluations outside a narrower prior get no mass, and are not the best point', async () => {
    const previous = [-3, 0, 1, 1.2, 3].map((x) => ({ point: { x }, value: bell.logLikelihood({ x }) }));
    const posterior = await run({ ...bell, parameters: { x: [-5, 0.5] }, previous });
    // A normal cut off one sd below its mean.
    expectRight(posterior, { logZ: Math.log(0.158655 / 5.5), moments: { x: [1 - 0.5 * 1.525135, 0.5 * 0.446204] } });
    expect(posterior.best?.point.x).toBeLessThanOrEqual(0.5);
  });

  test('earlier evaluations count against the budget', async () => {
    const previous = await run(bell);
    const { calls, logLikelihood } = counted(bell.logLikelihood);
    const posterior = await run({ ...bell, logLikelihood, previous, maxEvaluations: previous.evaluations });
    expect(calls).toEqual([]);
    expect(posterior.logEvidence.value).toBeCloseTo(bellAnswer.logZ, 1);
  });
});
