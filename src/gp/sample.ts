import { type Matrix, matrix, row, vector } from '../numerics/matrix.js';
import type { Random } from '../numerics/random.js';
import { factorise, multiplyRows } from '../wasm/linalg.js';
import { withJitter } from './conditioned.js';

/**
 * Draws of N(mean, covariance), as mean + L z. A posterior covariance is often singular, and its rounding error is
 * relative to the `prior` variances, so the jitter is too. Overwrites the diagonal of `covariance`.
 */
export function drawJointly(
  mean: Float64Array,
  covariance: Matrix,
  prior: Float64Array,
  count: number,
  random: Random,
): Float64Array[] {
  const n = mean.length;
  const { data } = covariance;
  const variance = vector(n, (i) => data[i * n + i]);
  const factor = withJitter(0, (jitter) => {
    for (let i = 0; i < n; i++)
      data[i * n + i] = variance[i] + jitter * (prior[i] || Number.MIN_VALUE / Number.EPSILON);
    return factorise(data, n);
  });
  const deviations = multiplyRows(factor, matrix(count, n, random.normals(count * n)));
  return Array.from({ length: count }, (_, j) => row(deviations, j).map((deviation, i) => mean[i] + deviation));
}
