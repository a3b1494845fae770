// The default model. Kernels are chosen by their evidence, on the integrand and, if it keeps one sign, on its logarithm and
// square root. The answers are weighed by their leave-one-out variances, and the interval is widened by the checks that follow.

import { argmax, clamp, dot, type Matrix, sum } from '../../../numerics/matrix.js';
import { SurrogateCubature } from '../../cubature/adaptive.js';
import { estimateOf } from '../../estimate.js';
import type { MeasureTransform } from '../../measures/transform.js';
import { tuning } from '../../tuning.js';
import type { Data, IntegralBelief, IntegrandModel } from '../model.js';
import type { Trend } from '../trend.js';
import { SQUARE } from '../warps.js';
import type { ModelSpecs } from './candidates.js';
import { atFaces, isOnFootOfPeak, nearestNodeRule } from './checks.js';
import { type Answer, answerOf, checkedVariance } from './error-bar.js';
import { estimateFrom, type ModelEstimate } from './loo-variance.js';
import { comparable, isVague, logCandidate, postponed, sqrtCandidate, type WarpedCandidate } from './output-warps.js';
import { fitModels, type Models, type RankedModel, ranking } from './selection.js';

export interface EnsembleBelief extends IntegralBelief {
  readonly x: Matrix;
  /** Of this stage and those before it. */
  readonly answers: readonly Answer[];
  /** The model that should choose the next nodes. */
  readonly guide: ModelEstimate;
  readonly plain: Models;
  /** Each list's model of the logarithm, and the most precise of them. */
  readonly logs: readonly WarpedCandidate[];
  readonly log?: WarpedCandidate;
  readonly root: WarpedCandidate;
}

const averageOf = (
  estimates: readonly ModelEstimate[],
  weights: readonly number[],
  of: (estimate: ModelEstimate) => number,
) => dot(weights, estimates.map(of)) / sum(weights);

/** The least change to a rule's weights that makes it give `value` for y, and the same as before for a constant. */
export function matched(weights: Float64Array, y: Float64Array, value: number): Float64Array {
  const mean = sum(y) / y.length;
  const centred = y.map((entry) => entry - mean);
  const square = dot(centred, centred);
  const step = square > Number.EPSILON ? (value - dot(weights, y)) / square : 0;
  return weights.map((weight, i) => weight + step * centred[i]);
}

/** The best kernel on the integrand itself, and the best of those on the original axes. */
function bestPlain(models: readonly RankedModel[], trend: Trend, cubature: SurrogateCubature) {
  const baseline = models.find(({ spec }) => spec.inputType === 'identity') ?? models[0];
  const direct = estimateFrom(models[0], trend, cubature);
  return { direct, reference: baseline === models[0] ? direct : estimateFrom(baseline, trend, cubature) };
}

/**
 * The estimates that are to be weighed. With the nodes crowded on a narrow peak, a kernel on f or √f may spread their
 * values over the space that they leave empty. So an imprecise one must be borne out by the `crude` rule and by log f.
 */
export function contenders(
  crude: ReturnType<typeof nearestNodeRule>,
  unwarped: ModelEstimate[],
  log?: ModelEstimate,
  root?: ModelEstimate,
): ModelEstimate[] {
  const most = crude ? Math.min(crude.size, log ? Math.abs(log.value) + Math.sqrt(log.variance) : Infinity) : Infinity;
  const spreads = (own: ModelEstimate) => isVague(own) && Math.abs(own.value) > tuning.spread * most;
  const warped = [log ?? [], root && !spreads(root) ? root : []].flat();
  if (!crude || !spreads(unwarped[0])) return [...unwarped, ...warped];
  return warped.length > 0 ? warped : [{ ...unwarped[0], value: crude.value }];
}

/** The candidates' mean, by their squared precisions, and their variance about it, by their precisions. */
function weigh(candidates: readonly ModelEstimate[], direct: ModelEstimate) {
  const favour = ({ warp }: ModelEstimate) => (warp === SQUARE ? tuning.rootFavour : 1);
  const variances = candidates.map((own) => (own.warp ? comparable(own, direct) / favour(own) : own.variance));
  const precisions = variances.map((variance) => (variance > 0 ? Math.min(...variances) / variance : 1));
  const best = candidates[argmax(precisions)];
  // Beside a peak a model can be wrong by orders of magnitude, and that says nothing against the others.
  const limit = Math.max(Math.abs(best.value), Math.sqrt(best.variance));
  const offset = (own: ModelEstimate) => clamp(own.value - best.value, -limit, limit);
  const shift = averageOf(
    candidates,
    precisions.map((precision) => precision ** 2),
    offset,
  );
  return {
    best,
    value: best.value + shift,
    between: averageOf(candidates, precisions, (own) => (offset(own) - shift) ** 2),
  };
}

export function ensembleModel(
  transform: MeasureTransform,
  specs: ModelSpecs,
  trend: Trend,
): IntegrandModel<EnsembleBelief> {
  const onLogarithms = specs.logs.map((group) => logCandidate(transform, group, trend));
  const onRoot = sqrtCandidate(transform, specs.root);
  const whole = new SurrogateCubature(transform);

  function fit(data: Data, earlier?: EnsembleBelief): EnsembleBelief {
    const { x, y, exponent } = data;
    const plain = fitModels(specs.plain, transform, data, earlier?.plain);
    const { direct, reference } = bestPlain(ranking(plain), trend, whole);
    const unresolved = isVague(direct);
    const logs = onLogarithms.map((onLogarithm, j) => onLogarithm(data, direct, earlier?.logs[j]));
    const log = logs.at(argmax(logs.map(({ estimate }) => (estimate ? -comparable(estimate, direct) : -Infinity))));
    const root = onRoot(data, direct, earlier?.root);
    // Other axes can fit the nodes better and yet the integral worse, so the best on the original axes always counts.
    const unwarped = direct === reference ? [direct] : [direct, reference];
    const candidates = contenders(
      unresolved ? nearestNodeRule(transform, data) : undefined,
      unwarped,
      log?.estimate,
      root.estimate,
    );
    const { best, value, between } = weigh(candidates, direct);
    const faces = atFaces(transform, data);
    const hidden = best.warp ? (log?.hidden ?? 0) : 0;
    const answer = answerOf(x, value, exponent, best.variance, between);
    const sd = Math.sqrt(checkedVariance(answer, earlier?.answers ?? []) + hidden ** 2 + faces.beyond ** 2);
    const vague = isVague({ value, variance: sd * sd });
    const pole = vague ? faces.pole : undefined;
    // A singularity has no top for the nodes to show.
    const isUnbounded = pole || ((vague || best.model.spec.inputType !== 'probit') && isOnFootOfPeak(data));
    const onPeaks = hidden > tuning.hiddenSds * Math.sqrt(best.variance) ? log?.estimate : undefined;
    const onWarp = best.warp ? best : unresolved ? candidates.find(({ warp }) => warp) : undefined;
    const guide = onPeaks ?? onWarp ?? (best.model.input.exact ? best : reference);
    const rivals = [direct, ...logs.flatMap(({ estimate }) => estimate ?? [])];
    return {
      estimate: estimateOf(value, isUnbounded ? Infinity : sd, exponent, reference.model.fit.process.dof),
      description: best.model.spec.name,
      weights: matched(reference.weights, y, value),
      control: (best.warp ? best : reference).control,
      guide,
      answers: [...(earlier?.answers ?? []), isUnbounded ? { ...answer, variance: Infinity } : answer],
      summit: isUnbounded && !pole && x.columns > 1 && tuning.searchesForTop ? argmax(data.logs) : undefined,
      logs: logs.map((own) => postponed(own, rivals, x.rows)),
      root: postponed(root, rivals, x.rows),
      ...{ pole, x, plain, log },
    };
  }
  return { fit };
}
