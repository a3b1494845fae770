// A throw is believed only when it recurs.
import { expect, test } from 'vitest';
import { priors } from '../../src/index.js';
import { Random } from '../../src/numerics/random.js';
import { counted, curved, curvedAnswer, expectRight, logNormal, run, seed, tilted, tiltedAnswer } from './helpers.js';

/** The function, which throws on the calls that `fails` picks by number, whatever their points. */
function flaky(f, fails) {
  let calls = 0;
  return (point) => {
    if (fails(++calls)) throw new Error('the node went away');
    return f(point);
  };
}

const standard = { parameters: { x: [-10, 10] }, logLikelihood: ({ x }) => -(x * x) / 2 };
const standardAnswer = { logZ: -2.077, moments: { x: [0, 1] } };

test.each([[[5]], [[5, 6]], [[1, 3, 7]]])('throws on calls %j change nothing', async (numbers) => {
  for (const offset of [0, 1, 2]) {
    const logLikelihood = flaky(standard.logLikelihood, (call) => numbers.includes(call));
    const posterior = await run({ ...standard, logLikelihood, seed: seed + offset });
    expectRight(posterior, standardAnswer);
    expect(posterior.warnings).toEqual([]);
  }
});

test('an outage of ten calls costs about ten more', async () => {
  const sound = await run(tilted);
  const posterior = await run({
    ...tilted,
    logLikelihood: flaky(tilted.logLikelihood, (call) => call > 6 && call <= 16),
  });
  expectRight(posterior, tiltedAnswer);
  expect(posterior.evaluations).toBeLessThanOrEqual(sound.evaluations + 14);
});

test('one call in ten failing at random gives the same answer', async () => {
  const random = new Random(seed);
  expectRight(
    await run({ ...curved, logLikelihood: flaky(curved.logLikelihood, () => random.uniform() < 0.1) }),
    curvedAnswer,
  );
});

test('a region that throws costs less than twice one that returns -Infinity, and is not taken on trust', async () => {
  const walled = (outside) => ({ ...tilted, logLikelihood: (p) => (p.x > 1.2 ? outside() : tilted.logLikelihood(p)) });
  const [zero, thrown] = [
    await run(walled(() => -Infinity)),
    await run(walled(() => expect.unreachable('no solution'))),
  ];
  expect(thrown.converged).toBe(true);
  expect(Math.abs(thrown.logEvidence.value - zero.logEvidence.value)).toBeLessThan(0.1);
  expect(thrown.evaluations).toBeLessThan(2 * zero.evaluations);
  const failed = thrown.records.filter(({ failure }) => failure).map(({ point }) => JSON.stringify(point));
  expect(new Set(failed).size).toBeLessThan(failed.length);
});

test('a mirror mode is found though the call at its image threw', async () => {
  const peak = (a, b) => Math.exp(-Math.cosh(4 * (a - 2)) - Math.cosh(4 * (b - 7)));
  let hasThrown = false;
  const { calls, logLikelihood } = counted(({ a, b }) => {
    if (!hasThrown && calls.some((old) => old.a === b && old.b === a)) {
      hasThrown = true;
      throw new Error('once');
    }
    return Math.log(peak(a, b) + peak(b, a) + 1e-300);
  });
  const posterior = await run({
    parameters: { a: [0, 10], b: [0, 10] },
    start: { a: [1.5, 2.5], b: [6.5, 7.5] },
    logLikelihood,
  });
  expect([hasThrown, posterior.converged, posterior.modes.length]).toEqual([true, true, 2]);
});

test('previous may hold values under records, and a record without one is refused', async () => {
  const records = [-3, -1, 0.5, 2].map((x) => ({ point: { x }, value: standard.logLikelihood({ x }) }));
  const posterior = await run({ ...standard, previous: { records } });
  expectRight(posterior, standardAnswer);
  expect(posterior.records[1].logLikelihood).toBe(-0.5);
  await expect(run({ ...standard, previous: { records: [{ point: { x: 1 } }] } })).rejects.toThrow(
    /previous\[0\] must be/,
  );
});

test('an earlier point outside a positive prior is left out', async () => {
  const logLikelihood = ({ x }) => logNormal(x, -1, 2);
  const previous = [{ point: { x: -1 }, value: logLikelihood({ x: -1 }) }];
  const posterior = await run({ parameters: { x: priors.logNormal(0, 0.5) }, logLikelihood, previous });
  expect(posterior.best?.point.x).toBeGreaterThan(0);
});

test('equal values on a symmetric grid are values, and not a marker', async () => {
  const logLikelihood = ({ x, y }) => -200 * (x * x + y * y);
  const previous = [-2, 0, 2].flatMap((x) =>
    [-2, 0, 2].map((y) => ({ point: { x, y }, value: logLikelihood({ x, y }) })),
  );
  const posterior = await run({ parameters: { x: [-3, 3], y: [-3, 3] }, logLikelihood, previous, search: 0 });
  expect(posterior.surrogate({ x: 2, y: 0 }).mean).toBeCloseTo(-800, 0);
  expect(posterior.evaluations).toBeLessThan(16);
});
