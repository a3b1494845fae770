// Stops on what could still be there, not only on what was found: the mass that an upper confidence bound allows where
// the surrogate is unsure, far into the tails and beyond the trust region.
import { selectBatch } from '../../active/batch.js';
import { type Matrix, row, selectRows, sum, vector } from '../../numerics/matrix.js';
import { normalise } from '../../numerics/moments.js';
import { descending } from '../../numerics/statistics.js';
import { widened } from '../../sampling/mixture.js';
import { pool, Sampler } from '../../sampling/smc.js';
import { acquisitions } from '../acquisition/acquisitions.js';
import { peakOf } from '../data.js';
import { firstPopulation } from '../exploration/particles.js';
import type { Choice, Mode, Outcome, ValidationCheck } from '../parts.js';
import { MARGIN, targetOf } from '../surrogate/density.js';
import {
  bulkDepth,
  CHECKS,
  DEPTH,
  ERROR,
  slackOf,
  TEMPERING,
  TRUST_REGION,
  temperingMargin,
  UCB_SDS,
} from '../tuning.js';

/** Probes where weighted points of the posterior hold too much doubtful mass; none if they do not. */
export function probesOfDoubt(
  { fit, data, gaussian, estimate }: Mode,
  points: Matrix,
  weights: Float64Array,
  outcomes: readonly Outcome[],
): Choice[] {
  const { surrogate } = fit.density;
  const { mean, sd } = surrogate.predict(points, 1 / Math.sqrt(estimate.inflation));
  const squares = gaussian.distances(points);
  const doubt = weights.map((weight, i) => {
    const error = sd[i] * Math.sqrt(estimate.inflation);
    const rise = Math.min(UCB_SDS * error, Math.max(1, data.best - mean[i]), CHECKS.maxRise);
    // Mass counts by its pull on the covariance too.
    return error > 1 ? weight * Math.expm1(rise) * (1 + squares[i] / points.columns) || 0 : 0;
  });
  // A heavy tail has no end of unsure places. Each probe that found none of that mass makes the rest less likely.
  const hasRisen = ({ index }: Outcome): boolean =>
    data.values[index] >
    Math.max(
      (data.records[index].predicted?.mean ?? 0) + slackOf(surrogate),
      data.best - DEPTH.mass * bulkDepth(points.columns),
    );
  const empty = outcomes.length - 1 - outcomes.findLastIndex(hasRisen);
  if (sum(doubt) < CHECKS.doubtfulMass * (1 + CHECKS.emptyProbe * empty)) return [];
  const worst = descending(doubt).filter((i, place) => doubt[i] > 0 && place < ERROR.candidates);
  const chosen = selectRows(points, worst);
  const view = {
    ...(surrogate.belief?.(chosen) ?? {
      covariance: surrogate.covariance(chosen),
      noise: vector(chosen.rows, () => surrogate.noiseSd ** 2),
    }),
    weights: Float64Array.from(worst, (i) => doubt[i]),
  };
  const count = Math.ceil(CHECKS.batchShare * data.finite.length);
  const score = () =>
    acquisitions.varianceReduction({ ...view, dimension: points.columns, logPosterior: view.weights });
  return selectBatch(view, score, count).map((j) => ({ point: row(chosen, j), purpose: 'ridge' }));
}

export const optimisticMassCheck: ValidationCheck = {
  name: 'optimisticMass',
  propose(mode, outcomes, random) {
    const { fit, data, population } = mode;
    if (fit.density.surrogate.isExact) return [];
    const margin = temperingMargin(data.points.columns);
    const sampler = new Sampler(targetOf(fit.density, MARGIN, TRUST_REGION.growth), random, TEMPERING.moves);

    const hottest = firstPopulation(sampler, widened(fit.proposal, Math.sqrt(margin)), peakOf(data), margin ** -2);
    const hot = sampler.cool(hottest, 1 / margin);
    const { points, logWeights } = pool([hottest, hot, population], 3 * TEMPERING.particles);
    return probesOfDoubt(mode, points, normalise(logWeights), outcomes);
  },
};
