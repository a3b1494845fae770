// The default model. Kernels compete by evidence, on the integrand and, if it keeps one sign, on its logarithm and
// square root. The answers are weighed by their leave-one-out variances, and the interval is widened by the checks that follow.
import { argmax, dot, type Matrix, matrix, sum } from '../numerics/matrix.js';
import { type Data, estimateOf, type Model, timesPowerOfTwo, type Updatable } from './belief.js';
import type { Chart } from './chart.js';
import { compete, ranking, type Standing } from './contest.js';
import { entrantsFor } from './entrants.js';
import type { Noise } from './fit.js';
import { Integrator } from './integrator.js';
import { type Opinion, opinionOf } from './opinions.js';
import { steer } from './steering.js';
import type { Trend } from './trend.js';
import { comparable, logarithmView, rootView, type View } from './views.js';

/** Kernels further behind than this, in log evidence, have too little weight to be worth integrating. */
const CONTENDING = 3;
/** With a relative error above this, a positive integrand may have a peak that only its logarithm can find. */
const UNRESOLVED = 0.1;
/** With a relative error below this from the logarithm, the square root has little to add. */
const SETTLED = 0.01;
/** The share of the warps' and axes' squared disagreement that counts, the rest being the worse one's own error. */
const DISSENT = 1 / 4;
/** Residuals flatter a model and nodes that were picked to suit each other, the more so with few nodes a parameter. */
const OPTIMISM = { always: 1.25, perParameter: 12, turned: 2 };
/** The squared change since the last stage is added, up to this many variances: in a fast run it is no guide. */
const MOST_DRIFT = 3;

/** What one stage hands to the next. */
interface State {
  readonly plain: readonly (Standing | undefined)[];
  readonly log?: View;
  readonly root?: View;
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
  const [onLogarithm, onRoot] = [logarithmView(chart, entrants.log, trend), rootView(chart, entrants.root)];
  const whole = new Integrator(chart);

  function update({ x, y, logs, exponent }: Data, earlier?: State): Updatable {
    const n = x.rows;
    const plain = compete(entrants.plain, measure, { x, y, exponent }, earlier?.plain);
    const ranked = ranking(plain);
    const anchor = ranked.find(({ entrant }) => entrant.view === 'plain') ?? ranked[0];
    const contenders = ranked.filter((standing) => standing.deficit < CONTENDING || standing === anchor);
    const opinions = contenders.map((standing) => opinionOf(standing, trend, whole));
    const reference = opinions[contenders.indexOf(anchor)];
    const evidence = contenders.map(({ deficit }) => Math.exp(-deficit));
    const mean = averageOf(opinions, evidence, ({ value }) => value);
    const scatter = averageOf(opinions, evidence, ({ value, variance }) => variance + (value - mean) ** 2);
    const direct = { ...opinions[0], value: mean, variance: scatter };
    const unresolved = direct.variance > (UNRESOLVED * direct.value) ** 2;
    // Other axes can fit the nodes better and yet the integral worse, so the best on plain axes is always heard.
    const data = { x, y, logs, exponent };
    const log = noise === 0 ? onLogarithm(data, direct, unresolved, earlier?.log) : undefined;
    const settled = log?.opinion && log.opinion.variance < (SETTLED * log.opinion.value) ** 2;
    const root = log && !settled ? onRoot(data, direct, unresolved, earlier?.root) : undefined;
    const warped = [log, root].flatMap((view) => view?.opinion ?? []);
    const rivals = [...(anchor === ranked[0] ? [direct] : [direct, reference]), ...warped];
    const variances = rivals.map((rival) => (rival.warp ? comparable(rival, direct) : rival.variance));
    const precisions = variances.map((variance) => (variance > 0 ? Math.min(...variances) / variance : 1));
    const lead = rivals[argmax(precisions)];
    const squared = precisions.map((precision) => precision ** 2);
    const value = lead.value + averageOf(rivals, squared, (rival) => rival.value - lead.value);
    // Beside a peak, a plain model can be wrong by orders of magnitude, and that says nothing against the other.
    const furthest = lead.warp ? value ** 2 : Infinity;
    const spread = averageOf(rivals, precisions, (rival) => Math.min((rival.value - value) ** 2, furthest));
    // Axes can be turned until a kink or jump passes neatly between the nodes, which flatters the model most of all.
    const threaded = lead.standing.entrant.view === 'turned' && isRough(lead.standing);
    const parameters = (d + 1) * (threaded ? OPTIMISM.turned : 1);
    const own = lead.variance * (OPTIMISM.always + (OPTIMISM.perParameter * parameters) / n);
    const drift = earlier ? value - timesPowerOfTwo(earlier.value, earlier.exponent - exponent) : Infinity;
    const variance = own + DISSENT * spread + Math.min(drift ** 2, MOST_DRIFT * own);
    const state = { plain, log, root, value, exponent };
    const searching = unresolved ? (lead.warp ? lead : warped[0]) : undefined;
    const guide = searching ?? (lead.standing.lens.exact ? lead : reference);
    // In several dimensions, a rough model chooses no better nodes than Sobol's sequence does.
    const passive = !searching && d > 1 && guide.standing.entrant.view === 'plain' && isRough(guide.standing);
    return {
      estimate: estimateOf(value, Math.sqrt(variance), exponent, reference.standing.fit.process.dof),
      description: lead.standing.entrant.name,
      weights: matched(reference.weights, y, value),
      control: { mean: reference.standing.mean, integral: reference.value, rounding: reference.rounding },
      choose: (request): Matrix => (passive ? matrix(0, x.columns) : steer(chart, x, guide, request)),
      update: (data) => update(data, state),
    };
  }
  return { update: (data) => update(data) };
}

function isRough({ fit }: Standing): boolean {
  const { nu } = fit.family.compiled.kernel;
  return nu === 0.5 || nu === 1.5;
}
