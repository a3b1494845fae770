import { describe, expect, test } from 'vitest';
import { InferenceLearner, priors } from '../../src/index.js';
import { logBeta, logGamma } from '../../src/numerics/special.js';
import { counted, expectRight, logNormal, onGrid, run, seed, tilted } from './helpers.js';

describe('conjugate priors', () => {
  test.each([
    ['agrees with', 1],
    ['conflicts with', 12],
  ])('a normal prior that %s the data', async (_, datum) => {
    const posterior = await run({
      parameters: { x: priors.normal(0, 1) },
      logLikelihood: ({ x }) => logNormal(datum, x, 0.5),
      maxEvaluations: 60,
    });
    expectRight(posterior, {
      logZ: logNormal(datum, 0, Math.sqrt(1.25)),
      moments: { x: [0.8 * datum, Math.sqrt(0.2)] },
    });
  });

  test.each([
    [2, 3, 7, 13],
    [0.5, 0.5, 7, 13],
    [0.5, 0.5, 0, 10],
  ])('beta(%d, %d) after %d heads and %d tails', async (a, b, heads, tails) => {
    const logLikelihood = ({ p }) => (heads && heads * Math.log(p)) + tails * Math.log1p(-p);
    const posterior = await run({ parameters: { p: priors.beta(a, b) }, logLikelihood });
    const total = a + b + heads + tails;
    const mean = (a + heads) / total;
    expectRight(posterior, {
      logZ: logBeta(a + heads, b + tails) - logBeta(a, b),
      moments: { p: [mean, Math.sqrt((mean * (1 - mean)) / (total + 1))] },
    });
  });

  test.each([
    [3, 2, 12],
    [0.5, 1, 12],
    [0.5, 1, 0],
  ])('gamma(%d, %d) after %d events in 4 units of time', async (shape, rate, events) => {
    const logLikelihood = ({ r }) => (events && events * Math.log(r)) - 4 * r;
    const posterior = await run({ parameters: { r: priors.gamma(shape, rate) }, logLikelihood });
    const [a, b] = [shape + events, rate + 4];
    const logZ = shape * Math.log(rate) - logGamma(shape) - a * Math.log(b) + logGamma(a);
    expectRight(posterior, { logZ, moments: { r: [a / b, Math.sqrt(a) / b] } });
  });
});

test.each([
  ['log-uniform', priors.logUniform(1e-3, 1e3), (x) => -Math.log(x * Math.log(1e6)), 3, [0.2, 8]],
  ['log-normal', priors.logNormal(0, 1), (x) => logNormal(Math.log(x), 0, 1) - Math.log(x), 3, [0, 8]],
  ['truncated normal', priors.normal(0, 2, 0), (x) => logNormal(x, 0, 2) + Math.LN2, 0.2, [0, 8]],
  ['half-Cauchy', priors.halfCauchy(1), (x) => Math.log(2 / Math.PI / (1 + x * x)), 1, [0, 8]],
  ['far-off half-Cauchy', priors.halfCauchy(1), (x) => Math.log(2 / Math.PI / (1 + x * x)), 500, [495, 505]],
  ['Cauchy', priors.studentT(1), (x) => -Math.log(Math.PI * (1 + x * x)), -3, [-8, 2]],
])('a %s prior agrees with a grid', async (_, prior, logPrior, datum, range) => {
  const logLikelihood = ({ x }) => logNormal(datum, x, 0.5);
  expectRight(
    await run({ parameters: { x: prior }, logLikelihood }),
    onGrid({ x: range }, (p) => logLikelihood(p) + logPrior(p.x)),
  );
});

test('a parameter that the data ignore keeps its heavy-tailed prior', async () => {
  const posterior = await run({
    parameters: { x: [-5, 5], s: priors.halfCauchy(1) },
    logLikelihood: ({ x }) => logNormal(x, 1, 0.5),
    maxEvaluations: 100,
  });
  expectRight(posterior, { logZ: -Math.log(10), moments: { x: [1, 0.5] } });
  expect(Math.abs(posterior.summary().s.median - 1)).toBeLessThan(0.15);
  expect(Math.abs(posterior.expectation(({ s }) => s > 20).value - (2 / Math.PI) * Math.atan(1 / 20))).toBeLessThan(
    0.015,
  );
});

describe('joint priors', () => {
  test('`logPrior` is normalised, whatever constant it carries', async () => {
    const posterior = await run({
      parameters: { x: [-10, 10], y: [-10, 10] },
      logPrior: ({ x, y }) => 40 - (x * x + y * y) / 2,
      logLikelihood: ({ x, y }) => logNormal(1, x, 0.5) + logNormal(-2, y, 1),
    });
    const logZ = logNormal(1, 0, Math.sqrt(1.25)) + logNormal(-2, 0, Math.SQRT2);
    expectRight(posterior, { logZ, moments: { x: [0.8, Math.sqrt(0.2)], y: [-1, Math.SQRT1_2] } });
  });

  test('`constraint` is normalised, and no call or draw breaks it', async () => {
    const constraint = ({ x, y }) => x < y;
    const { calls, logLikelihood } = counted(({ x, y }) => logNormal(x, 0, 1) + logNormal(y, 0, 1));
    const posterior = await run({ parameters: tilted.parameters, constraint, logLikelihood, importanceSamples: 10 });
    const [mean, sd] = [Math.PI ** -0.5, Math.sqrt(1 - 1 / Math.PI)];
    expectRight(posterior, { logZ: -Math.log(100), moments: { x: [-mean, sd], y: [mean, sd] } });
    expect([...calls, ...posterior.draws(5000)].every(constraint)).toBe(true);
  });

  test('the first points under a constraint spread along every axis', () => {
    const points = new InferenceLearner({ parameters: tilted.parameters, constraint: () => true, seed }).ask(8);
    for (const name of ['x', 'y'] as const) {
      const values = points.map((point) => point[name]);
      expect(Math.max(...values) - Math.min(...values), name).toBeGreaterThan(5);
    }
  });

  test('a constraint that leaves a speck of the box works from a start inside it', async () => {
    const posterior = await run({
      parameters: tilted.parameters,
      constraint: ({ x, y }) => Math.hypot(x - 1, y - 1) < 0.02,
      start: { x: [0.99, 1.01], y: [0.99, 1.01] },
      logLikelihood: ({ x, y }) => logNormal(x, 1, 0.004) + logNormal(y, 1, 0.004),
    });
    expectRight(posterior, { logZ: -Math.log(Math.PI * 0.02 ** 2), moments: { x: [1, 0.004], y: [1, 0.004] } });
  });
});

test.each([8, 0.7])('a periodic parameter with its mode on the cut, of concentration %d', async (kappa) => {
  const logLikelihood = ({ phase }) => kappa * Math.cos(phase);
  const { calls, logLikelihood: watched } = counted(logLikelihood);
  const posterior = await run({ parameters: { phase: priors.periodic(0, 2 * Math.PI) }, logLikelihood: watched });
  const { logZ, moments } = onGrid({ phase: [-Math.PI, Math.PI] }, (p) => logLikelihood(p) - Math.log(2 * Math.PI));
  expectRight(posterior, { logZ, moments: {} });
  const { mean, sd } = posterior.summary().phase;
  expect(Math.cos(mean)).toBeGreaterThan(Math.cos(0.25 * moments.phase[1]));
  expect(Math.abs(sd / moments.phase[1] - 1)).toBeLessThan(0.15);
  expect(Math.abs(posterior.expectation(({ phase }) => phase < Math.PI).value - 0.5)).toBeLessThan(0.06);
  expect([...calls, ...posterior.draws()].every(({ phase }) => phase >= 0 && phase <= 2 * Math.PI)).toBe(true);
});
