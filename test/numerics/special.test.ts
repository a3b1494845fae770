import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as special from '../../src/numerics/special.js';
import reference from '../fixtures/special.json';

const relativeError = (got, want) => (got === want ? 0 : Math.abs(got / want - 1));
// A result of the form exp(−u) inherits u × ε from the rounding of u, which reaches several hundred here.
const TOLERANCE = { erf: 1e-15, erfcx: 2e-15, normalQuantile: 5e-14, logGamma: 2e-14, logBeta: 1e-14 };

describe('against mpmath', () => {
  test.each(Object.entries(reference))('%s', (name, rows) => {
    for (const row of rows) {
      const got = { ...special }[name](...row.slice(0, -1));
      expect(relativeError(got, row.at(-1)), `${name} ${row}`).toBeLessThan(TOLERANCE[name] ?? 3e-13);
    }
  });
});

test('limits', () => {
  const ends = [-Infinity, 0, Infinity, Number.NaN];
  expect(ends.map(special.erf)).toEqual([-1, 0, 1, Number.NaN]);
  expect(ends.map(special.erfcx)).toEqual([Infinity, 1, 0, Number.NaN]);
  expect(ends.map(special.normalCdf)).toEqual([0, 0.5, 1, Number.NaN]);
  for (const dof of [3, Infinity]) {
    expect(ends.map((t) => special.studentCdf(t, dof))).toEqual([0, 0.5, 1, Number.NaN]);
    expect([0, 0.5, 1, 2].map((p) => special.studentQuantile(p, dof))).toEqual(ends);
  }
});

test('each quantile inverts its distribution function, far into the tail', () => {
  const decades = (min, max) => fc.double({ min, max, noNaN: true }).map((power) => 10 ** power);
  const property = fc.property(decades(-25, -1e-6), decades(-1, 4), decades(0, 4), (p, a, b) => {
    expect(relativeError(special.normalCdf(special.normalQuantile(p)), p)).toBeLessThan(1e-12);
    expect(relativeError(special.gammaCdf(special.gammaQuantile(p, a), a), p)).toBeLessThan(1e-9);
    expect(relativeError(special.betaCdf(special.betaQuantile(p, a, b), a, b), p)).toBeLessThan(1e-9);
    expect(relativeError(special.studentCdf(special.studentQuantile(p, a), a), p)).toBeLessThan(1e-9);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  for (const z of [-1e4, -300, -40, -1, 2, 20]) {
    expect(relativeError(special.normalQuantileOfLog(special.logNormalCdf(z)), z)).toBeLessThan(1e-13);
  }
});

test("Student's quantile meets the normal's as 1/dof", () => {
  const z = special.normalQuantile(0.975);
  for (const dof of [1e5, 1e7, 1e9, 1e12]) {
    expect(special.studentQuantile(0.975, dof)).toBeCloseTo(z + (z ** 3 + z) / (4 * dof), 7);
  }
});

test('logSumExp neither overflows nor underflows', () => {
  expect(special.logSumExp([1e4, 1e4])).toBe(1e4 + Math.LN2);
  expect(special.logSumExp([-1e4, -Infinity])).toBe(-1e4);
  expect(special.logSumExp([-Infinity])).toBe(-Infinity);
  expect(special.logSumExp([])).toBe(-Infinity);
});
