import { describe, expect, test } from 'vitest';
import { priorFromJSON, priors, priorToJSON, toPrior } from '../../src/distributions/priors.js';
import reference from '../fixtures/priors.json';

describe.each(reference)('$family $arguments', (json) => {
  const prior = priorFromJSON('x', json);

  test('agrees with SciPy', () => {
    for (const [p, x, logDensity] of json.rows) {
      // A normal quantile is mean + sd z, so near 0 it is only as exact as that sum.
      const rounding = json.family === 'normal' ? 1e-14 : 0;
      expect(Math.abs(prior.quantile(p) - x)).toBeLessThan(1e-9 * Math.abs(x) + rounding);
      expect(prior.cdf(x)).toBeCloseTo(p, 10);
      expect(prior.logDensity(x)).toBeCloseTo(logDensity, 10);
    }
  });

  test('has no mass outside its support, and a density on its edge', () => {
    const { lower, upper } = prior;
    expect([lower - 1, upper + 1].map(prior.logDensity)).toEqual([-Infinity, -Infinity]);
    expect([lower - 1, lower, upper, upper + 1].map(prior.cdf)).toEqual([0, 0, 1, 1]);
    expect([0, 1].map(prior.quantile)).toEqual([lower, upper]);
    expect([lower, upper].map(prior.logDensity)).not.toContain(Number.NaN);
  });

  test('survives JSON', () => {
    const stored = JSON.parse(JSON.stringify(priorToJSON(prior)));
    expect(stored).toEqual({ family: json.family, arguments: json.arguments });
  });
});

test('the axis is one on which the density is bounded', () => {
  const axes = (...list) => new Set(list.map((prior) => prior.axis));
  expect(axes(priors.logUniform(1, 2), priors.logNormal(0, 1), priors.gamma(0.5, 1))).toEqual(new Set(['log']));
  expect(axes(priors.beta(0.5, 2), priors.beta(2, 0.5))).toEqual(new Set(['logit']));
  expect(axes(priors.beta(1, 1), priors.gamma(1, 1))).toEqual(new Set(['linear']));
  expect([priors.halfCauchy(1).axis, priors.studentT(3).axis]).toEqual(['log', 'asinh']);
  expect([priors.periodic(0, 1).periodic, priors.uniform(0, 1).periodic]).toEqual([true, false]);
});

test('toPrior takes a prior or a pair of bounds', () => {
  const prior = priors.normal(0, 1);
  expect(toPrior('x', prior)).toBe(prior);
  expect(priorToJSON(toPrior('x', Float64Array.of(1, 3)))).toEqual({ family: 'uniform', arguments: [1, 3] });
});

test.each([
  [() => priors.uniform(2, 1), /lower \(2\) must be below upper \(1\)/],
  [() => priors.uniform(-1e308, 1e308), /upper − lower must be a finite/],
  [() => priors.logUniform(-3, 1), /not their logarithms/],
  [() => priors.normal(0, 0), /sd must be above 0/],
  [() => priors.normal(0, 1, 2, 2), /must be below/],
  [() => priors.normal(0, 1, Number.NaN), /lower must be a finite/],
  [() => priors.normal(0, 1e30, 0, 1), /use a uniform prior/],
  [() => priors.logNormal('0', 1), /mu must be a finite number, not "0"/],
  [() => priors.beta(1, -1), /b must be above 0/],
  [() => priors.gamma(1), /rate must be a finite number, not undefined/],
  [() => priors.halfCauchy(0), /scale must be above 0/],
  [() => priors.studentT(0), /dof must be above 0/],
  [() => toPrior('mass', [0, Infinity]), /^mass: .*priors.halfCauchy/],
  [() => toPrior('mass', [5, 2]), /^mass: lower \(5\)/],
  [() => toPrior('mass', [1, 2, 3]), /^mass must be \[lower, upper\]/],
  [() => toPrior('mass', priors.normal), /^mass must be .* not a function/],
  [() => priorFromJSON('mass', null), /^mass must be like/],
  [() => priorFromJSON('mass', { family: 'constructor', arguments: [] }), /^mass.family must be one of/],
  [() => priorFromJSON('mass', { family: 'normal', arguments: [0, 1, null] }), /^mass: priors.normal: lower/],
  [() => priorFromJSON('mass', { family: 'gamma', arguments: [1, 1, 7] }), /^mass: .*no use for \[7\]/],
])('refusal %#', (make, message) => expect(make).toThrow(message));
