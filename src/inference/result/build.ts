// From the last iteration to a result.
import { Gaussian } from '../../numerics/gaussian.js';
import { concatenate, dot, matrix } from '../../numerics/matrix.js';
import { effectiveSize, normalise } from '../../numerics/moments.js';
import { Random } from '../../numerics/random.js';
import { logSumExp } from '../../numerics/special.js';
import { sampleTarget, type WeightedSample } from '../../sampling/importance.js';
import { joined, logDensity, Sampler, type Target } from '../../sampling/smc.js';
import type { Estimate } from '../../sampling/summary.js';
import { InitialDesign } from '../acquisition/initial-design.js';
import { dataOf } from '../data.js';
import { derivedOf } from '../derived.js';
import { finalSamples, type IterationState } from '../iteration.js';
import type { Mode } from '../parts.js';
import type { Setup } from '../settings.js';
import { STREAM } from '../streams.js';
import { MARGIN } from '../surrogate/density.js';
import { Piecewise } from '../surrogate/piecewise.js';
import { fitRbfGp } from '../surrogate/rbf-gp.js';
import { bulkDepth } from '../tuning.js';
import { type Answer, accuracyOf, errorDraws, modesOf, summariseParameters } from './answer.js';
import { summariseDerived } from './derived.js';
import { importanceCheck } from './importance.js';
import { Posterior } from './posterior.js';
import { type RunInfo, SAMPLE_SIZE } from './run-info.js';
import { causeOfStop, type RunEnd, searchReport, verdictOf } from './verdict.js';

/** Noise below this sd changes no answer, and is not reported. */
const NEGLIGIBLE_NOISE = 0.003;
/** No weighted draw counts for more than this many equally weighted ones. */
const HEAVIEST_DRAW = 10;

function samplePrior({ space, settings }: Setup, random: Random): WeightedSample {
  const { points } = new InitialDesign(space, settings.start, random).particles(Infinity);
  const target: Target = (at) => ({
    points: at,
    logPrior: space.logPrior(at),
    logLikelihood: new Float64Array(at.rows),
  });
  return sampleTarget(target, [{ weight: 1, gaussian: Gaussian.around(points) }], random);
}

/** Draws keep inside the classifier's margin: better to shave a sliver of mass than to draw a forbidden point. */
function equallyWeighted(
  piecewise: Piecewise,
  samples: readonly WeightedSample[],
  shares: Float64Array,
  random: Random,
) {
  const all = joined(samples);
  const weights = samples
    .map((sample, m): Float64Array => sample.weights.map((weight) => weight * shares[m]))
    .reduce(concatenate);
  const decisions = piecewise.decisions(all.points);
  // A lone heavy draw in a far tail would widen the whole sample, so weights are truncated.
  const heaviest = HEAVIEST_DRAW / Math.min(SAMPLE_SIZE, effectiveSize(weights));
  const sure = weights.map((weight, i) => (decisions[i] < MARGIN ? 0 : Math.min(weight, heaviest)));
  const logWeights = (sure.some((weight) => weight > 0) ? sure : weights).map(Math.log);
  const sampler = new Sampler(piecewise.target(MARGIN), random);
  const { points } = sampler.resampleMove(all, logWeights, SAMPLE_SIZE, (particles) => logDensity(particles, 1));
  return { points, effectiveSize: Math.min(SAMPLE_SIZE, effectiveSize(weights)) };
}

/** With nothing usable seen, the best estimate is the prior. */
function priorOnly(setup: Setup, end: RunEnd, random: Random): Posterior {
  const { space, settings } = setup;
  const prior = samplePrior(setup, random);
  const surrogate = fitRbfGp(space, prior, matrix(0, space.dimension), new Float64Array(0));
  const piecewise = new Piecewise(space, [{ space, surrogate }], [Gaussian.around(prior.points)]);
  const sample = { ...equallyWeighted(piecewise, [prior], Float64Array.of(1), random), inflation: 1 };
  const answer = { piecewise, sample };
  const info: RunInfo = {
    ...{ converged: false, stopReason: causeOfStop(setup, end), settings, records: end.records },
    advice: 'continue from these evaluations, or give a start at which the likelihood is finite',
    warnings: ['no call has given a finite value, so the draws are from the prior'],
    logEvidence: { value: Number.NaN, sd: Infinity },
    ...{ error: Infinity, noise: 0, derived: {}, history: [], hasJointPrior: space.joint !== undefined },
    modes: modesOf(answer, accuracyOf(answer)),
    search: searchReport(setup, 1),
  };
  return new Posterior(info, answer);
}

/** The sd of a mode's log evidence for all that its surrogate does not know. */
function modelledSd({ fit, estimate, data }: Mode, finished: boolean): number {
  if (!finished && (fit.missing > 1 || fit.temperature > 1)) return Infinity;
  // Until the bulk is pinned down, the peak itself may be off by the bulk's depth.
  return Math.hypot(estimate.logEvidenceSd, fit.isSettled ? 0 : bulkDepth(data.points.columns));
}

/**
 * The logarithm of an unbiased estimate is low by σ²/2. Declared noise has been allowed for in each value already. If
 * the user has not said which kind the noise is, half of the correction is made and the other half is its error.
 */
function noiseCorrection({ settings, simulator }: Setup, { fit }: Mode): Estimate {
  const { noiseSd, learnedNoiseSd } = fit.density.surrogate;
  if (simulator || fit.temperature > 1 || settings.method === 'gpry' || settings.unbiased === 'logLikelihood')
    return { value: 0, sd: 0 };
  const half = noiseSd ** 2 / 4;
  return settings.unbiased === 'likelihood' ? { value: learnedNoiseSd ** 2 / 2, sd: 0 } : { value: half, sd: half };
}

function concluded(setup: Setup, end: RunEnd, state: IterationState, random: Random): Posterior {
  const { settings, simulator } = setup;
  const { modes, piecewise, rounds, finished } = state;
  const { space } = piecewise;
  const samples = state.samples ?? finalSamples(state, random);
  const logMasses = Float64Array.from(samples, ({ logMass }) => logMass);
  const shares = normalise(logMasses);
  const main = modes[shares.indexOf(Math.max(...shares))];
  const { points, ...size } = equallyWeighted(piecewise, samples, shares, random);
  const inflation = dot(
    shares,
    modes.map(({ estimate }) => estimate.inflation),
  );
  const sample = { points, ...size, inflation, errors: simulator && errorDraws(piecewise, points, random) };
  const answer: Answer = { piecewise, sample, simulator };
  const accuracy = accuracyOf(answer);

  // A joint prior need not be normalised, so the evidence is divided by its integral.
  const prior = space.joint ? samplePrior(setup, random) : { logMass: 0, logMassSd: 0 };
  const samplingSd = Math.hypot(prior.logMassSd, ...samples.map(({ logMassSd }, m) => shares[m] * logMassSd));
  const correction = noiseCorrection(setup, main);
  const value = logSumExp(logMasses) - prior.logMass + correction.value;
  const sd = Math.hypot(
    samplingSd,
    correction.sd,
    ...modes.map((mode, m) => shares[m] * modelledSd(mode, finished) || 0),
  );
  // The likelihood's mean over the prior is below its peak, so far above every value it is only an extrapolation.
  const { best, error } = rounds[rounds.length - 1];
  const logEvidence = !finished && value > best ? { value: best, sd: Infinity } : { value, sd };

  const { learnedNoiseSd, noiseSd } = main.fit.density.surrogate;
  const isNoisy = main.fit.temperature === 1 && settings.method === 'default' && learnedNoiseSd > NEGLIGIBLE_NOISE;
  const checks = end.records
    .slice(state.evaluations)
    .filter(({ purpose, failure }) => purpose === 'importance' && (failure?.cause ?? 'NaN') === 'NaN');
  const importance =
    checks.length > 0
      ? importanceCheck(
          summariseParameters(space, points, accuracy),
          { value: value - correction.value, sd },
          checks,
          samplingSd,
          size.effectiveSize,
        )
      : undefined;
  const findings = {
    ...{ ...size, noise: isNoisy ? learnedNoiseSd : 0, noiseBias: 2 * correction.sd },
    // Noise of variance v alone cuts the weights' effective share to exp(−v).
    importanceShare: importance && (importance.effectiveSampleSize / checks.length) * Math.exp(noiseSd ** 2),
  };
  const found = modesOf(answer, accuracy);
  const quantities = derivedOf(piecewise, dataOf(end.records, space), setup.inputs, setup.derived);
  const derived = summariseDerived(quantities, points, accuracy, state.tolerance);
  const verdict = verdictOf(setup, end, state, findings);
  const strays = Object.keys(settings.labels ?? {})
    .filter((name) => !space.layout.allNames.includes(name) && !quantities.has(name))
    .map((name) => `labels.${name} was not used, as no parameter or derived quantity has that name`);
  const info: RunInfo = {
    ...verdict,
    warnings: [...verdict.warnings, ...derived.warnings, ...strays],
    ...{
      logEvidence,
      error,
      noise: findings.noise,
      modes: found,
      records: end.records,
      ...(importance && { importance }),
    },
    search: searchReport(setup, found.length, state),
    derived: derived.summaries,
    settings: { ...settings, tolerance: state.tolerance },
    hasJointPrior: space.joint !== undefined,
    history: rounds.map(({ mean, covariance, logEvidence: own, ...summary }) => ({
      ...summary,
      logEvidence: { ...own, value: own.value - prior.logMass },
    })),
  };
  return new Posterior(info, { ...answer, quantities, sample: { ...sample, derived: derived.values } });
}

export function buildPosterior(setup: Setup, end: RunEnd): Posterior {
  const random = new Random(setup.settings.seed, STREAM.result);
  return end.state ? concluded(setup, end, end.state, random) : priorOnly(setup, end, random);
}
