// Weighted moments, and the small dense algebra (dimension × dimension) that goes with them.
import { identity, type Matrix, matrix, sum, turnInPlace, vector } from './matrix.js';
import { logSumExp } from './special.js';

export interface Moments {
  readonly mean: Float64Array;
  readonly covariance: Matrix;
}

/** Weights below this share of the total are skipped. */
const NEGLIGIBLE = 1e-9;

/** The mean and covariance of the rows of `points`. Weights need not sum to one. */
export function moments({ rows, columns: d, data }: Matrix, weights?: Float64Array): Moments {
  const total = weights ? sum(weights) : rows;
  const mean = new Float64Array(d);
  for (let i = 0; i < rows; i++) {
    const w = (weights ? weights[i] : 1) / total;
    if (w === 0) continue;
    // Measured from the first point, so that an offset of 1e12 costs no digits.
    for (let k = 0; k < d; k++) mean[k] += w * (data[i * d + k] - data[k]);
  }
  for (let k = 0; k < d; k++) mean[k] += data[k];
  const c = new Float64Array(d * d);
  const deviation = new Float64Array(d);
  for (let i = 0; i < rows; i++) {
    const w = (weights ? weights[i] : 1) / total;
    if (w < NEGLIGIBLE) continue;
    for (let k = 0; k < d; k++) {
      deviation[k] = data[i * d + k] - mean[k];
      const scaled = w * deviation[k];
      for (let l = 0; l <= k; l++) c[k * d + l] += scaled * deviation[l];
    }
  }
  for (let k = 0; k < d; k++) for (let l = 0; l < k; l++) c[l * d + k] = c[k * d + l];
  return { mean, covariance: matrix(d, d, c) };
}

export const standardDeviations = ({ rows, data }: Matrix): Float64Array =>
  vector(rows, (k) => Math.sqrt(data[k * rows + k]));

/** Weights that sum to one, from their logarithms. */
export function normalise(logWeights: Float64Array): Float64Array {
  const total = logSumExp(logWeights);
  const weights = new Float64Array(logWeights.length);
  for (let i = 0; i < weights.length; i++) weights[i] = Math.exp(logWeights[i] - total);
  return weights;
}

/** Kish's effective sample size, (Σ w)²/Σ w². */
export function effectiveSize(weights: Float64Array): number {
  let squares = 0;
  for (let i = 0; i < weights.length; i++) squares += weights[i] * weights[i];
  return sum(weights) ** 2 / squares;
}

/** Systematic resampling: `count` indices, each as often as its weight says. `offset` is uniform on (0, 1). */
export function resample(weights: Float64Array, count: number, offset: number): Int32Array {
  const step = sum(weights) / count;
  const last = weights.findLastIndex((weight) => weight > 0);
  const indices = new Int32Array(count);
  for (let j = 0, i = 0, reached = weights[0]; j < count; j++) {
    while (reached < (j + offset) * step && i < last) reached += weights[++i];
    indices[j] = i;
  }
  return indices;
}

/** Jacobi's method has converged long before this many sweeps. */
const MAX_SWEEPS = 30;
/** The squared size of an off-diagonal entry, relative to its two diagonal ones, at which it counts as zero. */
const CONVERGED = 1e-24;

/** f(A) = V f(Λ) Vᵀ for a symmetric A = V Λ Vᵀ, by Jacobi rotations. */
export function mapEigenvalues({ rows: d, data }: Matrix, f: (eigenvalue: number) => number): Matrix {
  const a = data.slice();
  const [turned, vectors] = [matrix(d, d, a), identity(d)];
  const v = vectors.data;
  for (let sweep = 0, changed = true; changed && sweep < MAX_SWEEPS; sweep++) {
    changed = false;
    for (let p = 0; p < d; p++) {
      for (let q = p + 1; q < d; q++) {
        if (!(a[p * d + q] ** 2 > CONVERGED * Math.abs(a[p * d + p] * a[q * d + q]))) continue;
        const cotangent = (a[q * d + q] - a[p * d + p]) / (2 * a[p * d + q]);
        const tangent = (cotangent < 0 ? -1 : 1) / (Math.abs(cotangent) + Math.sqrt(1 + cotangent ** 2));
        const cos = 1 / Math.sqrt(1 + tangent ** 2);
        turnInPlace(turned, 'columns', p, q, cos, tangent * cos);
        turnInPlace(turned, 'rows', p, q, cos, tangent * cos);
        turnInPlace(vectors, 'columns', p, q, cos, tangent * cos);
        changed = true;
      }
    }
  }
  const values = vector(d, (k) => f(a[k * d + k]));
  const result = matrix(d, d);
  for (let i = 0; i < d; i++) {
    for (let j = 0; j < d; j++)
      for (let k = 0; k < d; k++) result.data[i * d + j] += v[i * d + k] * values[k] * v[j * d + k];
  }
  return result;
}
