import { infer } from '../../src/index.js';
import type { Outcome } from './compare.js';
import { coordinates, type Instance, toOptions } from './problem.js';
import { type Score, score } from './score.js';

const DRAWS = 4000;

export interface Run extends Outcome, Score {
  seed: number;
  logZSd: number;
  /** Whether the error of logZ is within 2 sd, the reference's own error included. */
  covered: boolean;
  stopReason: string;
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Runs `infer` once and scores it. A run that throws has failed. */
export async function runOnce(problem: string, instance: Instance, seed: number, options: object): Promise<Run> {
  let evaluations = 0;
  let likelihoodSeconds = 0;
  const logLikelihood = (x: ArrayLike<number>) => {
    const before = cpuSeconds();
    const value = instance.logLikelihood(x);
    likelihoodSeconds += cpuSeconds() - before;
    evaluations++;
    return value;
  };
  const began = cpuSeconds();
  const costs = () => ({ problem, seed, evaluations, cpuSeconds: cpuSeconds() - began - likelihoodSeconds });
  try {
    const posterior = await infer({ ...toOptions({ ...instance, logLikelihood }), seed, ...options });
    const draws = posterior.draws(DRAWS);
    const { value: logZ, sd: logZSd } = posterior.logEvidence;
    const { reference } = instance;
    return {
      ...costs(),
      ...score(reference, { samples: draws.map((draw) => coordinates(instance, draw)), logZ }),
      logZSd,
      covered: Math.abs(logZ - reference.logZ) <= 2 * Math.hypot(logZSd, reference.logZError),
      claimedConverged: posterior.converged,
      stopReason: posterior.stopReason,
    };
  } catch (error) {
    const unscored = { gsKL: Infinity, mmtv: 1, dLogZ: null, ok: false, logZSd: Infinity, covered: false };
    return { ...costs(), ...unscored, claimedConverged: false, stopReason: `threw ${error}` };
  }
}
