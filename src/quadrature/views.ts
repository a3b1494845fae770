// The default's warped models of an integrand of one sign. Each sits out for a while when it is outclassed.
import { dot, sum } from '../numerics/matrix.js';
import type { Data } from './belief.js';
import type { Chart } from './chart.js';
import { compete, type Entrant, ranking, type Standing } from './contest.js';
import { Integrator } from './integrator.js';
import { competeOnLogs } from './logarithm.js';
import { EXPONENTIAL, type Opinion, opinionOf, SQUARE } from './opinions.js';
import { NO_TREND, type Trend } from './trend.js';

export interface View {
  readonly standings: readonly (Standing | undefined)[];
  readonly opinion?: Opinion;
  /** The count of nodes from which it is fitted again. */
  readonly from: number;
}

/** A model whose variance is this many times the plain model's sits out until the data double. */
const OUTCLASSED = 100;
/** A square root is worth modelling if the mean square of the values is this many times their squared mean. */
const PEAKED = 2;

/** Errors are compared relative to each answer, or a model that has missed the peak would seem the more precise. */
export const comparable = (own: Opinion, plain: Opinion): number => own.variance * (plain.value / own.value) ** 2;

/** While the `plain` model has not resolved the integrand, no view sits out. */
const viewOf =
  (model: (data: Data, standings: View['standings']) => Omit<View, 'from'> | undefined) =>
  (data: Data, plain: Opinion, unresolved: boolean, { standings, from }: View = { standings: [], from: 0 }): View => {
    const n = data.x.rows;
    const fitted = n >= from ? model(data, standings) : undefined;
    const variance = fitted?.opinion ? comparable(fitted.opinion, plain) : 0;
    if (!fitted || !(variance > 0 && variance < Infinity)) return { standings, from };
    return { ...fitted, from: !unresolved && variance > OUTCLASSED * plain.variance ? 2 * n : 0 };
  };

export const logarithmView = (chart: Chart, entrants: readonly Entrant[], trend: Trend) =>
  viewOf((data, earlier) => {
    const fitted = competeOnLogs(entrants, chart.measure, data, earlier);
    if (!fitted) return undefined;
    const { standings, best, sign } = fitted;
    const opinion = opinionOf(best, trend, Integrator.following(chart, best.mean), EXPONENTIAL);
    // Values that were filled in agree with the model by construction, so the fewer the others, the less it is tested.
    const untested = (data.x.rows / data.logs.filter(Number.isFinite).length) ** 2;
    return { standings, opinion: { ...opinion, value: sign * opinion.value, variance: untested * opinion.variance } };
  });

/** It suits a sum of peaks, whose logarithm has creases. */
export const rootView = (chart: Chart, entrants: readonly Entrant[]) =>
  viewOf(({ x, y }, earlier) => {
    const peaked = y.length * dot(y, y) > PEAKED * sum(y) ** 2;
    if (entrants.length === 0 || !peaked || y.some((value) => value <= 0)) return undefined;
    const standings = compete(entrants, chart.measure, { x, y: y.map(Math.sqrt), exponent: 0 }, earlier);
    const [best] = ranking(standings);
    const integrator = Integrator.following(chart, (points) => best.mean(points).map((g) => Math.log(g * g)));
    return { standings, opinion: opinionOf(best, NO_TREND, integrator, SQUARE) };
  });
