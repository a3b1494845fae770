// A fitted Gaussian process is often too sure of itself. Its recent errors show by how much, as a factor on its variance.
import { sum } from '../../numerics/matrix.js';
import type { Data } from '../data.js';
import { bulkDepth, DEPTH, ERROR } from '../tuning.js';

/** Errors are averaged over the last d, this many or this share of them. */
const FEWEST_ERRORS = 4;
const RECENT_SHARE = 0.1;
/** An error this small matters to nothing, however sure the prediction was. */
const LEAST_SD = 0.005;

/** The mean squared standardised error of recent predictions in or near the bulk, or 1 if that is less. */
export function recentErrorFactor({ records, values, points, best, finite }: Data): number {
  const depth = bulkDepth(points.columns);
  const floor = best - DEPTH.near * depth;
  const squares = finite.flatMap((i) => {
    const { predicted } = records[i];
    if (!predicted || Math.max(values[i], predicted.mean) < floor) return [];
    // How far a value falls beyond a depth below the floor no longer matters.
    const error = Math.max(values[i], floor - depth) - predicted.mean;
    return Math.min(ERROR.worstMiss ** 2, error ** 2 / (predicted.sd ** 2 / predicted.inflation + LEAST_SD ** 2) || 0);
  });
  const recent = squares.slice(-Math.ceil(Math.max(FEWEST_ERRORS, points.columns, RECENT_SHARE * squares.length)));
  return Math.max(1, sum(recent) / recent.length || 1);
}
