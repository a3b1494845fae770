// How wrong a surrogate may be where it matters, measured on particles from the last few temperatures.
import { Gaussian } from '../../numerics/gaussian.js';
import { dot, type Matrix, row, vector } from '../../numerics/matrix.js';
import { normalise } from '../../numerics/moments.js';
import { type Particles, type Population, pool } from '../../sampling/smc.js';
import type { Data } from '../data.js';
import { decisionValues } from '../surrogate/classifier.js';
import { inBulk, MARGIN, type SurrogatePosterior } from '../surrogate/density.js';
import { bulkDepth, ERROR, isOn } from '../tuning.js';
import { recentErrorFactor } from './calibration.js';

export interface ErrorEstimate {
  /** Points that cover the mass and its tails: where the error is measured, and where to evaluate next. */
  readonly candidates: Particles;
  /** The share of the mass that each stands for, by the surrogate's mean. */
  readonly weights: Float64Array;
  /** The same if the surrogate is too low by as much as is plausible, and weighted toward the tails. */
  readonly optimisticWeights: Float64Array;
  /** The classifier's decision value at each; Infinity if there is no classifier. */
  readonly decisions: Float64Array;
  /** The surrogate's own, and the factor on it that calibration calls for. */
  readonly covariance: Matrix;
  readonly inflation: number;
  /** The expected divergence from the true posterior, in nats, due to the surrogate and to the classifier. */
  readonly surrogateError: number;
  readonly boundaryError: number;
  /** The share of the mass inside the classifier's margin. */
  readonly marginMass: number;
  readonly logEvidenceSd: number;
  /** What the tolerance bounds: those two errors, or more if a noisy likelihood leaves the evidence less certain. */
  readonly error: number;
}

/**
 * Half one, and half a point's pull on the mean and covariance over the average pull. At a distance r that pull is
 * r² + (r⁴ − 2r² + d)/2, and for a Gaussian the average is d(d + 3)/2.
 */
function leverageOf(points: Matrix, population: Population): Float64Array {
  const d = points.columns;
  return Gaussian.around(population.points)
    .distances(points)
    .map((square) => (1 + Math.min(ERROR.maxLeverage, (square * square + d) / (d * (d + 3)))) / 2);
}

/**
 * The share of the error's variance that lies in its quadratic part, and so moves the mean and the covariance. It is
 * small when the error is confined to a jump. With t = z·z′, the kernel of that part is t + (t² − |z|² − |z′|² + d)/2.
 */
export function coherentShare({ candidates, weights, covariance }: ErrorEstimate, gaussian: Gaussian): number {
  const z = gaussian.whiten(candidates.points);
  const squares = gaussian.distances(candidates.points);
  let [coherent, all] = [0, 0];
  for (let i = 0; i < z.rows; i++) {
    all += weights[i] * covariance.data[i * (z.rows + 1)];
    for (let j = 0; j < i; j++) {
      const t = dot(row(z, i), row(z, j));
      const kernel = 1 + t + (t * t - squares[i] - squares[j] + z.columns) / 2;
      coherent += 2 * weights[i] * weights[j] * covariance.data[i * z.rows + j] * kernel;
    }
  }
  return coherent / all;
}

export function estimateError(
  { density, populations }: { density: SurrogatePosterior; populations: readonly Population[] },
  data: Data,
): ErrorEstimate {
  const { surrogate, classifier } = density;
  const last = populations[populations.length - 1];
  const { logWeights, ...candidates } = pool(populations, ERROR.candidates);
  const m = logWeights.length;
  const decisions = classifier ? decisionValues(classifier, candidates.points) : vector(m, () => Infinity);
  // Across the margin, the chance that the likelihood is not zero rises evenly from 0 to 1.
  const chances = decisions.map((value) => Math.max(Number.EPSILON, Math.min(1, (value + MARGIN) / (2 * MARGIN))));
  const weights = normalise(logWeights.map((value, i) => value + Math.log(chances[i])));
  const marginMass = weights.reduce((total, weight, i) => total + (chances[i] < 1 ? weight / chances[i] : 0), 0);
  // Misplacing a share s of the mass is a divergence of about 2s², and moves the evidence by up to s, or three sd.
  const boundaryError = 2 * marginMass ** 2;
  const boundaryVariance =
    (marginMass / 3) ** 2 + (inBulk(density, data, data.zeros).length > 0 ? ERROR.boundaryTilt ** 2 : 0);

  const covariance = surrogate.covariance(candidates.points);
  // Past the bulk's depth an sd says only that the value is unknown, so one such point must not set the error of all.
  const most = bulkDepth(candidates.points.columns) / last.beta;
  const damping = vector(m, (i) => Math.min(1, most / Math.sqrt(Math.abs(covariance.data[i * m + i]))));
  const damped = weights.map((weight, i) => weight * damping[i]);
  const withMean = vector(m, (i) => damping[i] * dot(row(covariance, i), damped));
  const common = Math.max(0, dot(withMean, weights));
  const leverage = leverageOf(candidates.points, last);
  const peak = Math.max(...candidates.logLikelihood);
  const inflation = isOn('calibration') ? recentErrorFactor(data) : 1;
  const scale = inflation * last.beta ** 2;
  // An error shared by all points moves only the evidence. For the rest, KL ≈ ½ Var(error) over the posterior.
  const own = vector(
    m,
    (i) => scale * Math.max(0, damping[i] ** 2 * covariance.data[i * m + i] - 2 * withMean[i] + common),
  );
  const optimisticWeights = weights.map((weight, i) => {
    const room = 1 + last.beta * (peak - candidates.logLikelihood[i]);
    return weight * leverage[i] * Math.exp(Math.min(ERROR.optimism * Math.sqrt(own[i]), room));
  });
  const surrogateError =
    dot(
      optimisticWeights,
      own.map((variance) => variance / (1 + variance)),
    ) / 2;
  return {
    ...{ candidates, weights, optimisticWeights, decisions, covariance, inflation },
    ...{ surrogateError, boundaryError, marginMass },
    error: Math.max(surrogateError, ERROR.evidenceWeight * scale * common) + boundaryError,
    logEvidenceSd: Math.sqrt(scale * common + ERROR.biasShare * surrogateError + boundaryVariance),
  };
}
