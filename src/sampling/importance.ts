// The final, careful sample of a density: importance sampling from a mixture fitted to annealed particles.
import { effectiveSize, normalise } from '../numerics/moments.js';
import type { Random } from '../numerics/random.js';
import { logSumExp } from '../numerics/special.js';
import { blended, drawMixture, logMixture, type Mixture } from './mixture.js';
import { fitProposal, logDensity, type Particles, Sampler, type Target } from './smc.js';

export interface WeightedSample extends Particles {
  /** They sum to one. */
  readonly weights: Float64Array;
  readonly effectiveSize: number;
  /** The log of the density's integral, and its sampling error. */
  readonly logMass: number;
  readonly logMassSd: number;
}

export const NO_VOLUME =
  'no point with any mass could be drawn; a constraint must leave some volume, so it cannot be an equality';

const PARTICLES = 1000;
const DRAWS = 6000;
const COMPONENTS = 16;
/** The proposal is refitted, and the draws doubled, until the sample is worth this many or the attempts run out. */
const WANTED_SIZE = 3500;
const ATTEMPTS = 3;
/** The share of draws that come from the broad starting proposal, which bounds the weights in the tails. */
const DEFENCE = 0.1;

/** With `beta` below 1, particles at that inverse temperature shape the defence, which then follows a ridge to its ends. */
export function sampleTarget(
  target: Target,
  start: Mixture,
  random: Random,
  { beta = 1, attempts = ATTEMPTS } = {},
): WeightedSample {
  const d = start[0].gaussian.mean.length;
  const sampler = new Sampler(target, random);
  const count = PARTICLES + 3 * d * d;
  let population = sampler.start(start, beta, count);
  if (!population) throw new RangeError(NO_VOLUME);
  const [defence, share] =
    beta < 1
      ? [blended(fitProposal(population, beta, COMPONENTS, random), start, DEFENCE), 3 * DEFENCE]
      : [start, DEFENCE];
  while (population.beta < 1) population = sampler.cool(population, 1);
  let particles: Particles = population;
  for (let attempt = 1; ; attempt++) {
    const fitted = fitProposal(particles, 1, COMPONENTS, random);
    const proposal = blended(fitted, defence, share);
    const draws = target(drawMixture(proposal, DRAWS * 2 ** (attempt - 1), random));
    const base = logMixture(proposal, draws.points);
    const logWeights = logDensity(draws, 1).map((value, i) => value - base[i]);
    const weights = normalise(logWeights);
    const worth = effectiveSize(weights);
    if (worth >= WANTED_SIZE || attempt === attempts) {
      const logMassSd = Math.sqrt(Math.max(0, 1 / worth - 1 / weights.length));
      return {
        ...draws,
        weights,
        effectiveSize: worth,
        logMass: logSumExp(logWeights) - Math.log(weights.length),
        logMassSd,
      };
    }
    particles = sampler.resampleMove(draws, logWeights, count * (attempt + 1), (scored) => logDensity(scored, 1));
  }
}
