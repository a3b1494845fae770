import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as checks from '../../src/numerics/checks.js';

test.each([
  ['checkFinite', ['1'], TypeError, 'x must be a finite number, not "1"'],
  ['checkFinite', [1n], TypeError, 'not 1n'],
  ['checkFinite', [Promise.resolve(1)], TypeError, 'not a promise'],
  ['checkFinite', [Number.NaN], RangeError, 'not NaN'],
  ['checkPositive', [0], RangeError, 'above 0'],
  ['checkNonNegative', [-1], RangeError, 'at least 0'],
  ['checkInteger', [1.5, 1], RangeError, 'whole number of at least 1'],
  ['checkInteger', [9, 1, 8], RangeError, 'from 1 to 8'],
  ['checkFunction', [{ a: [1] }], TypeError, 'not { a: [1] }'],
  ['checkInterval', [[1, 1]], RangeError, 'write [lower, upper]'],
  ['checkInterval', [[0, Infinity]], RangeError, 'x: upper'],
  ['checkVector', [[1, null]], TypeError, 'x[1]'],
  ['checkVector', [[1], 2], RangeError, 'has 1 numbers but needs 2'],
  ['checkVector', [new DataView(new ArrayBuffer(8))], TypeError, 'a list of numbers'],
  ['checkPoints', [[0, 1]], TypeError, 'write [[0], [1]]'],
  ['checkPoints', [[[0, 1], [2]]], RangeError, 'x[1] has 1'],
  ['checkPoints', [[[0], [Number.NaN]]], RangeError, 'x[1][0]'],
  ['checkChoice', ['c', ['a', 'b']], RangeError, 'one of "a", "b", not "c"'],
  ['checkKeys', [null, []], TypeError, 'must be an object'],
  ['checkKeys', [{ maxEvals: 1 }, ['seed', 'maxEvaluations']], TypeError, 'did you mean "maxEvaluations"?'],
  ['checkKeys', [{ budget: 1 }, ['seed']], TypeError, 'use "seed"'],
])('%s refuses case %#', (name, args, kind, message) => {
  const check = () => ({ ...checks })[name]('x', ...args);
  expect(check).toThrow(kind);
  expect(check).toThrow(message);
});

test('lists and points are copied', () => {
  const list = Float64Array.of(1, 2);
  const copies = [checks.checkVector('x', list), checks.checkPoints('x', [list]).data];
  list.fill(0);
  for (const copy of copies) expect([...copy]).toEqual([1, 2]);
});

test('any value can be shown briefly', () => {
  const brief = (value) => expect(checks.show(value).length).toBeLessThanOrEqual(201);
  const anything = fc.anything({ withBigInt: true, withNullPrototype: true, withTypedArray: true, withMap: true });
  fc.assert(
    fc.property(anything, (value) => void brief(value)),
    { seed: 1 },
  );
  const cycle = {};
  cycle.self = cycle;
  for (const value of [cycle, Symbol('s'), new Float64Array(1e6)]) brief(value);
});
