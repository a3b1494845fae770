import { describe, expect, test } from 'vitest';
import { fieldTuning } from '../../bench/posteriors/fits/field-tuning.js';
import { FITS, instantiate, medians, references } from '../../bench/posteriors/fits/index.js';
import { poisson } from '../../bench/posteriors/fits/noise.js';
import { random, times } from '../../bench/posteriors/generators.js';
import { restricted } from '../../bench/posteriors/problem.js';
import { gridSample } from '../../bench/posteriors/references/grid.js';
import { score } from '../../bench/posteriors/score.js';
import { sum } from '../../src/numerics/matrix.js';

// Titles give a number and not a name, so that running the tests shows nothing of the unseen sets.
const cases = Object.entries(FITS).flatMap(([set, fits]) =>
  Object.entries(fits).map(([name, make], i) => ({
    title: `${set} ${i + 1}`,
    problem: instantiate(name, make),
    reference: references[name],
  })),
);

test('there is one reference for each fit', () => {
  expect(Object.keys(references).sort()).toEqual(Object.values(FITS).flatMap(Object.keys).sort());
});

describe.each(cases)('$title', ({ problem, reference }) => {
  const { names, bounds, start, exchangeable, exact } = problem;

  test('is the problem for which its reference was computed', () => {
    expect(restricted(problem)(medians(reference))).toBeCloseTo(reference.atMedians, 6);
  });

  if (start)
    test('has a guess within its bounds for every parameter', () => {
      expect(bounds.map(([lower, upper], i) => lower <= start[i][0] && start[i][1] <= upper)).not.toContain(false);
    });

  if (names.length <= 2)
    test('agrees with a grid', () => {
      const { gsKL, dLogZ } = score(reference, gridSample(problem, reference, 20_000, random(7)));
      expect(gsKL).toBeLessThan(0.005);
      expect(Math.abs(dLogZ)).toBeLessThan(0.03);
    });

  if (exchangeable)
    test('gives both labellings the same weight', () => {
      const { mean, cov } = reference;
      for (let i = 0; i < exchangeable; i++)
        expect(Math.abs(mean[i] - mean[i + exchangeable])).toBeLessThan(0.05 * Math.sqrt(cov[i][i]));
    });

  if (exact)
    test('has a filter that is unbiased for the likelihood, and low for its logarithm', () => {
      const x = medians(reference);
      const errors = times(120, () => problem.logLikelihood(x) - exact(x));
      expect(Math.abs(Math.log(sum(errors.map(Math.exp)) / errors.length))).toBeLessThan(0.35);
      const bias = sum(errors) / errors.length;
      const variance = sum(errors.map((error) => (error - bias) ** 2)) / errors.length;
      expect(variance).toBeGreaterThan(0.2);
      // A log-normal estimate is low by half its variance. Half of that allows for other shapes, and for chance.
      expect(bias).toBeLessThan(-variance / 4);
    });
});

test('the seed of a run changes the noise of a filter, and not the data', () => {
  const [a, b] = [1, 2].map((seed) => instantiate('gompertz4', fieldTuning.gompertz4, seed));
  const x = medians(references.gompertz4);
  expect(a.exact(x)).toBe(b.exact(x));
  expect(a.logLikelihood(x)).not.toBe(b.logLikelihood(x));
});

test('Poisson data have the mean that they were drawn with', () => {
  const flat = (mean) => new Array(4000).fill(mean);
  const likelihood = poisson(flat(3), [], random(1));
  // The log likelihood of a common mean m is (Σ counts) log m − n m, up to a constant.
  const meanCount = (likelihood(flat(Math.E), []) - likelihood(flat(1), [])) / 4000 + Math.E - 1;
  expect(meanCount).toBeCloseTo(3, 1);
});
