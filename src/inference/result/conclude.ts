import { matrix } from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { Opening } from '../choice/opening.js';
import { dataOf } from '../data.js';
import type { EvaluationRecord } from '../records.js';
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
import { causeOfStop, verdictOf } from './verdict.js';

export interface Ending {
  readonly space: Space;
  readonly settings: PlainSettings;
  readonly records: readonly EvaluationRecord[];
  /** Absent if no evaluation is usable. It may have seen fewer records than there are, the rest being importance samples. */
  readonly review?: Review;
  readonly interruption?: string;
}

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
function priorOnly(ending: Ending, random: Random): Posterior {
  const { space, settings, records } = ending;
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
    stopReason: causeOfStop(ending),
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

/** The sd of the log evidence for all that the surrogate does not know. */
function modelledSd({ round, rounds, finished }: Review): number {
  const { model, temperature, assessment } = round;
  const d = model.space.dimension;
  if (!finished && model.surrogate.training.points.rows < quadraticTerms(d)) return Infinity;
  // Until the bulk is pinned down, the peak itself may be anywhere in the range that the temperature stands for.
  const unknownPeak = rounds[rounds.length - 1].error === Infinity ? bulkDepth(d) : 0;
  return temperature * Math.hypot(assessment.logEvidenceSd, unknownPeak);
}

export function conclude(ending: Ending): Posterior {
  const { settings, review } = ending;
  const records = ending.records.slice();
  const random = new Random(settings.seed, STREAM.result);
  if (!review) return priorOnly({ ...ending, records }, random);
  const { model, assessment, temperature, evaluations } = review.round;
  const { space, surrogate } = model;
  const data = dataOf(records.slice(0, evaluations), space);
  const weighted = review.sample ?? finalSample(review.round, data, random);
  const sample = equallyWeighted(model, weighted, assessment.inflation, random);
  const priorMass = logPriorMass(space, settings, random);
  const samplingSd = Math.hypot(weighted.logMassSd, priorMass.sd);
  const isNoisy = temperature === 1 && settings.method === 'default' && surrogate.noise > NEGLIGIBLE_NOISE;
  const findings = { noise: isNoisy ? surrogate.noise : 0, effectiveSize: weighted.effectiveSize };
  const account: Account = {
    ...verdictOf(ending, review, data, findings),
    logEvidence: { value: weighted.logMass - priorMass.value, sd: Math.hypot(samplingSd, modelledSd(review)) },
    error: review.rounds[review.rounds.length - 1].error,
    noise: findings.noise,
    search: review.search,
    derived: summariseDerived(model, sample, data),
    settings,
    hasJointPrior: space.joint !== undefined,
    records,
    history: review.rounds.map(({ mean, covariance, logEvidence, ...summary }) => ({
      ...summary,
      logEvidence: { ...logEvidence, value: logEvidence.value - priorMass.value },
    })),
  };
  const posterior = new Posterior(account, model, sample);
  const checks = records.slice(evaluations).filter(({ purpose }) => purpose === 'importance');
  if (checks.length === 0) return posterior;

  const importance = importanceCheck(posterior, checks, samplingSd, sample.effectiveSize);
  // Noise of variance v alone cuts the weights' effective share to exp(−v).
  const importanceShare = (importance.effectiveSampleSize / checks.length) * Math.exp(surrogate.typicalNoise ** 2);
  return new Posterior(
    { ...account, ...verdictOf(ending, review, data, { ...findings, importanceShare }), importance },
    model,
    sample,
  );
}
