// The final sample is larger and more careful than an iteration's particles, and can find mass that they missed.
import { Gaussian } from '../../numerics/gaussian.js';
import { argmax, dot, row, selectRows, stack, vector } from '../../numerics/matrix.js';
import { resample } from '../../numerics/moments.js';
import type { Random } from '../../numerics/random.js';
import { descending, indicesWhere } from '../../numerics/statistics.js';
import { sampleTarget, type WeightedSample } from '../../sampling/importance.js';
import { bestLogAxes, particlesFromLogs, targetInLogs, toLogs } from '../../sampling/log-axes.js';
import { drawMixture } from '../../sampling/mixture.js';
import { fitProposal } from '../../sampling/smc.js';
import { covering } from '../exploration/particles.js';
import type { Choice, Mode, Outcome } from '../parts.js';
import { type SurrogatePosterior, targetOf } from '../surrogate/density.js';
import { bulkDepth, CHECKS, TEMPERING, TRUST_REGION, temperingMargin } from '../tuning.js';
import { probesOfDoubt } from './optimistic-mass.js';

/** A sample has spread if its variance has grown by this factor. It is drawn at most so many times. */
const SPREAD = 1.5;
const MAX_PASSES = 3;

/** A sample that `isChecked` afterward is drawn with a wider trust region, and with more effort to reach the ends of ridges. */
export function finalSample(
  { fit, data, population }: Mode,
  piece: SurrogatePosterior,
  isChecked: boolean,
  random: Random,
): WeightedSample {
  const target = targetOf(piece, 0, isChecked ? TRUST_REGION.growth : 1);
  const { space } = piece;
  const near = covering(fit.proposal, data, fit.temperature);
  // Far from its particles, a surrogate that will get no more evaluations is more likely to have false mass than true.
  if (!isChecked) return sampleTarget(target, near, random, { attempts: fit.isSettled ? 2 : 1 });
  const signs = space.priors.map(({ axis, periodic, lower, upper }) =>
    axis !== 'linear' || periodic ? 0 : Number(lower >= 0) - Number(upper <= 0),
  );
  const axes = bestLogAxes(population.points, signs);
  const straightened = targetInLogs(target, axes);
  const isCurved = fitProposal(straightened(toLogs(population.points, axes)), 1, 2, random).length > 1;
  if (!isCurved && !axes.some(Boolean)) return sampleTarget(target, near, random);
  // Particles only creep along a thin curved ridge. Annealing from all around it reaches its ends at once.
  const draws = toLogs(drawMixture(near, population.points.rows, random), axes);
  const finite = selectRows(
    draws,
    indicesWhere(draws.rows, (i) => row(draws, i).every(Number.isFinite)),
  );
  let around = Gaussian.around(stack(finite, toLogs(population.points, axes)));
  for (let passes = 1; ; passes++) {
    const start = [{ weight: 1, gaussian: around.moved(around.mean, 2) }];
    const sample = sampleTarget(straightened, start, random, { beta: 1 / temperingMargin(space.dimension) });
    // While the sample spreads beyond where it began, there may be more.
    const hasSpread = dot(around.distances(sample.points), sample.weights) > SPREAD * space.dimension;
    if (!hasSpread || passes === MAX_PASSES) return particlesFromLogs(sample, axes);
    around = Gaussian.around(sample.points, sample.weights);
  }
}

/** Probes where a sample of a widened trust region has mass outside the usual one, or has doubtful mass. */
export function finalSampleProbes(
  mode: Mode,
  sample: WeightedSample,
  outcomes: readonly Outcome[],
  random: Random,
): Choice[] {
  // A few draws that outweigh the rest lie on a spike, which is more likely the surrogate's than the likelihood's.
  if (sample.effectiveSize < CHECKS.leastSample && outcomes.length < bulkDepth(sample.points.columns))
    return [{ point: row(sample.points, argmax(sample.weights)), purpose: 'ridge' }];
  const count = 2 * TEMPERING.particles;
  const points = selectRows(sample.points, resample(sample.weights, count, random.uniform()));
  const penalties = mode.fit.density.trustRegion?.penalty(points, 1) ?? new Float64Array(count);
  const outside = descending(penalties).filter((i) => penalties[i] < 0);
  if (outside.length > 2 * TRUST_REGION.free * count)
    return [{ point: row(points, outside[outside.length >> 1]), purpose: 'ridge' }];
  return probesOfDoubt(
    mode,
    points,
    vector(count, () => 1 / count),
    outcomes,
  );
}
