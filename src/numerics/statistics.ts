// Summaries of a list of numbers.
import { type Matrix, selectColumns, sum } from './matrix.js';

export const column = (a: Matrix, k: number): Float64Array => selectColumns(a, [k]).data;

/** Exact when the values are all equal. */
export function average(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i] - values[0];
  return values[0] + total / values.length;
}

/** The root mean square distance from `centre`. If there is none, the size of the centre, or else 1. */
export function spread(values: Float64Array, centre: number = average(values)): number {
  const furthest = values.reduce((most, value) => Math.max(most, Math.abs(value - centre)), 0);
  if (furthest === 0) return Math.abs(centre) || 1;
  return furthest * Math.sqrt(sum(values.map((value) => ((value - centre) / furthest) ** 2)) / values.length);
}

/** The least value that more than the given share of them do not exceed. */
export const quantile = (values: Float64Array, share: number): number =>
  values.toSorted()[Math.min(values.length - 1, Math.floor(share * values.length))];

/** The indices of the values, from the highest value down. */
export const descending = (values: ArrayLike<number>): number[] =>
  Array.from({ length: values.length }, (_, i) => i).sort((a, b) => values[b] - values[a] || 0);

/** The indices at which `holds` is true. */
export function indicesWhere(length: number, holds: (i: number) => boolean): number[] {
  const indices: number[] = [];
  for (let i = 0; i < length; i++) if (holds(i)) indices.push(i);
  return indices;
}
