import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromRows } from '../../src/numerics/matrix.js';
import {
  listOf,
  matrixOf,
  objectOf,
  optional,
  readNumber,
  readText,
  recordOf,
  toPlain,
} from '../../src/numerics/stored.js';

const throughText = (value) => JSON.parse(JSON.stringify(toPlain(value)));
const read = objectOf({
  label: readText,
  values: listOf(readNumber),
  points: optional(matrixOf(2)),
  named: recordOf(readNumber),
});
const good = { label: 'a', values: [], named: {} };

test('every number survives JSON, infinite or not', () => {
  const numbers = fc.oneof(fc.double(), fc.constantFrom(Number.NaN, Infinity, -Infinity)).map((x) => x + 0);
  const property = fc.property(
    fc.string(),
    fc.array(numbers),
    fc.dictionary(fc.string(), numbers),
    (label, values, named) => {
      const points = fromRows([
        [1, 2],
        [3, 4],
      ]);
      expect(read('it', throughText({ label, values: Float64Array.from(values), points, named }))).toEqual({
        label,
        values,
        points,
        named,
      });
    },
  );
  fc.assert(property, { seed: 1 });
});

test('absent and unknown fields are left out', () => {
  expect(toPlain({ a: undefined, b: [null, true] })).toStrictEqual({ b: [null, true] });
  expect(read('it', { ...good, later: 1 })).toStrictEqual(good);
});

test('keys that objects inherit are ordinary keys', () => {
  const named = recordOf(readNumber)('it', throughText(JSON.parse('{ "__proto__": 1, "data": 2 }')));
  expect(Object.entries(named)).toEqual([
    ['__proto__', 1],
    ['data', 2],
  ]);
  expect(objectOf({ valueOf: optional(readNumber) })('it', {})).toEqual({});
});

test.each([
  [[], 'it must be an object'],
  [{ ...good, label: 1 }, 'it.label must be text'],
  [{ ...good, values: {} }, 'it.values must be a list'],
  [{ ...good, values: [1, null] }, 'it.values[1] must be a finite number'],
  [{ ...good, named: { a: '1' } }, 'it.named.a must be a finite number'],
  [{ ...good, points: [[1, 2], [3]] }, 'it.points[1] has 1 numbers'],
])('%j is refused by its path', (value, message) => {
  expect(() => read('it', value)).toThrow(message);
});
