// Log densities in plain JavaScript, which share no linear algebra with the library that they measure.
import { dot } from '../../src/numerics/matrix.js';
import { covariance } from './generators.js';
import type { LogDensity } from './problem.js';

const { exp, log, sqrt, PI } = Math;

/** The joint log density of n normal residuals. */
export const logResiduals = (sumOfSquares: number, n: number, sd: number): number =>
  (-0.5 * sumOfSquares) / sd ** 2 - n * log(sd * sqrt(2 * PI));

export const logNormal = (x: number, mean: number, sd: number): number => logResiduals((x - mean) ** 2, 1, sd);

export const logLogNormal = (x: number, median: number, sd: number): number =>
  logNormal(log(x), log(median), sd) - log(x);

export const logHalfCauchy = (x: number, scale: number): number => -log(0.5 * PI * scale * (1 + (x / scale) ** 2));

export function logSumExp(terms: number[]): number {
  const top = terms.reduce((a, b) => Math.max(a, b));
  return top + log(terms.reduce((sum, term) => sum + exp(term - top), 0));
}

/** The lower Cholesky factor. */
export function cholesky(a: number[][]): number[][] {
  const l = a.map((row) => row.map(() => 0));
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j <= i; j++) {
      const rest = a[i][j] - dot(l[i], l[j]);
      l[i][j] = i === j ? sqrt(rest) : rest / l[j][j];
    }
  }
  return l;
}

export const halfLogDeterminant = (cov: number[][]): number =>
  cholesky(cov).reduce((sum, row, i) => sum + log(row[i]), 0);

/** The squared Mahalanobis distance from `mean`. */
export function mahalanobis(mean: number[], cov: number[][]): (x: ArrayLike<number>) => number {
  const l = cholesky(cov);
  const z = new Float64Array(mean.length);
  return (x) => {
    for (let i = 0; i < z.length; i++) {
      let rest = x[i] - mean[i];
      for (let j = 0; j < i; j++) rest -= l[i][j] * z[j];
      z[i] = rest / l[i][i];
    }
    return dot(z, z);
  };
}

/** The log density, up to a constant, of a mixture of differently oriented Gaussians. */
export function logMixture(seed: number, modes: { weight: number; mean: number[]; sd: number[] }[]): LogDensity {
  const parts = modes.map(({ weight, mean, sd }, k) => {
    const cov = covariance(seed + k, sd, 5);
    return { peak: log(weight) - halfLogDeterminant(cov), r2: mahalanobis(mean, cov) };
  });
  return (x) => logSumExp(parts.map(({ peak, r2 }) => peak - 0.5 * r2(x)));
}
