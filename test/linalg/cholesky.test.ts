import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cholesky, MAX_ROWS, NotPositiveDefiniteError } from '../../src/linalg/index.js';
import { fromRows } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { multiplyTransposed } from '../../src/wasm/linalg.js';
import { build, distance, naiveCholesky, times, transposed } from './naive.js';

const between = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
/** Tiles have 4 rows. Sizes that take several sweeps are in sweeps.test.ts. */
const SIZES = [...between(1, 13), ...between(27, 37), ...between(63, 69), 96, 97, 131];
const flat = (rows) => Float64Array.from(rows.flat());
const normals = (random, rows, columns) => build(rows, columns, () => random.normal());
const factorOf = (a, n = a.length) => cholesky(flat(build(n, n, (i, j) => a[i][j])), n);

/** Dense, with entries of either sign and eigenvalues from 1 to a few. */
function positiveDefinite(random, n) {
  const b = normals(random, n, 8);
  return times(b, transposed(b)).map((row, i) => row.map((entry, j) => entry / (n + 8) + Number(i === j)));
}

function pivotOf(action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(NotPositiveDefiniteError);
    return error.pivot;
  }
}

describe.each(SIZES)('%i rows', (n) => {
  const tolerance = 16 * (n + 4) * Number.EPSILON;
  const forSome = (check, extra = fc.constant(0)) =>
    fc.assert(
      fc.property(fc.nat(), extra, (seed, value) => {
        const random = new Random(seed);
        check(positiveDefinite(random, n), random, value);
      }),
      { seed: n, numRuns: n < 20 ? 6 : 2 },
    );

  it('factors as the textbook does, reading only the lower triangle', () =>
    forSome((a) => {
      const expected = naiveCholesky(a);
      const factor = factorOf(build(n, n, (i, j) => (j > i ? Number.NaN : a[i][j])));
      expect(distance(factor.lower(), expected)).toBeLessThan(tolerance);
      expect(factor.logDeterminant).toBeCloseTo(
        2 * expected.reduce((total, row, i) => total + Math.log(row[i]), 0),
        11,
      );
    }));

  it('solves for one and many columns, and inverts', () =>
    forSome(
      (a, random, many) => {
        const [factor, lower] = [factorOf(a), naiveCholesky(a)];
        for (const columns of [1, many]) {
          const x = normals(random, n, columns);
          const products = { solve: a, solveLower: lower, solveUpper: transposed(lower) };
          for (const [method, left] of Object.entries(products)) {
            expect(distance(factor[method](flat(times(left, x)), columns), x)).toBeLessThan(tolerance);
          }
        }
        const inverse = factor.inverse();
        const product = times(
          a,
          build(n, n, (i, j) => inverse[i * n + j]),
        );
        expect(
          distance(
            product,
            build(n, n, (i, j) => Number(i === j)),
          ),
        ).toBeLessThan(tolerance);
      },
      fc.constantFrom(2, 3, 4, 5, 31, 32, 33, 65),
    ));

  it('appends, updates and downdates to what refactoring gives', () =>
    forSome((a, random) => {
      const expected = naiveCholesky(a);
      const appended = factorOf(a, n - 1).append(a[n - 1]);
      expect(distance(appended.lower(), expected)).toBeLessThan(tolerance);
      const v = random.normals(n);
      const larger = build(n, n, (i, j) => a[i][j] + v[i] * v[j]);
      const updated = appended.update(v);
      expect(distance(updated.lower(), naiveCholesky(larger))).toBeLessThan(tolerance);
      expect(distance(factorOf(larger).downdate(v).lower(), expected)).toBeLessThan(10 * tolerance);
      expect(distance(updated.inverse(), factorOf(larger).inverse())).toBeLessThan(tolerance);
    }));

  it('names the row at which a matrix stops being positive definite', () =>
    forSome(
      (a, _, row) => {
        const factor = factorOf(a);
        const spike = a.map((_, i) => (i === row ? 2 * Math.sqrt(a[row][row]) : 0));
        expect(pivotOf(() => factor.downdate(spike))).toBe(row);
        expect(pivotOf(() => factor.append([...a[row], a[row][row] / 2]))).toBe(n);
        expect(
          distance(
            factor.solve(a[0]),
            a.map((_, i) => Number(i === 0)),
          ),
        ).toBeLessThan(tolerance);
        for (const bad of [-1, 0, Number.NaN, Infinity]) {
          a[row][row] = bad;
          expect(pivotOf(() => factorOf(a))).toBe(row);
        }
      },
      fc.nat(n - 1),
    ));

  it('multiplies', () => {
    const random = new Random(n);
    const [a, b] = [normals(random, n, 7), normals(random, 6, 7)];
    expect(distance(multiplyTransposed(fromRows(a), fromRows(b)).data, times(a, transposed(b)))).toBeLessThan(
      tolerance,
    );
  });
});

it('keeps every factor of a branching history intact, though they share storage', () => {
  const steps = fc.array(fc.tuple(fc.nat(3), fc.nat(9)), { minLength: 40, maxLength: 60 });
  const property = fc.property(steps, fc.nat(), (choices, seed) => {
    const random = new Random(seed);
    const history = [{ factor: cholesky([], 0), lower: [] }];
    for (const [back, action] of choices) {
      const { factor, lower } = history[Math.max(0, history.length - 1 - (action < 6 ? 0 : back))];
      const n = lower.length;
      const grown = build(n + 1, n + 1, (i, j) => (i < n ? (lower[i][j] ?? 0) : j < n ? random.normal() / 4 : 2));
      if (action === 9) cholesky([1], 1);
      history.push({ factor: factor.append(times(grown, transposed(grown))[n]), lower: grown });
    }
    for (const { factor, lower } of history) {
      const x = normals(random, lower.length, 2);
      expect(distance(factor.lower(), lower)).toBeLessThan(1e-12);
      expect(distance(factor.solve(flat(times(lower, times(transposed(lower), x))), 2), x)).toBeLessThan(1e-11);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

it('has a small residual on an ill-conditioned matrix, at any scale', () => {
  for (const scale of [1e-200, 1, 1e200]) {
    const a = build(70, 70, (i, j) => scale * (Math.exp(-(((i - j) / 20) ** 2)) + (i === j ? 1e-13 : 0)));
    const entries = factorOf(a).lower();
    const lower = build(70, 70, (i, j) => entries[i * 70 + j]);
    expect(distance(times(lower, transposed(lower)), a) / scale).toBeLessThan(70 * Number.EPSILON);
  }
});

it('changes no argument, and no result changes when memory grows or another result is overwritten', () => {
  const [a, b] = [Float64Array.of(4, 2, 2, 10), Float64Array.of(6, 12)];
  const factor = cholesky(a, 2);
  const results = [factor.solve(b), factor.lower(), factor.inverse(), factor.solve(a, 2)];
  factor.update(b);
  cholesky(flat(build(600, 600, (i, j) => Number(i === j))), 600);
  expect([...a, ...b]).toEqual([4, 2, 2, 10, 6, 12]);
  const expected = [
    [1, 1],
    [2, 0, 1, 3],
    [10 / 36, -2 / 36, -2 / 36, 4 / 36],
    [1, 0, 0, 1],
  ];
  expect(distance(results, expected)).toBeLessThan(1e-15);
  for (const result of [a, ...results]) result.fill(Number.NaN);
  expect([...factor.solve(b)]).toEqual([1, 1]);
});

it('takes an empty matrix', () => {
  const empty = cholesky([], 0);
  expect([empty.size, empty.logDeterminant, empty.solve([]).length, empty.inverse().length]).toEqual([0, 0, 0, 0]);
});

it.each([
  [() => cholesky(new Float64Array(0), MAX_ROWS + 1), /limit of 8192/],
  [() => cholesky([1, 2, 3], 2), /3 entries.*2 × 2/],
  [() => cholesky([[4]], 1), /a\[0\] must be a finite number/],
  [() => cholesky([4]), /n must be a finite number/],
  [() => cholesky('4', 1), /must be a Float64Array/],
  [() => cholesky([4], 1).solve([1, 2]), /b has 2 numbers but needs 1/],
  [() => cholesky([4], 1).solve([1], 0), /columns must be a whole number/],
  [() => cholesky([4], 1).update([Number.NaN]), /v\[0\]/],
  [() => cholesky([4], 1).append([1]), /row has 1 numbers but needs 2/],
])('refuses with $1', (action, message) => expect(action).toThrow(message));
