import { factorOf } from '../linalg/cholesky.js';
import { checkInteger, checkPositive } from '../numerics/checks.js';
import { dot, fromRows, matrix, transpose } from '../numerics/matrix.js';
import { solveRows, solveVector } from '../wasm/linalg.js';
import { type EvaluationRecord, isUsable } from './records.js';
import { bulkDepth, DEPTH, ERROR } from './tuning.js';

/** Where a run stood at the end of one round of learning. */
export interface RoundSummary {
  readonly evaluations: number;
  /** The highest log likelihood so far. */
  readonly best: number;
  /** 1 once the surrogate describes the posterior itself, and not a flattened one. */
  readonly temperature: number;
  /** The estimated divergence from the true posterior, in nats; Infinity while the temperature is above 1. */
  readonly error: number;
  /** A rough running estimate; NaN while the temperature is above 1. */
  readonly logEvidence: { readonly value: number; readonly sd: number };
}

export interface RunState {
  /** The number of parameters that cost calls. */
  readonly dimension: number;
  readonly tolerance: number;
  /** Every round so far, with the moments of its posterior on the priors' axes. The last is the present one. */
  readonly rounds: readonly (RoundSummary & {
    readonly mean: readonly number[];
    readonly covariance: readonly (readonly number[])[];
  })[];
  readonly records: readonly EvaluationRecord[];
}

/** Says whether the posterior has been learned. */
export type StoppingRule = (state: RunState) => boolean;

/** Fresh evaluations that must confirm the error. Unless the surrogate is all but exact, each dimension adds a quarter. */
export const FEWEST_CHECKS = 2;
const CHECKS_EACH = 0.25;

/** The estimated error is within the tolerance, and stayed near it while fresh evaluations tested the surrogate. */
const confirmedError =
  (): StoppingRule =>
  ({ rounds, records, tolerance, dimension }) => {
    const { error, evaluations, best } = rounds[rounds.length - 1];
    if (!(error <= tolerance)) return false;
    const since = rounds[rounds.findLastIndex((round) => !(round.error <= ERROR.nearly * tolerance)) + 1].evaluations;
    const fresh = records.slice(since, evaluations).filter((record) => isUsable(record) && record.predicted);
    // A miss that matters, and that the surrogate thought impossible, refutes its error however small that is now.
    const refutes = ({ logLikelihood, predicted }: EvaluationRecord): boolean => {
      const depths = Math.max(0, best - logLikelihood) / bulkDepth(dimension);
      const slack = Math.max(ERROR.worstMiss * (predicted?.sd ?? Infinity), Math.sqrt(tolerance) * (1 + depths));
      return depths < DEPTH.cliff && Math.abs(logLikelihood - (predicted?.mean ?? 0)) > slack;
    };
    const checks = fresh.length - 1 - fresh.findLastIndex(refutes);
    return checks >= (error < ERROR.exact * tolerance ? FEWEST_CHECKS : FEWEST_CHECKS + dimension * CHECKS_EACH);
  };

/** The last `count` values near the top were each predicted to within `absolute` plus `relative` times their drop. */
const correctPredictions = ({
  count,
  absolute,
  relative = 0.01,
}: {
  count?: number;
  absolute?: number;
  relative?: number;
} = {}): StoppingRule => {
  if (count !== undefined) checkInteger('count', count, 1);
  if (absolute !== undefined) checkPositive('absolute', absolute);
  checkPositive('relative', relative);
  return ({ rounds, records, dimension }) => {
    const { best, evaluations } = rounds[rounds.length - 1];
    const needed = count ?? Math.max(4, Math.ceil(dimension / 2));
    // By default, a hundredth of the χ² that holds 68% of a Gaussian, which is close to d + ⅔√d − ⅔.
    const slack = absolute ?? 0.01 * (dimension + (2 / 3) * (Math.sqrt(dimension) - 1));
    const recent = records.slice(0, evaluations).filter(isUsable).slice(-needed);
    const isCorrect = ({ predicted, logLikelihood }: EvaluationRecord): boolean =>
      predicted !== undefined && Math.abs(predicted.mean - logLikelihood) < slack + relative * (best - logLikelihood);
    return recent.length === needed && recent.every(isCorrect);
  };
};

/** KL(a ‖ b) between Gaussians. */
function gaussianKl(a: RunState['rounds'][number], b: RunState['rounds'][number]): number {
  const d = a.mean.length;
  const [own, other] = [a, b].map(({ covariance }) => factorOf(fromRows(covariance).data, d));
  const shift = solveVector(
    other.triangle,
    a.mean.map((value, k) => value - b.mean[k]),
    'lower',
  );
  const ratio = solveRows(other.triangle, transpose(matrix(d, d, own.lower())), 'lower').data;
  return (dot(ratio, ratio) + dot(shift, shift) - d + other.logDeterminant - own.logDeterminant) / 2;
}

/** The Gaussian KL divergence between successive rounds was below `limit` (by default 0.02 d), `count` times running. */
const gaussianDivergence = ({ limit, count = 3 }: { limit?: number; count?: number } = {}): StoppingRule => {
  if (limit !== undefined) checkPositive('limit', limit);
  checkInteger('count', count, 1);
  return ({ rounds, dimension }) => {
    const recent = rounds.slice(-count - 1);
    if (recent.length <= count || recent.some(({ temperature }) => temperature > 1)) return false;
    return recent.slice(1).every((round, i) => gaussianKl(round, recent[i]) < (limit ?? 0.02 * dimension));
  };
};

export const stoppingRules = { confirmedError, correctPredictions, gaussianDivergence };
