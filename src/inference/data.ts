// The evaluations as arrays in working coordinates, which is how an iteration reads them.
import { argmax, fromRows, type Matrix, row, vector } from '../numerics/matrix.js';
import { indicesWhere } from '../numerics/statistics.js';
import { type EvaluationRecord, isUsable } from './records.js';
import type { Space } from './space.js';

/** There is an entry for every record. One that is to be ignored has a `logPrior` of −Infinity. */
export interface Data {
  readonly points: Matrix;
  /** −Infinity wherever the likelihood counts as zero, or the record is ignored. */
  readonly values: Float64Array;
  readonly logPrior: Float64Array;
  readonly records: readonly EvaluationRecord[];
  /** How much of σ²/2 a value with undeclared noise is taken to lack: 1, 0, or a half if the user has not said. */
  readonly biasShare: number;
  /** The highest of the values. */
  readonly best: number;
  /** The indices of the finite values, and of the zeros that are not ignored. */
  readonly finite: number[];
  readonly zeros: number[];
  /** The throws that have not yet been seen to recur. */
  readonly unconfirmed: ReadonlySet<number>;
}

/** A value that recurs exactly, this far below the best, is a way of writing "forbidden". */
const FORBIDDEN_DROP = 500;

/** The same data, with all ignored but those that `keeps` marks. */
export function restricted(data: Omit<Data, 'best' | 'finite' | 'zeros'>, keeps: (i: number) => boolean): Data {
  const logPrior = data.logPrior.map((value, i) => (keeps(i) ? value : -Infinity));
  const values = data.values.map((value, i) => (logPrior[i] > -Infinity ? value : -Infinity));
  const finite = indicesWhere(values.length, (i) => values[i] > -Infinity);
  const zeros = indicesWhere(values.length, (i) => values[i] === -Infinity && logPrior[i] > -Infinity);
  return { ...data, logPrior, values, finite, zeros, best: values[argmax(values)] };
}

/** All the records that the prior allows. Declared noise is allowed for only when that is sure to be right. */
export function dataOf(records: readonly EvaluationRecord[], space: Space, biasShare = 0): Data {
  const coordinates = records.map(({ point }) => space.valuesOf(point));
  const points = space.toWorking(fromRows(coordinates, space.dimension));
  const logPrior = space.logPrior(points).map((value, i) => (space.contains(coordinates[i]) ? value : -Infinity));
  const best = Math.max(
    ...records.map((record, i) => (isUsable(record) && logPrior[i] > -Infinity ? record.logLikelihood : -Infinity)),
  );
  const firstAt = new Map<number, string>();
  const markers = new Set<number>();
  for (const [i, { logLikelihood, purpose }] of records.entries()) {
    if (!(logLikelihood < best - FORBIDDEN_DROP)) continue;
    // Points that came from outside may be a grid that shares a symmetry with the function.
    if (!firstAt.has(logLikelihood)) firstAt.set(logLikelihood, String(coordinates[i]));
    else if (purpose && firstAt.get(logLikelihood) !== String(coordinates[i])) markers.add(logLikelihood);
  }
  const values = vector(records.length, (i) => {
    const { logLikelihood, sd = 0 } = records[i];
    return isUsable(records[i]) && !markers.has(logLikelihood)
      ? logLikelihood + (biasShare === 1 ? sd ** 2 / 2 : 0)
      : -Infinity;
  });
  return restricted({ points, values, logPrior, records, biasShare, unconfirmed: new Set() }, () => true);
}

/** The evaluated point of highest posterior density at that temperature. */
export const peakOf = (data: Data, temperature = 1): Float64Array =>
  row(data.points, argmax(densities(data, temperature)));

const densities = ({ values, logPrior, best }: Data, temperature: number): Float64Array =>
  values.map((value, i) => (value > -Infinity ? (value - best) / temperature + logPrior[i] : value));

/** Each evaluation's drop in tempered log posterior below the best, and the finite ones from the best down. */
export function rank(data: Data, temperature: number): { drops: Float64Array; order: number[] } {
  const density = densities(data, temperature);
  const peak = density[argmax(density)];
  const drops = density.map((value) => peak - value);
  return { drops, order: data.finite.toSorted((a, b) => drops[a] - drops[b]) };
}
