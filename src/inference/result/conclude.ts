// From the state of a run to its result: the final sample, the evidence, and the verdict in words.
import { show } from '../../numerics/checks.js';
import { matrix, selectRows } from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { Opening } from '../choice/opening.js';
import { type Data, dataOf, type EvaluationRecord } from '../ledger.js';
import type { Review } from '../review.js';
import { finalSample, outsetFrom } from '../round/round.js';
import { logDensity, Sampler, type Target } from '../sampling/particles.js';
import { sampleTarget, type WeightedSample } from '../sampling/sample.js';
import { NOT_SEARCHED } from '../search/search.js';
import type { PlainSettings } from '../settings.js';
import type { Space } from '../space.js';
import { STREAM } from '../streams.js';
import { neutral } from '../surrogate/fitting.js';
import { type Landscape, SURE_EDGE, targetOf } from '../surrogate/landscape.js';
import { quadraticTerms } from '../surrogate/model.js';
import { supportLevel } from '../surrogate/region.js';
import { Surrogate } from '../surrogate/surrogate.js';
import { bulkDepth } from '../surrogate/warp.js';
import { type Account, SAMPLE_SIZE, type Sample } from './account.js';
import { summariseDerived } from './derived.js';
import { importanceCheck } from './importance.js';
import { Posterior } from './posterior.js';
import type { Estimate } from './summary.js';

export interface Ending {
  readonly space: Space;
  readonly settings: PlainSettings;
  readonly records: readonly EvaluationRecord[];
  /** Absent if no evaluation is usable. It may have seen fewer records than there are, the rest being importance samples. */
  readonly review?: Review;
  readonly interruption?: string;
}

/** A final sample worth fewer draws than this cannot be relied on. */
const LEAST_SAMPLE = 300;
/** Importance weights whose effective share is below this contradict the surrogate, noise aside. */
const LEAST_IMPORTANCE_SHARE = 0.5;
/** Noise below this sd changes no answer, and is not reported. */
const NEGLIGIBLE_NOISE = 0.003;

function priorTarget(space: Space): Target {
  return (points) => ({ points, logPrior: space.logPrior(points), logLikelihood: new Float64Array(points.rows) });
}

/** The log of the joint prior's integral, by which the evidence is divided. */
function logPriorMass(space: Space, settings: PlainSettings, random: Random): Estimate {
  if (!space.joint) return { value: 0, sd: 0 };
  const { proposal } = outsetFrom(new Opening(space, settings.start, random).cloud(Infinity));
  const { logMass, logMassSd } = sampleTarget(priorTarget(space), proposal, random);
  return { value: logMass, sd: logMassSd };
}

function equallyWeighted(landscape: Landscape, weighted: WeightedSample, inflation: number, random: Random): Sample {
  const levels = landscape.support && supportLevel(landscape.support, weighted.points);
  const sure = weighted.weights.map((weight, i) => (levels && levels[i] < SURE_EDGE ? 0 : weight));
  const logWeights = (sure.some((weight) => weight > 0) ? sure : weighted.weights).map(Math.log);
  const { points } = new Sampler(targetOf(landscape, SURE_EDGE), random).renew(
    weighted,
    logWeights,
    SAMPLE_SIZE,
    (scored) => logDensity(scored, 1),
  );
  return { points, inflation, effectiveSize: Math.min(SAMPLE_SIZE, weighted.effectiveSize) };
}

/** With nothing usable seen, the best estimate is the prior. */
function priorOnly({ space, settings, records, interruption }: Ending, random: Random): Posterior {
  const cloud = new Opening(space, settings.start, random).cloud(Infinity);
  const none = new Float64Array(0);
  const training = { points: matrix(0, space.dimension), heights: none, declared: none, remoteness: none };
  const shape = neutral({ kind: 'radial', onAxes: false, scaleAxis: -1 }, { space, cloud, training });
  const landscape = { space, surrogate: new Surrogate(shape, { reference: 0, temperature: 1 }, training) };
  const sample = equallyWeighted(
    landscape,
    sampleTarget(priorTarget(space), outsetFrom(cloud).proposal, random),
    1,
    random,
  );
  const verdict = {
    converged: false,
    stopReason: interruption ?? 'the run is not finished',
    warnings: ['no call has given a finite value, so the draws are from the prior'],
  };
  const unknown = {
    logEvidence: { value: Number.NaN, sd: Infinity },
    error: Infinity,
    noise: 0,
    search: NOT_SEARCHED,
    derived: {},
    history: [],
  };
  return new Posterior(
    { ...verdict, ...unknown, settings, records, hasJointPrior: space.joint !== undefined },
    landscape,
    sample,
  );
}

/** Failed calls count as zero likelihood, which matters if the surrogate would have put mass where they were. */
function failureWarnings({ surrogate }: Landscape, data: Data): string[] {
  const failed = Array.from(data.values.keys()).filter((i) => data.records[i].failure);
  const floor = Math.max(...data.values) - bulkDepth(data.points.columns);
  const predicted = surrogate.mean(selectRows(data.points, failed));
  const near = failed.filter((_, j) => predicted[j] > floor).map((i) => data.records[i]);
  if (near.length === 0) return [];
  const first = `the first at ${show(near[0].point)}: ${near[0].failure?.message}`;
  return [
    `${near.length} failed calls border the posterior's bulk and count as zero likelihood, which cuts the posterior there (${first})`,
  ];
}

function stopReasonOf({ settings, records, interruption }: Ending, review: Review): string {
  const { error, temperature } = review.rounds[review.rounds.length - 1];
  if (review.finished) {
    return error <= settings.tolerance
      ? 'the estimated error is within the tolerance, and the last checks agreed'
      : `the stopping rule was met, with an estimated error of ${error.toPrecision(2)}`;
  }
  const cause =
    interruption ??
    (records.length >= settings.maxEvaluations
      ? `the budget of ${settings.maxEvaluations} evaluations (maxEvaluations) ran out`
      : 'the run is not finished');
  if (temperature > 1 || error === Infinity) return `${cause}, and the bulk of the posterior had not been pinned down`;
  if (error > settings.tolerance)
    return `${cause}, with an estimated error of ${error.toPrecision(2)} against a tolerance of ${settings.tolerance.toPrecision(2)}`;
  return `${cause} before the last checks were made`;
}

export function conclude(ending: Ending): Posterior {
  const { settings, review } = ending;
  const records = ending.records.slice();
  const random = new Random(settings.seed, STREAM.result);
  if (!review) return priorOnly({ ...ending, records }, random);
  const { model, assessment, temperature, evaluations } = review.round;
  const data = dataOf(records.slice(0, evaluations), model.space);
  const weighted = review.sample ?? finalSample(review.round, data, random);
  const sample = equallyWeighted(model, weighted, assessment.inflation, random);
  const priorMass = logPriorMass(model.space, settings, random);
  const samplingSd = Math.hypot(weighted.logMassSd, priorMass.sd);
  const noise =
    temperature === 1 && model.surrogate.noise > NEGLIGIBLE_NOISE && settings.method === 'default'
      ? model.surrogate.noise
      : 0;
  const { error } = review.rounds[review.rounds.length - 1];
  // Until the bulk is pinned down, the peak itself may be anywhere in the range that the temperature stands for.
  const unknownPeak =
    model.surrogate.training.points.rows < quadraticTerms(model.space.dimension) && !review.finished
      ? Infinity
      : error === Infinity
        ? temperature * bulkDepth(model.space.dimension)
        : 0;
  const account: Account = {
    converged: review.finished,
    stopReason: stopReasonOf(ending, review),
    warnings: [
      ...failureWarnings(model, data),
      ...(noise > 0
        ? [`the log likelihood scatters by about ${noise.toPrecision(2)}, which was taken as noise and averaged over`]
        : []),
      ...(review.finished ? [] : ['this is the best estimate so far, and may be far from the true posterior']),
    ],
    logEvidence: {
      value: weighted.logMass - priorMass.value,
      sd: Math.hypot(samplingSd, temperature * assessment.logEvidenceSd, unknownPeak),
    },
    error,
    noise,
    search: review.search,
    derived: summariseDerived(model, sample, data),
    settings,
    hasJointPrior: model.space.joint !== undefined,
    records,
    history: review.rounds.map(({ mean, covariance, ...summary }) => ({
      ...summary,
      logEvidence: { ...summary.logEvidence, value: summary.logEvidence.value - priorMass.value },
    })),
  };
  const refuted = (stopReason: string): Partial<Account> => (account.converged ? { converged: false, stopReason } : {});
  if (weighted.effectiveSize < LEAST_SAMPLE)
    Object.assign(account, refuted('the surrogate has a shape that could not be sampled reliably'));

  const checks = records.slice(evaluations).filter(({ purpose }) => purpose === 'importance');
  if (checks.length === 0) return new Posterior(account, model, sample);
  const importance = importanceCheck(new Posterior(account, model, sample), checks, samplingSd, sample.effectiveSize);
  const share = (importance.effectiveSampleSize / checks.length) * Math.exp(model.surrogate.typicalNoise ** 2);
  const verdict =
    share < LEAST_IMPORTANCE_SHARE
      ? refuted(
          'importance sampling with true evaluations contradicted the surrogate; continue with this result as `previous`',
        )
      : {};
  return new Posterior({ ...account, ...verdict, importance }, model, sample);
}
