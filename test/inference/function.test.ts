import { describe, expect, test } from 'vitest';
import { Random } from '../../src/numerics/random.js';
import {
  bell,
  bellAnswer,
  counted,
  expectRight,
  logNormal,
  once,
  onGrid,
  run,
  seed,
  tilted,
  tiltedAnswer,
} from './helpers.js';

describe('a wall through the posterior', () => {
  const isOut = ({ x }) => x > 1.2;
  const walled = (outside) => ({ ...tilted, logLikelihood: (p) => (isOut(p) ? outside(p) : tilted.logLikelihood(p)) });
  const answer = once(() => onGrid({ x: [-2, 1.2], y: [-4, 2] }, (p) => tilted.logLikelihood(p) - Math.log(100)));
  const infinite = once(() => run(walled(() => -Infinity)));

  test('-Infinity is learned, gets no draws and no evidence', async () => {
    const posterior = await infinite();
    expectRight(posterior, answer());
    expect(posterior.draws().filter(isOut).length).toBeLessThan(20);
    expect(posterior.failures).toEqual([]);
    expect(posterior.surrogate({ x: 2, y: -0.2 }).mean).toBe(-Infinity);
  });

  test.each([-1e100, -1e30])('%d gives the same result as -Infinity', async (forbidden) => {
    const [posterior, expected] = [await run(walled(() => forbidden)), await infinite()];
    expect(posterior.logEvidence).toEqual(expected.logEvidence);
    expect(posterior.summary()).toEqual(expected.summary());
  });

  test('failures are counted by cause, with the first of each, and a warning', async () => {
    const { calls, logLikelihood } = counted(
      walled(({ y }) => {
        if (y > -0.8) return Number.NaN;
        throw new RangeError(`no solution at ${y}`);
      }).logLikelihood,
    );
    const posterior = await run({ ...tilted, logLikelihood });
    expectRight(posterior, answer());
    const [nans, throws] = [true, false].map((side) => calls.filter((p) => isOut(p) && p.y > -0.8 === side));
    expect(posterior.failures).toHaveLength(2);
    expect(posterior.failures.find(({ cause }) => cause === 'NaN')).toMatchObject({
      count: nans.length,
      point: nans[0],
    });
    expect(posterior.failures).toContainEqual({
      cause: 'RangeError',
      count: throws.length,
      point: throws[0],
      message: `no solution at ${throws[0].y}`,
    });
    expect(posterior.warnings.join()).toMatch(/failed calls border/);
  });
});

test('failures far from the bulk bring no warning', async () => {
  const posterior = await run({ ...bell, logLikelihood: (p) => (p.x < -2.4 ? Number.NaN : bell.logLikelihood(p)) });
  expectRight(posterior, bellAnswer);
  expect(posterior.failures).toHaveLength(1);
  expect(posterior.warnings).toEqual([]);
});

describe('a throw on every call', () => {
  test.each([new ReferenceError('sigma is not defined'), new Error('no such file'), 'bare text'])(
    '%s stops the run',
    async (cause) => {
      const { calls, logLikelihood } = counted(() => Promise.reject(cause));
      await expect(run({ ...tilted, logLikelihood })).rejects.toMatchObject({ cause });
      expect(calls.length).toBeLessThan(15);
    },
  );

  test('stops a run that starts from earlier evaluations too', async () => {
    const cause = new ReferenceError('sigma is not defined');
    const previous = [-4, -1, 0.5, 3].map((x) => ({ point: { x }, value: bell.logLikelihood({ x }) }));
    const { calls, logLikelihood } = counted(() => Promise.reject(cause));
    const outcome = await run({ ...bell, logLikelihood, previous, maxEvaluations: 30 }).catch((thrown) => thrown);
    expect(outcome.cause, String(outcome)).toBe(cause);
    expect(calls.length).toBeLessThan(15);
  });
});

test.each([
  [Infinity, 'Infinity'],
  [undefined, 'undefined'],
  [null, 'null'],
  ['-3.5', '"-3.5"'],
  [[1, 2], '[1, 2]'],
  [{ logL: 1 }, 'logL'],
  [{ logLikelihood: 1, sd: -1 }, '-1'],
  [{ logLikelihood: 1, derived: { a: 'b' } }, '"b"'],
])('the value %o stops the run at once, naming the point and the value', async (value, shown) => {
  const { calls, logLikelihood } = counted(() => value);
  const error = await run({ ...bell, logLikelihood }).catch((thrown) => thrown);
  expect(calls).toHaveLength(1);
  expect(error.message).toContain(String(calls[0].x));
  expect(error.message).toContain(shown);
});

describe('finite only in a thin sliver', () => {
  const sliver = {
    parameters: { x: [0, 1000], y: [-5, 5] },
    logLikelihood: ({ x, y }) =>
      Math.abs(x - 123) < 0.01 ? logNormal(x, 123, 0.002) + logNormal(y, 0, 1) : y > 0 ? Number.NaN : -Infinity,
  };

  test.each([[[122.99, 123.01]], [123.001]])('a start of %j finds it', async (x) => {
    expectRight(await run({ ...sliver, start: { x }, maxEvaluations: 150 }), {
      logZ: -Math.log(10_000),
      moments: { x: [123, 0.002], y: [0, 1] },
    });
  });

  test('with no start, the budget is spent and the error counts the causes', async () => {
    const { calls, logLikelihood } = counted(sliver.logLikelihood);
    const error = await run({ ...sliver, logLikelihood, maxEvaluations: 40 }).catch((thrown) => thrown);
    const nans = calls.filter(({ y }) => y > 0).length;
    expect(calls).toHaveLength(40);
    expect(error.message).toContain(`${40 - nans} × -Infinity, ${nans} × NaN`);
    expect(error.message).toContain('start');
  });
});

test('values that span twelve orders of magnitude', async () => {
  const logLikelihood = ({ x, y }) => 1e6 + logNormal(x, 0.3, 1e-6) + logNormal(y, 0, 0.1);
  const posterior = await run({ parameters: { x: [-1, 1], y: [-1, 1] }, logLikelihood });
  expectRight(posterior, { logZ: 1e6 - Math.log(4), moments: { x: [0.3, 1e-6], y: [0, 0.1] } });
});

test('the peak on a bound', async () => {
  const posterior = await run({ parameters: { x: [0, 10] }, logLikelihood: ({ x }) => -4 * x });
  expectRight(posterior, { logZ: -Math.log(40), moments: { x: [0.25, 0.25] } });
  expect(posterior.expectation(({ x }) => x < 0.05).value).toBeCloseTo(1 - Math.exp(-0.2), 1);
});

test('the peak in a corner', async () => {
  const posterior = await run({
    parameters: { x: [0, 10], y: [-10, 0] },
    logLikelihood: ({ x, y }) => logNormal(x, 0, 1) + logNormal(y, 0, 1),
  });
  const [mean, sd] = [Math.sqrt(2 / Math.PI), Math.sqrt(1 - 2 / Math.PI)];
  expectRight(posterior, { logZ: -Math.log(400), moments: { x: [mean, sd], y: [-mean, sd] } });
});

describe('noise', () => {
  test.each([0.01, 0.2, 1])('undeclared, of sd %d, is estimated, reported and averaged over', async (sd) => {
    const random = new Random(seed);
    const logLikelihood = (p) => bell.logLikelihood(p) + sd * random.normal();
    // Slight noise lets a run end on too few values to measure it, so that run starts with more.
    const points = Array.from({ length: sd < 0.1 ? 12 : 0 }, (_, i) => ({ x: i / 6 }));
    const previous = points.map((point) => ({ point, value: logLikelihood(point) }));
    const posterior = await run({ ...bell, logLikelihood, previous });
    expectRight(posterior, bellAnswer, 1 + 2 * sd);
    expect(posterior.noise).toBeGreaterThan(sd / 4);
    expect(posterior.noise).toBeLessThan(sd * 3);
    expect(posterior.warnings.join()).toMatch(/noise/);
  });

  test('declared, is averaged over and not found a second time', async () => {
    const random = new Random(seed);
    const logLikelihood = (p) => ({ logLikelihood: bell.logLikelihood(p) + 0.3 * random.normal(), sd: 0.3 });
    const posterior = await run({ ...bell, logLikelihood });
    expectRight(posterior, bellAnswer, 2);
    expect(posterior.noise).toBeLessThan(0.3);
    expect(posterior.logEvidence.sd).toBeGreaterThan(0.3 / Math.sqrt(posterior.evaluations) / 1.5);
    expect(posterior.records.every(({ sd }) => sd === 0.3)).toBe(true);
  });
});

test.each(['default', 'gpry'])(
  'a flat likelihood gives the prior and its own value as evidence (%s)',
  async (method) => {
    const posterior = await run({
      parameters: { x: [0, 1], y: [-6, 6] },
      logLikelihood: () => -7,
      method,
      maxEvaluations: 100,
    });
    expectRight(posterior, { logZ: -7, moments: { x: [0.5, 12 ** -0.5], y: [0, Math.sqrt(12)] } });
  },
);

test('a function that changes or keeps its point has no effect on the run', async () => {
  const kept: { x: number }[] = [];
  const logLikelihood = (point) => {
    const value = bell.logLikelihood(point);
    kept.push(point);
    for (const old of kept) old.x = Number.NaN;
    return value;
  };
  expect((await run({ ...bell, logLikelihood })).toJSON()).toEqual((await run(bell)).toJSON());
});

test('while one call is slow, the other workers stay busy', async () => {
  let [started, running, most, overtaking] = [0, 0, 0, 0];
  // The first call lasts until nothing else is under way, so the machine's speed plays no part.
  const logLikelihood = async (point) => {
    const mine = ++started;
    most = Math.max(most, ++running);
    await new Promise(setImmediate);
    for (let seen = 0; mine === 1 && seen < started; ) {
      seen = started;
      for (let turn = 0; turn < 5; turn++) await new Promise((resolve) => setTimeout(resolve, 1));
      overtaking = started - mine;
    }
    running--;
    return tilted.logLikelihood(point);
  };
  const posterior = await run({ ...tilted, logLikelihood, concurrency: 3 });
  expectRight(posterior, tiltedAnswer);
  expect([most, posterior.evaluations]).toEqual([3, started]);
  expect(overtaking).toBeGreaterThan(6);
});
