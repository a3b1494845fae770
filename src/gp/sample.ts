import { Cholesky } from '../linalg/cholesky.js';
import { type Matrix, matrix, row } from '../numerics/matrix.js';
import type { Random } from '../numerics/random.js';
import { factorise, multiplyTransposed } from '../wasm/linalg.js';
import { withJitter } from './conditioned.js';

/**
 * Draws of N(mean, covariance), as mean + L z. A posterior covariance is often singular, and its rounding error is
 * relative to the `prior` variances, so the jitter is too.
 */
export function drawJointly(
  mean: Float64Array,
  covariance: Matrix,
  prior: Float64Array,
  count: number,
  random: Random,
): Float64Array[] {
  const n = mean.length;
  const factor = withJitter(0, (jitter) => {
    const shifted = covariance.data.slice();
    for (let i = 0; i < n; i++) shifted[i * n + i] += jitter * (prior[i] || Number.MIN_VALUE / Number.EPSILON);
    return new Cholesky(factorise(shifted, n));
  });
  const deviations = multiplyTransposed(matrix(count, n, random.normals(count * n)), matrix(n, n, factor.lower()));
  return Array.from({ length: count }, (_, j) => row(deviations, j).map((deviation, i) => mean[i] + deviation));
}
