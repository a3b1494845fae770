import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withError } from '../../src/numerics/format.js';

test.each([
  [1.23456, 0.05, '1.23'],
  [1.23456, 0.012, '1.235'],
  [1234.56, 40, '1235'],
  [-0.001, 0.5, '0.0'],
  [4.567e-9, 5e-11, '4.57e-9'],
  [3.21e12, 4e11, '3.2e+12'],
  [0, 1e-9, '0'],
  [1.23456, 0, '1.235'],
  [1.23456, Infinity, '1.235'],
  [1.23456, Number.NaN, '1.235'],
  [-Infinity, 1, '-Infinity'],
  [Number.NaN, 1, 'NaN'],
])('%d with an error of %d is %s', (value, error, text) => {
  expect(withError(value, error)).toBe(text);
});

test('the text is short, and reads back to well within the error', () => {
  const property = fc.property(
    fc.double({ min: -10, max: 10, noNaN: true }),
    fc.integer({ min: -200, max: 200 }),
    fc.integer({ min: -120, max: 30 }),
    (digits, power, tenths) => {
      const [value, error] = [digits * 10 ** power, 10 ** (power + tenths / 10)];
      const text = withError(value, error);
      expect(Math.abs(Number(text) - value)).toBeLessThan(error / 2);
      expect(text.length).toBeLessThan(26);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
