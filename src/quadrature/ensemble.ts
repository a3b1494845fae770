// The default model. Kernels compete by evidence, on the integrand and, if it keeps one sign, on its logarithm. The two
// answers are weighed by their leave-one-out variances, and the interval is widened by the checks that follow.
import { argmax, dot, type Matrix, matrix, sum } from '../numerics/matrix.js';
import { type Data, estimateOf, type Model, timesPowerOfTwo, type Updatable } from './belief.js';
import type { Chart } from './chart.js';
import { compete, ranking, type Standing } from './contest.js';
import { entrantsFor } from './entrants.js';
import type { Noise } from './fit.js';
import { Integrator } from './integrator.js';
import { competeOnLogs } from './logarithm.js';
import { type Opinion, opinionOf } from './opinions.js';
import { steer } from './steering.js';
import type { Trend } from './trend.js';

/** Kernels further behind than this, in log evidence, have too little weight to be worth integrating. */
const CONTENDING = 3;
/** A model of the logarithm whose variance is this many times the other's sits out until the data double. */
const OUTCLASSED = 100;
/** With a relative error above this, a positive integrand may have a peak that only its logarithm can find. */
const UNRESOLVED = 0.1;
/** A kernel and d lengthscales, picked to suit n nodes, flatter their residuals: variances grow by this × (d + 1)/n. */
const OPTIMISM = 12;
/** The squared change since the last stage is added, up to this many variances: in a fast run it is no guide. */
const MOST_DRIFT = 4;

/** What one stage hands to the next. */
interface State {
  readonly plain: readonly (Standing | undefined)[];
  readonly log: readonly (Standing | undefined)[];
  /** The count of nodes from which the logarithm is modelled again. */
  readonly logFrom: number;
  readonly value: number;
  readonly exponent: number;
}

const averageOf = (opinions: readonly Opinion[], weights: readonly number[], of: (opinion: Opinion) => number) =>
  dot(weights, opinions.map(of)) / sum(weights);

/** The least change to a rule's weights that makes it give `value` for y, and the same as before for a constant. */
function matched(weights: Float64Array, y: Float64Array, value: number): Float64Array {
  const mean = sum(y) / y.length;
  const centred = y.map((entry) => entry - mean);
  const square = dot(centred, centred);
  const step = square > Number.EPSILON ? (value - dot(weights, y)) / square : 0;
  return weights.map((weight, i) => weight + step * centred[i]);
}

export function ensembleModel(chart: Chart, d: number, trend: Trend, noise: Noise): Model {
  const { measure } = chart;
  const entrants = entrantsFor(measure, d, measure.kind === 'score' ? 2 * d : d, trend.basis, noise);
  const whole = new Integrator(chart);

  function update({ x, y, logs, exponent }: Data, earlier?: State): Updatable {
    const n = x.rows;
    const plain = compete(entrants.plain, measure, { x, y, exponent }, earlier?.plain);
    const ranked = ranking(plain);
    const anchor = ranked.find(({ entrant }) => entrant.view === 'plain') ?? ranked[0];
    const contenders = ranked.filter((standing) => standing.deficit < CONTENDING || standing === anchor);
    const opinions = contenders.map((standing) => opinionOf(standing, trend, whole, false));
    const reference = opinions[contenders.indexOf(anchor)];
    const evidence = contenders.map(({ deficit }) => Math.exp(-deficit));
    const mean = averageOf(opinions, evidence, ({ value }) => value);
    const scatter = averageOf(opinions, evidence, ({ value, variance }) => variance + (value - mean) ** 2);
    const direct = { ...opinions[0], value: mean, variance: scatter };
    const unresolved = direct.variance > (UNRESOLVED * direct.value) ** 2;
    // Other axes can fit the nodes better and yet the integral worse, so the best on plain axes is always heard.
    const rivals = anchor === ranked[0] ? [direct] : [direct, reference];
    const variances = rivals.map(({ variance }) => variance);

    let { log = [], logFrom = 0 } = earlier ?? {};
    let warped: Opinion | undefined;
    const fitted = noise === 0 && n >= logFrom ? competeOnLogs(entrants.log, measure, { x, y, logs }, log) : undefined;
    if (fitted) {
      log = fitted.standings;
      const unsigned = opinionOf(fitted.best, trend, Integrator.following(chart, fitted.best.mean), true);
      // Values that were filled in agree with the model by construction, so the fewer the others, the less it is tested.
      const untested = (n / logs.filter(Number.isFinite).length) ** 2;
      const opinion = { ...unsigned, value: fitted.sign * unsigned.value, variance: untested * unsigned.variance };
      // Errors are compared relative to each answer, or a model that has missed the peak would seem the more precise.
      const variance = opinion.variance * (direct.value / opinion.value) ** 2;
      if (variance > 0 && variance < Infinity) {
        warped = opinion;
        rivals.push(opinion);
        variances.push(variance);
      }
      if (!unresolved && variance > OUTCLASSED * direct.variance) logFrom = 2 * n;
    }

    const precisions = variances.map((variance) => (variance > 0 ? Math.min(...variances) / variance : 1));
    const lead = rivals[argmax(precisions)];
    const squared = precisions.map((precision) => precision ** 2);
    const value = lead.value + averageOf(rivals, squared, (rival) => rival.value - lead.value);
    // Beside a peak, a plain model can be wrong by orders of magnitude, and that says nothing against the other.
    const furthest = lead === warped ? value ** 2 : Infinity;
    const spread = averageOf(rivals, precisions, (rival) => Math.min((rival.value - value) ** 2, furthest));
    const own = lead.variance * (1 + (OPTIMISM * (d + 1)) / n);
    const drift = earlier ? value - timesPowerOfTwo(earlier.value, earlier.exponent - exponent) : Infinity;
    const variance = own + spread / 2 + Math.min(drift ** 2, MOST_DRIFT * own);
    const state = { plain, log, logFrom, value, exponent };
    const searching = unresolved ? warped : undefined;
    const guide = searching ?? (lead.standing.lens.exact ? lead : reference);
    return {
      estimate: estimateOf(value, Math.sqrt(variance), exponent, reference.standing.fit.process.dof),
      description: lead.standing.entrant.name + (lead === warped ? ', on the logarithm' : ''),
      weights: matched(reference.weights, y, value),
      control: { mean: reference.standing.mean, integral: reference.value, rounding: reference.rounding },
      choose: (request): Matrix =>
        !searching && isRough(guide.standing, d) ? matrix(0, x.columns) : steer(chart, x, guide, request),
      update: (data) => update(data, state),
    };
  }
  return { update: (data) => update(data) };
}

/** In several dimensions, a rough model chooses no better nodes than Sobol's sequence does. */
function isRough({ entrant, fit }: Standing, d: number): boolean {
  const { nu } = fit.family.compiled.kernel;
  return d > 1 && entrant.view === 'plain' && (nu === 0.5 || nu === 1.5);
}
