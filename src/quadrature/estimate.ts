// An estimate of an integral, with its error.
import { dot } from '../numerics/matrix.js';
import { studentQuantile } from '../numerics/special.js';
import { average } from '../numerics/statistics.js';

/** An integral is (value + scale · t_dof) · 2^exponent. The exponent keeps likelihoods from underflowing. */
export interface Estimate {
  readonly value: number;
  readonly sd: number;
  /** The same as `sd`, but for a posterior that is a Student t, whose standard deviation is larger than its scale. */
  readonly scale: number;
  readonly dof: number;
  readonly exponent: number;
}

/** x · 2^exponent, in two steps, since 2^exponent alone can overflow where the product does not. */
export const timesPowerOfTwo = (x: number, exponent: number): number =>
  x === 0 || x === Infinity ? x : x * 2 ** Math.floor(exponent / 2) * 2 ** Math.ceil(exponent / 2);

/** An estimate whose error is `sd` times a Student t, or a normal. */
export const estimateOf = (value: number, sd: number, exponent: number, dof = Infinity): Estimate => ({
  value,
  sd,
  scale: sd,
  dof,
  exponent,
});

export const unknown = (value = Number.NaN, exponent = 0): Estimate => estimateOf(value, Infinity, exponent);

/** The same estimate with an independent error added. */
export const widened = (estimate: Estimate, sd: number): Estimate => ({
  ...estimate,
  sd: Math.hypot(estimate.sd, sd),
  scale: Math.hypot(estimate.scale, sd),
});

export const multiplied = (estimate: Estimate, factor: number): Estimate => ({
  ...estimate,
  value: estimate.value * factor,
  sd: estimate.sd * factor,
  scale: estimate.scale * factor,
});

/** Half the width of the central interval, before the exponent. */
export const halfWidth = ({ scale, dof }: Estimate, level = 0.95): number =>
  scale === Infinity ? scale : -scale * studentQuantile((1 - level) / 2, Math.min(dof, Number.MAX_SAFE_INTEGER));

/** The mean of independent, unbiased estimates, with its standard error. */
export function meanOf(values: Float64Array, exponent: number): Estimate {
  const n = values.length;
  const mean = average(values);
  if (n < 2) return unknown(mean, exponent);
  const gaps = values.map((value) => value - mean);
  const sd = Math.sqrt(dot(gaps, gaps) / (n * (n - 1)));
  return estimateOf(mean, Math.max(sd, Number.EPSILON * Math.abs(mean)), exponent, n - 1);
}
