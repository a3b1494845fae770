// Each check before convergence, and each stage of the search, on the case that it exists for.
import { afterEach, expect, test } from 'vitest';
import { readParameters } from '../../src/distributions/parameters.js';
import { scanProbes } from '../../src/inference/modes/scans.js';
import { Space } from '../../src/inference/space.js';
import { disabledRules } from '../../src/inference/tuning.js';
import { hasPlateau } from '../../src/inference/validation/plateau.js';
import { Random } from '../../src/numerics/random.js';
import { expectRight, logNormal, run, seed } from './helpers.js';

afterEach(() => disabledRules.clear());

function without(rules, options) {
  for (const rule of rules) disabledRules.add(rule);
  return run(options).finally(() => disabledRules.clear());
}
const made = ({ records }, purpose) => records.filter((record) => record.purpose === purpose);

test('equal values start a search of the prior, which finds a dip that the first calls missed', async () => {
  const dip = {
    parameters: { t: [0, 100] },
    start: { t: [0, 40] },
    logLikelihood: ({ t }) => 60 * Math.max(0, 1 - ((t - 62.5) / 1.5) ** 2) ** 2,
  };
  expect((await without(['plateau'], { ...dip, search: 0 })).summary().t.sd).toBeGreaterThan(20);
  const posterior = await run(dip);
  expect(posterior.converged).toBe(true);
  expect(Math.abs(posterior.summary().t.mean - 62.5)).toBeLessThan(0.03);
  expect(posterior.summary().t.sd).toBeLessThan(0.12);
});

test.each([1, 2])('a lone high value on the side of a peak in a plateau leads to its top (%d)', async (seed) => {
  const logLikelihood = ({ t }) => 280 * Math.exp(-(((t - 62.5) / 0.3) ** 2) / 2);
  const previous = [62.56, ...Array.from({ length: 32 }, (_, i) => 1 + 3.1 * i)].map((t) => ({
    point: { t },
    value: logLikelihood({ t }),
  }));
  const { converged, modes } = await run({ parameters: { t: [0, 100] }, logLikelihood, previous, seed, search: 0 });
  expect(converged).toBe(true);
  expect(Math.abs(modes[0].summary.t.mean - 62.5)).toBeLessThan(0.004);
  expect(modes[0].summary.t.sd / (0.3 / Math.sqrt(280))).toBeCloseTo(1, 0.7);
});

test('a likelihood that really is flat ends with a warning, after a search', async () => {
  const posterior = await run({ parameters: { t: [0, 1] }, logLikelihood: () => 3 });
  expect(posterior.evaluations).toBeGreaterThanOrEqual(60);
  expect(posterior.warnings.join()).toMatch(/same value at many points/);
});

test('noise is tested by replicates', async () => {
  const random = new Random(seed);
  const posterior = await run({ parameters: { x: [-5, 5] }, logLikelihood: ({ x }) => -x * x + 0.3 * random.normal() });
  const gaps = made(posterior, 'noise').map(({ point }) =>
    Math.min(...posterior.records.map((other) => Math.abs(other.point.x - point.x) || 1)),
  );
  expect(gaps).toHaveLength(2);
  expect(Math.max(...gaps)).toBeLessThan(0.01);
});

test('a thin ridge is followed to both of its ends', async () => {
  const posterior = await run({
    parameters: { a: [0.1, 10], b: [0.1, 10] },
    logLikelihood: ({ a, b }) => -(((a * b - 2) / 0.05) ** 2) / 2,
  });
  // Along the ridge a has density 1/a, from 0.2 to 10.
  const mean = 9.8 / Math.log(50);
  const moments = [mean, Math.sqrt(49.98 / Math.log(50) - mean ** 2)];
  expectRight(posterior, {
    logZ: Math.log((0.05 * Math.sqrt(2 * Math.PI) * Math.log(50)) / 9.9 ** 2),
    moments: { a: moments, b: moments },
  });
  expect(posterior.modes).toHaveLength(1);
});

test('a mirror mode is found at its image, and listed with its place and weight', async () => {
  const line = (t, centre) => Math.exp(-((t - centre) ** 2) / 2);
  const times = Array.from({ length: 40 }, (_, i) => i / 2);
  const lines = {
    parameters: { a: [0, 20], b: [0, 20] },
    start: { a: [5, 7], b: [12, 14] },
    logLikelihood: ({ a, b }) =>
      times.reduce((total, t) => total - 50 * (line(t, a) + line(t, b) - line(t, 6) - line(t, 13)) ** 2, 0),
  };
  expect((await without(['images', 'coverage'], lines)).modes).toHaveLength(1);
  const posterior = await run(lines);
  expect(posterior.converged).toBe(true);
  expect(posterior.modes.map(({ point }) => Math.round(point.a)).sort((x, y) => x - y)).toEqual([6, 13]);
  for (const { weight, summary } of posterior.modes) {
    expect(Math.abs(weight.value - 0.5)).toBeLessThan(0.05);
    expect(summary.a.sd).toBeLessThan(0.1);
  }
  expect(String(posterior)).toMatch(/2 separate modes/);
  expect(posterior.search.description).not.toContain('%');
});

test('a narrow mode that nothing hints at is found by probing the prior', async () => {
  const mode = ({ x, y }, cx, cy, sd) => Math.exp(logNormal(x, cx, sd) + logNormal(y, cy, sd));
  const two = {
    parameters: { x: [-5, 5], y: [-5, 6] },
    start: { x: [-3, -1], y: [-3, -1] },
    logLikelihood: (p) => Math.log(mode(p, -2, -2, 0.7) + mode(p, 2, 3, 0.4) + 1e-300),
  };
  expect((await without(['images', 'coverage'], two)).modes).toHaveLength(1);
  const posterior = await without(['images'], two);
  expectRight(posterior, { logZ: Math.log(2 / 110), moments: {} });
  expect(posterior.modes).toHaveLength(2);
});

test('values that are only nearly equal count as a plateau too', () => {
  const dataOf = (values) =>
    ({ values, finite: [...values.keys()], records: values.map(() => ({ purpose: 'learn' })) }) as never;
  const slope = Array.from({ length: 12 }, (_, i) => -i / 4);
  expect(hasPlateau(dataOf(slope))).toBe(false);
  expect(hasPlateau(dataOf([...slope, -1.003, -1.008, -0.995]))).toBe(true);
});

test('an alias of a frequency is found, though the likelihood levels off all around it', async () => {
  const nights = [0, 1, 2, 4, 5, 7];
  const signal = (f, amplitude, t) => amplitude * Math.cos(2 * Math.PI * f * t);
  const star = {
    parameters: { f: [0.02, 0.9], amplitude: [0, 3] },
    start: { f: [0.22, 0.24], amplitude: [0.9, 1.1] },
    logLikelihood: ({ f, amplitude }) =>
      nights.reduce((total, t) => total - 12 * (signal(f, amplitude, t) - signal(0.23, 1, t)) ** 2, 0),
  };
  const { converged, modes } = await run(star);
  expect(converged).toBe(true);
  expect(modes.map(({ point }) => Math.round(100 * point.f)).sort((a, b) => a - b)).toEqual([23, 77]);
});

test('two peaks seven sd apart are listed as two', async () => {
  const peak = ({ x, y }, c) => Math.exp(-2 * (x - c) ** 2 - 2 * (y - c / 2) ** 2);
  const { modes } = await run({
    parameters: { x: [-4, 4], y: [-4, 4] },
    logLikelihood: (p) => Math.log(peak(p, 1.6) + peak(p, -1.6) / 2),
  });
  expect(modes.map(({ weight }) => Math.round(3 * weight.value))).toEqual([2, 1]);
});

test.each([
  ['likelihood', -0.32],
  ['logLikelihood', 0],
])(
  'noise that is unbiased for the %s gives the right evidence, and an error that covers it if nothing is said',
  async (unbiased, bias) => {
    const noisy = () => {
      const random = new Random(seed);
      return {
        parameters: { x: [-5, 5] },
        logLikelihood: ({ x }) => logNormal(x, 0, 1) + bias + 0.8 * random.normal(),
      };
    };
    const [told, untold] = [await run({ ...noisy(), unbiased }), await run(noisy())];
    expect(Math.abs(told.logEvidence.value + Math.log(10))).toBeLessThan(0.25);
    expect(Math.abs(untold.logEvidence.value + Math.log(10))).toBeLessThan(2 * untold.logEvidence.sd);
    expect(untold.logEvidence.sd).toBeGreaterThan(told.logEvidence.sd);
    expect(untold.warnings.join()).toMatch(/unbiased/);
  },
);

test('a run cut short on its way up has no evidence, and says what to do', async () => {
  const logLikelihood = ({ x, y }) => -Math.cosh((x - 31.7) * 3) - Math.cosh((y - 62.3) * 3);
  const posterior = await run({ parameters: { x: [0, 100], y: [0, 100] }, logLikelihood, maxEvaluations: 12 });
  expect(posterior.logEvidence.sd).toBe(Infinity);
  expect(posterior.logEvidence.value).toBeLessThanOrEqual(posterior.best?.logLikelihood ?? Number.NaN);
  expect(String(posterior)).toMatch(/What to do: continue.*Log evidence: unknown/s);
});

test('a scan probes the side of an axis where the drop is moderate and unsure, and not where it is deep', () => {
  const mean = ({ data }) => data.map((x) => (x < 0 ? -1000 * x * x : -20 * Math.tanh(x)));
  const surrogate = { mean, predict: (points) => ({ mean: mean(points), sd: points.data.map((x) => Math.abs(x)) }) };
  const density = { space: new Space(readParameters({ x: [-10, 10] })), surrogate };
  const probes = scanProbes(density as never, Float64Array.of(0), [0]);
  expect(probes).toHaveLength(1);
  expect(probes[0].point[0]).toBeGreaterThan(2);
  expect(probes[0].point[0]).toBeLessThan(3.5);
});
