// Tempered sequential Monte Carlo with differential-evolution moves.
import { sum } from '../../../src/numerics/matrix.js';
import { logSumExp } from '../densities.js';
import { type Source, times } from '../generators.js';
import { type Problem, restricted } from '../problem.js';

const PARTICLES = 1500;
const SWEEPS_PER_STAGE = 25;
const FINAL_SWEEPS = 100;
/** Of the final sweeps, one in this many is kept. */
const THINNING = 5;

export const effectiveSize = (weights: number[]): number => sum(weights) ** 2 / sum(weights.map((w) => w * w));

export function normalise(logWeights: number[]): { weights: number[]; logMean: number } {
  const total = logSumExp(logWeights);
  return { weights: logWeights.map((value) => Math.exp(value - total)), logMean: total - Math.log(logWeights.length) };
}

/** Systematic resampling, for weights that sum to 1. */
export function resample<T>(items: T[], weights: number[], count: number, source: Source): T[] {
  const chosen: T[] = [];
  let due = -source.uniform();
  for (const [i, item] of items.entries()) for (due += weights[i] * count; due > chosen.length; ) chosen.push(item);
  return chosen;
}

/** Cools particles from the prior to the posterior, then runs them on as Markov chains. */
export function temper(problem: Problem, source: Source): number[][] {
  const { uniform } = source;
  const logLikelihood = restricted(problem);
  const at = (x: number[]) => ({ x, value: logLikelihood(x) });
  const prior = times(PARTICLES, () => at(problem.bounds.map(([lower, upper]) => uniform(lower, upper))));
  let particles = prior.filter(({ value }) => value > -Infinity);
  let power = 0;

  const anyPoint = () => particles[Math.floor(uniform(0, particles.length))].x;
  const sweep = () => {
    particles = particles.map((particle) => {
      // A whole difference hops between modes; the shorter ones suit whatever the local scale is.
      const stride = uniform() < 0.1 ? 1 : 0.1 ** uniform();
      const [a, b] = [anyPoint(), anyPoint()];
      const proposal = at(particle.x.map((value, i) => value + stride * (a[i] - b[i])));
      return Math.log(uniform()) < power * (proposal.value - particle.value) ? proposal : particle;
    });
  };

  while (power < 1) {
    const reweigh = (step: number) => normalise(particles.map(({ value }) => step * value));
    let step = Math.min(1 - power, 4 * power || 1);
    while (effectiveSize(reweigh(step).weights) < particles.length / 2) step *= 0.7;
    const { weights } = reweigh(step);
    power = step === 1 - power ? 1 : power + step;
    particles = resample(particles, weights, PARTICLES, source);
    times(SWEEPS_PER_STAGE, sweep);
  }
  const kept = times(FINAL_SWEEPS / THINNING, () => {
    times(THINNING, sweep);
    return particles.map(({ x }) => x);
  });
  return kept.flat();
}
