// Whether a run converged, why it stopped, what to do about it and what to beware of, in plain words.
import { show } from '../../numerics/checks.js';
import type { IterationState } from '../iteration.js';
import type { EvaluationRecord } from '../records.js';
import type { Setup } from '../settings.js';
import { inBulk } from '../surrogate/density.js';
import { CHECKS } from '../tuning.js';
import { hasPlateau, plateauPoints } from '../validation/plateau.js';
import type { RunInfo, SearchReport } from './run-info.js';

export type Verdict = Pick<RunInfo, 'converged' | 'stopReason' | 'advice' | 'warnings'>;

export interface RunEnd {
  readonly records: readonly EvaluationRecord[];
  /** Absent if no evaluation is usable. It may have seen fewer records than there are, the rest being importance samples. */
  readonly state?: IterationState;
  readonly interruption?: string;
  /** For each entry of `previous` that was left out, the fixed parameter that has another value there. */
  readonly leftOut: readonly string[];
}

/** What was measured after the last iteration. */
export interface Findings {
  readonly noise: number;
  /** Half the variance of the noise, if it is not known whether that belongs in the evidence. */
  readonly noiseBias: number;
  /** How many draws the final sample is worth. */
  readonly effectiveSize: number;
  /** The effective share of the importance samples, if there were any, with the loss to noise made good. */
  readonly importanceShare?: number;
}

/** Importance samples whose effective share is below this contradict the surrogate. */
const LEAST_IMPORTANCE_SHARE = 0.5;
/** A bias of the evidence below this goes unmentioned. */
const NOTABLE_BIAS = 0.05;

const CONTINUE = 'continue from these evaluations, with this result as `previous`';
const REPARAMETRISE = 'choose parameters that the data fix more directly, such as a product in place of its factors';

function warningsOf({ modes, piecewise }: IterationState, { noise, noiseBias }: Findings): string[] {
  // Failed calls count as zero likelihood, which matters if the surrogate would have put mass where they were.
  const failed = modes.flatMap(({ fit, data }) =>
    inBulk(
      fit.density,
      data,
      data.zeros.filter((i) => data.records[i].failure),
    ).map((i) => data.records[i]),
  );
  // By the rule of three, n points that all miss a region bound its share by 3/n.
  const percent = Math.ceil(300 / plateauPoints(piecewise.space.dimension));
  return [
    failed.length > 0 &&
      `${failed.length} failed calls border the posterior's bulk and count as zero likelihood, which cuts the posterior there (the first at ${show(failed[0].point)}: ${failed[0].failure?.message})`,
    modes.some(({ data }) => hasPlateau(data)) &&
      `the log likelihood has the same value at many points, so nothing leads to a feature that no call has touched; one that covers less than about ${percent}% of the prior may have been missed`,
    noise > 0 &&
      `the log likelihood scatters by about ${noise.toPrecision(2)}, which was taken as noise and averaged over`,
    noiseBias > NOTABLE_BIAS &&
      `the noise leaves the log evidence in doubt by ${noiseBias.toPrecision(2)}, which its error includes; set unbiased to 'likelihood' (as for a particle filter) or 'logLikelihood'`,
  ].filter((warning) => warning !== false);
}

export function causeOfStop({ settings }: Setup, { records, interruption }: RunEnd): string {
  if (interruption !== undefined) return interruption;
  if (records.length < settings.maxEvaluations) return 'the run is not finished';
  return `the budget of ${settings.maxEvaluations} evaluations (maxEvaluations) ran out`;
}

/** Why the run did not converge, and what to do. */
function shortfall(setup: Setup, end: RunEnd, state: IterationState, findings: Findings): [string, string] | undefined {
  const { finished, tolerance, rounds, modes } = state;
  const { error } = rounds[rounds.length - 1];
  if (finished) {
    if (!(findings.effectiveSize >= CHECKS.leastSample))
      return ['the surrogate has a shape that could not be sampled reliably', REPARAMETRISE];
    const isContradicted =
      (findings.importanceShare ?? 1) < LEAST_IMPORTANCE_SHARE || Number.isNaN(findings.importanceShare);
    return isContradicted
      ? ['importance sampling with true evaluations contradicted the surrogate', CONTINUE]
      : undefined;
  }
  const cause = causeOfStop(setup, end);
  const more =
    end.records.length < setup.settings.maxEvaluations ? CONTINUE : `${CONTINUE} and a larger maxEvaluations`;
  const remedy =
    findings.noise ** 2 / 2 > NOTABLE_BIAS
      ? 'lower the noise, or raise the tolerance'
      : setup.simulator
        ? REPARAMETRISE
        : "give the model's output as simulate, which needs far fewer calls";
  if (error <= tolerance) return [`${cause} before the last checks were made`, more];
  if (error < Infinity) {
    const figures = `an estimated error of ${error.toPrecision(2)} against a tolerance of ${tolerance.toPrecision(2)}`;
    return [`${cause}, with ${figures}`, `${more}; if the error has stopped falling, ${remedy}`];
  }
  const isHot = modes.some(({ fit }) => fit.temperature > 1);
  return [
    `${cause}, and the bulk of the posterior had not been pinned down`,
    `${more}; if that does not help, ${isHot ? 'give a start near the peak' : remedy}`,
  ];
}

export function verdictOf(setup: Setup, end: RunEnd, state: IterationState, findings: Findings): Verdict {
  const { error } = state.rounds[state.rounds.length - 1];
  const warnings = warningsOf(state, findings);
  if (end.leftOut.length > 0) {
    const names = [...new Set(end.leftOut)].join(' or ');
    warnings.push(
      `left out ${counted(end.leftOut.length, 'previous evaluation')}, made at another value of ${names} than the fixed one`,
    );
  }
  const [stopReason, advice] = shortfall(setup, end, state, findings) ?? [];
  if (stopReason) {
    warnings.push('this is the best estimate so far, and may be far from the true posterior');
    return { converged: false, stopReason, advice, warnings };
  }
  const met =
    error <= state.tolerance
      ? 'the estimated error is within the tolerance, and the last checks agreed'
      : `the stopping rule was met, with an estimated error of ${error.toPrecision(2)}`;
  return { converged: true, stopReason: met, warnings };
}

const counted = (count: number, one: string): string => `${count} ${one}${count === 1 ? '' : 's'}`;

export function searchReport({ method, settings }: Setup, modes: number, state?: IterationState): SearchReport {
  const { evaluations = 0, coverage = 0, images = [], climbs = 0 } = state?.search ?? {};
  const report = { evaluations, coverage, severalModes: modes > 1 };
  if (!(method.search.length > 0 && settings.search > 0 && (state?.finished || evaluations > 0))) {
    return { ...report, description: 'not searched for' };
  }
  const steps = [
    images.length > 0 && `${counted(images.length, 'mirror image')} of a known mode`,
    climbs > 0 && `${counted(climbs, 'climb')} from elsewhere`,
  ].filter((step) => step !== false);
  const effort =
    evaluations > 0
      ? `a search of ${counted(evaluations, 'call')}${steps.length > 0 ? `, with ${steps.join(' and ')},` : ''}`
      : 'the values seen';
  const outcome = state?.finished ? `showed no ${modes > 1 ? 'further' : 'other'} mode` : 'was cut short';
  return { ...report, description: `${effort} ${outcome}; a narrow one far from every call cannot be ruled out` };
}
