// Large matrices are worked through in sweeps of as many rows as fit in the cache: 128 rows of 509 columns, say.
import { expect, it } from 'vitest';
import { cholesky } from '../../src/linalg/index.js';
import { dot, matrix, row, transpose, vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { multiplyRows, multiplyTransposed } from '../../src/wasm/linalg.js';
import { distance } from './naive.js';

const apply = (a, x) => vector(a.rows, (i) => dot(row(a, i), x));

// A product with a random vector checks every entry of a matrix, in O(n²).
it.each([255, 256, 257, 261, 509, 513])('factors, inverts, solves and multiplies across sweeps at %i rows', (n) => {
  const random = new Random(n);
  const [t, x] = [random.normals(n), random.normals(n)];
  const entry = (at) => Math.exp(-Math.abs(t[Math.floor(at / n)] - t[at % n])) + Number(at % (n + 1) === 0);
  const [a, b] = [matrix(n, n, vector(n * n, entry)), matrix(n, n, random.normals(n * n))];
  const factor = cholesky(a.data, n);
  const lower = matrix(n, n, factor.lower());
  expect(distance(apply(lower, apply(transpose(lower), x)), apply(a, x))).toBeLessThan(1e-10);
  expect(distance(apply(matrix(n, n, factor.inverse()), apply(a, x)), x)).toBeLessThan(1e-10);
  expect(distance(apply(a, apply(matrix(n, n, factor.solve(b.data, n)), x)), apply(b, x))).toBeLessThan(1e-10);
  expect(distance(apply(multiplyTransposed(a, b), x), apply(a, apply(transpose(b), x)))).toBeLessThan(1e-10);
  expect(distance(apply(multiplyRows(factor.triangle, b), x), apply(b, apply(transpose(lower), x)))).toBeLessThan(
    1e-10,
  );
});
