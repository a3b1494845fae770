import { type Cholesky, cholesky } from '../linalg/cholesky.js';
import { dot, fromRows, type Matrix, matrix, vector } from '../numerics/matrix.js';
import { LOG_SQRT_TWO_PI } from '../numerics/special.js';
import { multiplyTransposed, solveRows } from '../wasm/linalg.js';

/** N(mean, cov), with cov = L Lᵀ. Points go in and out as the rows of a matrix. */
export class Normal {
  readonly factor: Cholesky;
  private readonly lower: Matrix;

  constructor(
    readonly mean: ArrayLike<number>,
    cov: readonly ArrayLike<number>[],
  ) {
    this.factor = cholesky(fromRows(cov).data, mean.length);
    this.lower = matrix(mean.length, mean.length, this.factor.lower());
  }

  /** mean + L z. */
  colour(z: Matrix): Matrix {
    return this.shift(multiplyTransposed(z, this.lower), 1);
  }

  /** L⁻¹ (x − mean). */
  whiten(x: Matrix): Matrix {
    return solveRows(this.factor.triangle, this.shift(x, -1), 'lower');
  }

  /** cov⁻¹ (x − mean), which is minus the score. */
  pull(x: Matrix): Matrix {
    return solveRows(this.factor.triangle, this.shift(x, -1), 'both');
  }

  logDensity(x: Matrix): Float64Array {
    const level = -0.5 * this.factor.logDeterminant - x.columns * LOG_SQRT_TWO_PI;
    return squaredNorms(this.whiten(x)).map((square) => level - 0.5 * square);
  }

  private shift({ rows, columns, data }: Matrix, sign: number): Matrix {
    const shifted = new Float64Array(data.length);
    for (let i = 0, at = 0; i < rows; i++) {
      for (let k = 0; k < columns; k++, at++) shifted[at] = data[at] + sign * this.mean[k];
    }
    return matrix(rows, columns, shifted);
  }
}

export function squaredNorms({ rows, columns, data }: Matrix): Float64Array {
  const norms = new Float64Array(rows);
  for (let i = 0, at = 0; i < rows; i++) for (let k = 0; k < columns; k++, at++) norms[i] += data[at] * data[at];
  return norms;
}

/** The matrix of `entry(i, j)`. */
export const tabulate = (rows: number, columns: number, entry: (i: number, j: number) => number): Matrix =>
  matrix(
    rows,
    columns,
    vector(rows * columns, (at) => entry(Math.floor(at / columns), at % columns)),
  );

export const norm = (values: ArrayLike<number>): number => Math.sqrt(dot(values, values));

export const identity = (d: number): Matrix => tabulate(d, d, (i, j) => Number(i === j));
