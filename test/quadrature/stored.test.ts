import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Integral, measures, priors } from '../../src/index.js';
import { damaged, expectOwn } from '../damage.js';
import { run, square } from './helpers.js';

const plain = (z) => JSON.parse(JSON.stringify(z));
const OVER = [square, measures.sphere(1), measures.independent([priors.beta(2, 3), priors.normal(0, 1)])];
const integralOf = (over, maxEvaluations, scale) =>
  run({ over, maxEvaluations, method: 'monte-carlo' }, ([a, b]) => (a > 0.7 ? Number.NaN : [scale * Math.sin(b), 0]));

test('an integral of any size survives JSON', () => {
  const property = fc.property(
    fc.constantFrom(...OVER),
    fc.integer({ min: 1, max: 12 }),
    fc.integer({ min: -300, max: 300 }),
    (over, count, power) => {
      const z = integralOf(over, count, 10 ** power);
      const loaded = Integral.fromJSON(plain(z));
      expect([loaded.value, loaded.sd, loaded.interval(), plain(loaded)]).toEqual([
        z.value,
        z.sd,
        z.interval(),
        plain(z),
      ]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each(OVER)('a damaged integral over $kind is refused in our own words, or read as it stands', (over) => {
  const outcomes = { read: 0, refused: 0 };
  const property = fc.property(
    damaged(plain(integralOf(over, 6, 1)), 'NaN', 'Infinity', 'gaussian', 'gamma'),
    (stored) => {
      let z: Integral;
      try {
        z = Integral.fromJSON(stored);
      } catch (error) {
        expectOwn(error);
        outcomes.refused++;
        return;
      }
      const { nodes, values, evaluations, seed } = stored;
      expect(plain(z)).toMatchObject({ nodes, values, evaluations, seed });
      expect(String(z)).not.toMatch(/undefined/);
      outcomes.read++;
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
});
