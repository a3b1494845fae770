// The stored references must still belong to the problems as they are generated today.
import { expect, test } from 'vitest';
import { cholesky, halfLogDeterminant, logSumExp } from '../../bench/posteriors/densities.js';
import { MEMBERS, member } from '../../bench/posteriors/families/family.js';
import { heldOut, tuning } from '../../bench/posteriors/families/index.js';
import { grid } from '../../bench/posteriors/families/models.js';
import references from '../../bench/posteriors/families/references.json' with { type: 'json' };
import { tuningFamilies } from '../../bench/posteriors/families/tuning.js';
import { random, times } from '../../bench/posteriors/generators.js';
import { gaussianReference, large } from '../../bench/posteriors/large.js';
import { logVolume, restricted } from '../../bench/posteriors/problem.js';
import { normalise } from '../../bench/posteriors/references/tempering.js';
import { moments } from '../../bench/posteriors/score.js';
import { gaussian, standard } from '../../bench/posteriors/standard.js';
import { dot } from '../../src/numerics/matrix.js';

/** Importance sampling from a Gaussian somewhat wider than the reference. */
function roughAnswer(instance, count) {
  const { mean, cov } = instance.reference;
  const d = mean.length;
  const wider = cov.map((row) => row.map((value) => value * (1 + 2 / d)));
  const factor = cholesky(wider);
  const { normal } = random(1);
  const normals = times(count, () => times(d, normal));
  const samples = normals.map((z) => factor.map((row, i) => mean[i] + dot(row, z)));
  const logLikelihood = restricted(instance);
  const { weights, logMean } = normalise(samples.map((x, n) => logLikelihood(x) + dot(normals[n], normals[n]) / 2));
  const logZ = logMean + halfLogDeterminant(wider) + (d / 2) * Math.log(2 * Math.PI) - logVolume(instance.bounds);
  return { logZ, ...moments(samples, weights) };
}

const cases = [
  ...Object.entries({ ...standard, ...large }).map(([name, make]) => ({ name, make, seed: 1 })),
  ...Object.entries({ ...tuning, ...heldOut }).flatMap(([name, make]) =>
    times(MEMBERS, (seed) => ({ name, make, seed })),
  ),
];

test.each(cases)('$name, seed $seed, agrees with its reference', ({ name, make, seed }) => {
  const instance = make(seed);
  const { logZ, mean, cov, quantiles } = instance.reference;
  // A Gaussian is a poor proposal for a twisted posterior.
  const rough = roughAnswer(instance, name.startsWith('twisted') ? 15_000 : 5000);
  expect(Math.abs(rough.logZ - logZ)).toBeLessThan(0.25);
  for (const [i, centre] of mean.entries()) {
    const sd = Math.sqrt(cov[i][i]);
    expect(Math.abs(rough.mean[i] - centre)).toBeLessThan(0.35 * sd);
    // No median is more than one sd from its mean.
    expect(Math.abs(quantiles[i][9] - centre)).toBeLessThan(sd);
  }
});

test('the analytic reference reproduces the stored one for gauss16', () => {
  const stored = standard.gauss16(1).reference;
  const analytic = gaussianReference(gaussian(16, 40));
  expect(analytic.logZ).toBeCloseTo(stored.logZ, 7);
  expect(analytic.logZError).toBeLessThanOrEqual(stored.logZError);
  expect(analytic.logZError).toBeGreaterThan(0.9 * stored.logZError);
  expect(analytic.quantiles.flat()).toEqual(stored.quantiles.flat().map((value) => expect.closeTo(value, 5)));
});

// At a fixed noise level the likelihood is Gaussian in the coefficients, with a covariance proportional to the variance.
test.each([
  ['linear6', (sigma) => sigma ** 2],
  ['variance8', (variance) => variance],
])('the evidence of %s matches a quadrature over the noise level', (name, varianceOf) => {
  const { bounds, logLikelihood } = member(name, tuningFamilies[name], 0);
  const { mean, logZ } = references[name][0];
  const fitted = mean.slice(0, -1);
  const at = (...steps) => logLikelihood([...fitted.map((b, i) => b + steps.filter((k) => k === i).length), 1]);
  const precision = fitted.map((_, i) => fitted.map((_, j) => at(i) + at(j) - at(i, j) - at()));
  const levels = grid(...bounds.at(-1), 5000);
  const terms = levels.map(
    (level) => logLikelihood([...fitted, level]) + (fitted.length / 2) * Math.log(2 * Math.PI * varianceOf(level)),
  );
  const integral = logSumExp(terms) + Math.log(levels[1] - levels[0]) - halfLogDeterminant(precision);
  expect(integral - logVolume(bounds)).toBeCloseTo(logZ, 2);
});
