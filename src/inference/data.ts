// The evaluations as arrays in working coordinates, which is how a round reads them.
import { argmax, fromRows, type Matrix, vector } from '../numerics/matrix.js';
import { type EvaluationRecord, isUsable } from './records.js';
import type { Space } from './space.js';

export interface Data {
  readonly points: Matrix;
  /** −Infinity wherever the likelihood counts as zero, or the prior is. */
  readonly values: Float64Array;
  readonly variances: Float64Array;
  readonly logPrior: Float64Array;
  readonly records: readonly EvaluationRecord[];
}

/** A value that recurs exactly, this far below the best, is a way of writing "forbidden". */
const FORBIDDEN_DROP = 500;

export function dataOf(records: readonly EvaluationRecord[], space: Space): Data {
  const points = space.toWorking(
    fromRows(
      records.map(({ point }) => space.valuesOf(point)),
      space.dimension,
    ),
  );
  const logPrior = space.logPrior(points);
  const repeats = new Map<number, number>();
  let best = -Infinity;
  for (const [i, { logLikelihood }] of records.entries()) {
    repeats.set(logLikelihood, 1 + (repeats.get(logLikelihood) ?? 0));
    if (logLikelihood > best && logPrior[i] > -Infinity) best = logLikelihood;
  }
  const values = vector(records.length, (i) => {
    const { logLikelihood } = records[i];
    const isMarker = repeats.get(logLikelihood) !== 1 && logLikelihood < best - FORBIDDEN_DROP;
    return isUsable(records[i]) && !isMarker && logPrior[i] > -Infinity ? logLikelihood : -Infinity;
  });
  return { points, values, variances: vector(records.length, (i) => (records[i].sd ?? 0) ** 2), logPrior, records };
}

/** Each evaluation's drop in tempered log posterior below the best, and the finite ones from the best down. */
export function rank({ values, logPrior }: Data, temperature: number): { drops: Float64Array; order: number[] } {
  const top = values[argmax(values)];
  const density = vector(values.length, (i) => (values[i] - top) / temperature + logPrior[i]);
  const peak = density[argmax(density)];
  const drops = density.map((value) => peak - value);
  return {
    drops,
    order: Array.from(drops.keys())
      .filter((i) => drops[i] < Infinity)
      .sort((a, b) => drops[a] - drops[b]),
  };
}
