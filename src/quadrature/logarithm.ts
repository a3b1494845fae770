// Models of log |f|, for integrands of one sign.
import type { Measure } from '../distributions/measures.js';
import { selectRows, vector } from '../numerics/matrix.js';
import type { Data } from './belief.js';
import { compete, type Entrant, ranking, type Standing } from './contest.js';
import { Hyperposterior } from './fit.js';

/** This far below the largest log value, an integrand adds nothing in double precision. */
const NEGLIGIBLE = -36;
/** The fewest values that show a slope and a curvature. */
const LEAST_VALUES = 3;

/**
 * Zeros have no logarithm. If other values are negligible too, the zeros are taken to be values that underflowed:
 * kernels compete without them, and each then gets the winner's own prediction, or the least value seen if that is
 * lower. Otherwise they mark a cut, and the logarithm is not modelled.
 */
export function competeOnLogs(
  entrants: readonly Entrant[],
  measure: Measure,
  { x, y, logs }: Omit<Data, 'exponent'>,
  earlier: readonly (Standing | undefined)[],
): { standings: (Standing | undefined)[]; best: Standing; sign: number } | undefined {
  const sign = y.some((value) => value < 0) ? -1 : 1;
  const finite = [...logs.keys()].filter((i) => logs[i] > -Infinity);
  const known = vector(finite.length, (i) => logs[finite[i]]);
  const least = Math.min(...known);
  const complete = finite.length === x.rows;
  if (entrants.length === 0 || finite.length < LEAST_VALUES || y.some((value) => sign * value < 0)) return undefined;
  if (!complete && least > NEGLIGIBLE) return undefined;
  const standings = compete(entrants, measure, { x: selectRows(x, finite), y: known, exponent: 0 }, earlier);
  const [best] = ranking(standings);
  if (complete) return { standings, best, sign };
  const filled = best.mean(x).map((guess, i) => (logs[i] > -Infinity ? logs[i] : Math.min(guess, least)));
  const fit = new Hyperposterior(best.fit.family, x, filled).at(best.fit.theta);
  return { standings, best: { ...best, fit, mean: (points) => fit.process.mean(points) }, sign };
}
