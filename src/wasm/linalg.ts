// Linear algebra on typed arrays. Arguments are trusted: src/linalg checks what users pass.
import { dot, type Matrix, matrix } from '../numerics/matrix.js';
import {
  begin,
  beginTriangle,
  beginWith,
  padded,
  put,
  reserve,
  reserveZeros,
  type Triangle,
  take,
  takeTriangle,
  triangleIndex,
  triangleLength,
  view,
} from './arena.js';
import { type Address, core } from './core.js';

/** The matrix has no Cholesky factor: the square that would go on the diagonal in row `pivot` is not positive. */
export class NotPositiveDefiniteError extends Error {
  override readonly name = 'NotPositiveDefiniteError';

  constructor(readonly pivot: number) {
    super(
      `the matrix is not positive definite at row ${pivot} (from 0); look for NaN or a repeated row, or add to its diagonal`,
    );
  }
}

/** The factor just made in the arena, unless the core reported a failing row. */
export function finishFactor(failedRow: number, size: number, extended?: Triangle): Triangle {
  if (failedRow >= 0) throw new NotPositiveDefiniteError(failedRow);
  return takeTriangle(size, extended);
}

/** Copies a matrix in as panels, its columns zero-padded to `width`. */
export function putPanels({ rows, columns, data }: Matrix, width: number = columns): Address {
  const panels = reserveZeros(padded(rows) * width);
  const source = put(data);
  if (width === columns) {
    core().packRows(panels, source, rows, columns);
    return panels;
  }
  for (let i = 0; i < rows; i += 4) {
    core().packRows(panels + 8 * i * width, source + 8 * i * columns, Math.min(4, rows - i), columns);
  }
  return panels;
}

/** The core only subtracts products, so to add one, an operand goes in negated. */
export function putNegatedPanels(a: Matrix, width: number = a.columns): Address {
  const panels = putPanels(a, width);
  const doubles = view();
  for (let at = panels / 8, end = at + padded(a.rows) * width; at < end; at++) doubles[at] = -doubles[at];
  return panels;
}

/** Copies out panels whose columns are padded to fours. */
export function takePanels(panels: Address, rows: number, columns: number): Matrix {
  const target = reserve(rows * columns);
  core().unpackRows(target, panels, rows, columns, padded(columns));
  return matrix(rows, columns, take(target, rows * columns));
}

/** Factors the row-major n × n matrix `a`, of which only the lower triangle is read. */
export function factorise(a: Float64Array, n: number): Triangle {
  const triangle = beginTriangle(n);
  core().packLower(triangle, put(a), n);
  return finishFactor(core().cholesky(triangle, 0, n), n);
}

/** Which of L⁻¹ b, L⁻ᵀ b and (L Lᵀ)⁻¹ b to take. */
export type Side = 'lower' | 'upper' | 'both';

export function solveVector(factor: Triangle, b: ArrayLike<number>, side: Side): Float64Array {
  const triangle = beginWith(factor);
  const x = put(b, padded(factor.size));
  if (side !== 'upper') core().solveLower(triangle, factor.size, x);
  if (side !== 'lower') core().solveUpper(triangle, factor.size, x);
  return take(x, factor.size);
}

/** Solves for each row of `b`. */
export function solveRows(factor: Triangle, b: Matrix, side: Side): Matrix {
  const triangle = beginWith(factor);
  const x = putPanels(b, padded(factor.size));
  if (side !== 'upper') core().solveLowerPanels(triangle, factor.size, x, b.rows);
  if (side !== 'lower') core().solveUpperPanels(triangle, factor.size, x, b.rows);
  return takePanels(x, b.rows, factor.size);
}

/** The address of −(L Lᵀ)⁻¹, as a triangle. Begins an operation. */
export function beginWithNegatedInverse(factor: Triangle): Address {
  const triangle = beginWith(factor);
  const negated = reserve(triangleLength(factor.size));
  core().inverse(negated, triangle, factor.size, reserve(triangleLength(factor.size)));
  return negated;
}

/** (L Lᵀ)⁻¹. */
export function invert(factor: Triangle): Matrix {
  const n = factor.size;
  const negated = beginWithNegatedInverse(factor) / 8;
  const doubles = view();
  const result = matrix(n, n);
  for (let i = 0; i < n; i++) {
    const start = negated + triangleIndex(i, 0);
    for (let k = 0; k <= i; k++) result.data[i * n + k] = result.data[k * n + i] = -doubles[start + 4 * k];
  }
  return result;
}

/** The diagonal of (L Lᵀ)⁻¹. */
export function inverseDiagonal(factor: Triangle): Float64Array {
  const negated = beginWithNegatedInverse(factor) / 8;
  const doubles = view();
  return new Float64Array(factor.size).map((_, i) => -doubles[negated + triangleIndex(i, i)]);
}

/** Adds a row and column [kᵀ κ] to the matrix: L c = k, δ² = κ − cᵀc, and the new row of L is [cᵀ δ]. */
export function appendRow(factor: Triangle, row: Float64Array): Triangle {
  const n = factor.size;
  const solved = solveVector(factor, row.subarray(0, n), 'lower');
  const pivot = row[n] - dot(solved, solved);
  if (!(pivot > 0 && pivot < Infinity)) throw new NotPositiveDefiniteError(n);
  const start = beginTriangle(n + 1, factor) / 8;
  const doubles = view();
  doubles.fill(0, start + triangleLength(n), start + triangleLength(n + 1));
  core().padTriangle(8 * start, n + 1);
  for (let k = 0; k <= n; k++) doubles[start + triangleIndex(n, k)] = k < n ? solved[k] : Math.sqrt(pivot);
  return takeTriangle(n + 1, factor);
}

/** The factor of L Lᵀ + sign · v vᵀ. */
export function addOuterProduct(factor: Triangle, v: Float64Array, sign: 1 | -1): Triangle {
  const n = factor.size;
  const triangle = beginTriangle(n, factor);
  return finishFactor(core().updateFactor(triangle, n, put(v, padded(n)), sign, reserve(4 * padded(n))), n);
}

/** L z, for each row z. */
export function multiplyRows(factor: Triangle, z: Matrix): Matrix {
  const triangle = beginWith(factor);
  const width = padded(factor.size);
  const product = reserveZeros(padded(z.rows) * width);
  core().subtractLowerProducts(product, putNegatedPanels(z, width), triangle, z.rows, factor.size);
  return takePanels(product, z.rows, factor.size);
}

/** A Bᵀ. */
export function multiplyTransposed(a: Matrix, b: Matrix): Matrix {
  begin();
  const product = reserveZeros(padded(a.rows) * padded(b.rows));
  core().subtractProducts(product, putPanels(a), putNegatedPanels(b), a.rows, b.rows, a.columns);
  return takePanels(product, a.rows, b.rows);
}
