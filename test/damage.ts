// For fuzzing the readers of stored JSON.
import fc from 'fast-check';
import { expect } from 'vitest';

const paths = (value) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...paths(inner).map((path) => [key, ...path])])
    : [];

/** Copies of `json` with one part, at any depth, replaced or removed. `words` are replacements that mean something to it. */
export function damaged(json, ...words) {
  const replacement = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.double(),
    fc.constantFrom(undefined, 0, -1, 1, 2 ** 32, 1e308, 5e-324, {}, [], '__proto__', ...words),
  );
  return fc.tuple(fc.constantFrom(...paths(json)), replacement).map(([path, value]) => {
    const copy = structuredClone(json);
    path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)] = value;
    return JSON.parse(JSON.stringify(copy));
  });
}

/** The error is one of ours, and not the engine's. */
export function expectOwn(error) {
  expect(['TypeError', 'RangeError']).toContain(error.name);
  expect(error.message).not.toMatch(
    /Cannot |is not a function|not iterable|Invalid|call stack|out of bounds|allocation/,
  );
}
