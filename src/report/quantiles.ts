// Quantiles of many draws, by selection, which is several times quicker than sorting them.
import { quickselect } from 'd3-array';

/** Several times quicker than `includes`. */
function hasNaN(values: Float64Array): boolean {
  for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) return true;
  return false;
}

/** The entries of `values` at which neither `a` nor `b` is NaN. */
export function whereDefined(values: Float64Array, a = values, b = a): Float64Array {
  if (!hasNaN(a) && !hasNaN(b)) return values;
  return values.filter((_, i) => !Number.isNaN(a[i]) && !Number.isNaN(b[i]));
}

/** NaN is passed over. */
export function quantiles(values: Float64Array, probabilities: readonly number[]): number[] {
  const own = whereDefined(values).slice();
  return probabilities.map((p) => {
    const rank = Math.floor(p * own.length);
    return quickselect(own, rank)[rank];
  });
}
