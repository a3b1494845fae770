// Sequential Monte Carlo (Del Moral, Doucet and Jasra, 2006) on a cheap density: particles are reweighted, resampled and
// moved along the path
//
//   proposal^(1 − blend) · (prior · likelihood^beta)^blend

import { Gaussian } from '../numerics/gaussian.js';
import { argmax, concatenate, type Matrix, matrix, selectRows, stack } from '../numerics/matrix.js';
import { effectiveSize, moments, normalise, resample } from '../numerics/moments.js';
import type { Random } from '../numerics/random.js';
import { logSumExp } from '../numerics/special.js';
import { drawMixture, fitMixture, logMixture, type Mixture, responsibilities } from './mixture.js';

/** Points with the two parts of their log density. */
export interface Particles {
  readonly points: Matrix;
  readonly logLikelihood: Float64Array;
  /** Includes whatever else is not tempered; −Infinity where there is no mass. */
  readonly logPrior: Float64Array;
}

export type Target = (points: Matrix) => Particles;

/** Equally weighted particles of prior · likelihood^beta, and the log of its integral. */
export interface Population extends Particles {
  /** One over the temperature. */
  readonly beta: number;
  readonly logMass: number;
}

export function logDensity({ logLikelihood, logPrior }: Particles, beta: number): Float64Array {
  const density = logPrior.slice();
  for (let i = 0; i < density.length; i++) density[i] += beta * logLikelihood[i];
  return density;
}

export function select({ points, logLikelihood, logPrior }: Particles, indices: ArrayLike<number>): Particles {
  const pick = (values: Float64Array): Float64Array => selectRows(matrix(values.length, 1, values), indices).data;
  return { points: selectRows(points, indices), logLikelihood: pick(logLikelihood), logPrior: pick(logPrior) };
}

/** The particles of several sets, one set after another. */
export function joined(parts: readonly Particles[]): Particles {
  return {
    points: parts.map(({ points }) => points).reduce(stack),
    logLikelihood: parts.map(({ logLikelihood }) => logLikelihood).reduce(concatenate),
    logPrior: parts.map(({ logPrior }) => logPrior).reduce(concatenate),
  };
}

/** About `count` particles from all the populations, weighted for the last by the balance heuristic (Veach and Guibas, 1995). */
export function pool(populations: readonly Population[], count: number): Particles & { logWeights: Float64Array } {
  const each = Math.min(Math.ceil(count / populations.length), ...populations.map(({ points }) => points.rows));
  const pooled = joined(populations.map((population) => select(population, [...Array(each).keys()])));
  const logWeights = pooled.logLikelihood.map((value) => {
    const densities = populations.map(({ beta, logMass }) => beta * value - logMass);
    return densities[populations.length - 1] - logSumExp(densities);
  });
  return { ...pooled, logWeights };
}

/** Particles count as Gaussian while their log density differs from one by less than this variance, for each dimension. */
const GAUSSIAN_MISFIT = 0.12;

/** A mixture that follows equally weighted particles. Most are near enough Gaussian to spare the search for one. */
export function fitProposal(
  particles: Particles,
  beta: number,
  mostComponents: number,
  random: Random,
  warm?: Mixture,
): Mixture {
  const { rows, columns } = particles.points;
  const gaussian = Gaussian.around(particles.points);
  const density = logDensity(particles, beta);
  const misfit = gaussian.distances(particles.points).map((square, i) => density[i] + square / 2);
  if (moments(matrix(rows, 1, misfit)).covariance.data[0] < GAUSSIAN_MISFIT * columns) return [{ weight: 1, gaussian }];
  return fitMixture(particles.points, mostComponents, random, warm);
}

/** The share of the particles that a step along the path keeps, in effect. */
const KEPT = 0.4;
/** A proposal fits if its draws keep this share. */
const FITTING = 0.6;
const BISECTIONS = 8;
/** Far more steps than any path needs; past them, the rest is taken at once. */
const MAX_STEPS = 40;
const ACCEPTED_MOVES = 1.2;
const MAX_MOVES = 8;
/** Step sizes adapt toward this acceptance rate. */
const ACCEPTANCE = 0.3;
/** The share of differential-evolution steps that are whole differences, and so can jump between modes. */
const JUMPS = 0.1;
/** Once Crank–Nicolson steps are this short, they follow a mixture of up to so many components. */
const SHORT_TURN = 0.4;
const RIDGE_COMPONENTS = 8;

/** The longest step, up to `most`, for which the weights exp(step · slope) keep enough particles. */
function stepLength(slopes: Float64Array, most: number): number {
  const top = slopes[argmax(slopes)];
  const weights = new Float64Array(slopes.length);
  const keeps = (step: number): number => {
    for (let i = 0; i < slopes.length; i++) weights[i] = Math.exp(step * (slopes[i] - top));
    return effectiveSize(weights);
  };
  const wanted = KEPT * slopes.reduce((alive, slope) => alive + Number(slope > -Infinity), 0);
  if (keeps(most) >= wanted) return most;
  // Bisect the logarithm, as slopes may span many orders of magnitude.
  let [short, long] = [most * 1e-12, most];
  for (let i = 0; i < BISECTIONS; i++) {
    const middle = Math.sqrt(short * long);
    if (keeps(middle) >= wanted) short = middle;
    else long = middle;
  }
  return short;
}

export class Sampler {
  /** Step sizes of the two kinds of move. */
  #turn = 1;
  #stride = 0.7;
  #components = 1;

  constructor(
    private readonly target: Target,
    private readonly random: Random,
    /** Moves go on until each particle has made this many, on average. */
    private readonly moves = ACCEPTED_MOVES,
    /** A mixture that is known to fit the target, for the moves to follow. Otherwise they fit their own. */
    private readonly guide?: Mixture,
  ) {}

  /** Anneals from a proposal to the target at `beta`. Undefined if no draw of the proposal has any mass. */
  start(proposal: Mixture, beta: number, count: number): Population | undefined {
    let particles = this.target(drawMixture(proposal, count, this.random));
    if (!particles.logPrior.some((value) => value > -Infinity)) return undefined;
    let logMass = 0;
    for (let blend = 0, steps = 0; blend < 1; steps++) {
      const base = logMixture(proposal, particles.points);
      const slopes = logDensity(particles, beta).map((value, i) => value - base[i]);
      const step = steps < MAX_STEPS ? stepLength(slopes, 1 - blend) : 1 - blend;
      blend = step === 1 - blend ? 1 : blend + step;
      const logWeights = slopes.map((slope) => step * slope);
      logMass += logSumExp(logWeights) - Math.log(count);
      // A proposal that fits gives few copies, which need no spreading.
      if (step === 1 && effectiveSize(normalise(logWeights)) > FITTING * count) {
        return { ...this.#resample(particles, logWeights, count), beta, logMass };
      }
      particles = this.resampleMove(particles, logWeights, count, (scored) => {
        const density = logDensity(scored, beta);
        if (blend === 1) return density;
        return logMixture(proposal, scored.points).map((value, i) => (1 - blend) * value + blend * density[i]);
      });
    }
    return { ...particles, beta, logMass };
  }

  /** One step of cooling, to `coolest` at most. */
  cool(population: Population, maxBeta: number): Population {
    const { logLikelihood, points } = population;
    const step = stepLength(logLikelihood, maxBeta - population.beta);
    const beta = step === maxBeta - population.beta ? maxBeta : population.beta + step;
    const logWeights = logLikelihood.map((value) => step * value);
    const logMass = population.logMass + logSumExp(logWeights) - Math.log(points.rows);
    return {
      ...this.resampleMove(population, logWeights, points.rows, (scored) => logDensity(scored, beta)),
      beta,
      logMass,
    };
  }

  /** Resamples to `count` particles, in random order, and spreads the copies by Metropolis moves on `density`. */
  resampleMove(
    weighted: Particles,
    logWeights: Float64Array,
    count: number,
    density: (scored: Particles) => Float64Array,
  ): Particles {
    const { random } = this;
    const particles = this.#resample(weighted, logWeights, count);
    const { columns: d, data } = particles.points;
    const current = density(particles);
    // On a thin curved ridge one Gaussian fits nowhere, and its steps shrink. Each stretch then gets its own.
    if (this.#components === 1 && this.#turn < SHORT_TURN) [this.#components, this.#turn] = [RIDGE_COMPONENTS, 1];
    const mixture = this.guide ?? fitMixture(particles.points, this.#components, random);
    for (let move = 0, made = 0; move < MAX_MOVES && made < this.moves; move++) {
      const turning = move % 2 === 0;
      const { points, logRatio } = turning
        ? this.#crankNicolson(particles.points, mixture)
        : this.#differences(particles.points);
      const proposed = this.target(points);
      const next = density(proposed);
      let accepted = 0;
      for (let i = 0; i < count; i++) {
        const gain = next[i] - current[i] + logRatio[i];
        if (!(gain > 0 || random.uniform() < Math.exp(gain))) continue;
        for (let at = i * d; at < (i + 1) * d; at++) data[at] = points.data[at];
        particles.logLikelihood[i] = proposed.logLikelihood[i];
        particles.logPrior[i] = proposed.logPrior[i];
        current[i] = next[i];
        accepted += 1 / count;
      }
      made += accepted;
      const change = Math.exp(2 * (accepted - ACCEPTANCE));
      if (turning) this.#turn = Math.min(1, this.#turn * change);
      else this.#stride *= change;
    }
    return particles;
  }

  #resample(weighted: Particles, logWeights: Float64Array, count: number): Particles {
    return select(weighted, this.random.shuffle(resample(normalise(logWeights), count, this.random.uniform())));
  }

  /**
   * Preconditioned Crank–Nicolson (Cotter et al., 2013): x′ = m + √(1 − t²)(x − m) + t ε, for a component drawn by its
   * share of x. That leaves the mixture invariant, and at t = 1 draws from the component afresh.
   */
  #crankNicolson(from: Matrix, mixture: Mixture): { points: Matrix; logRatio: Float64Array } {
    const { rows, columns: d, data } = from;
    const kept = Math.sqrt(1 - this.#turn ** 2);
    const points = matrix(rows, d);
    const { shares, logDensity: before } = responsibilities(mixture, from);
    for (let i = 0; i < rows; i++) {
      let c = 0;
      for (let left = this.random.uniform() - shares[0][i]; left > 0 && c + 1 < shares.length; ) left -= shares[++c][i];
      const { gaussian } = mixture[c];
      for (let k = 0; k < d; k++)
        points.data[i * d + k] = gaussian.mean[k] + kept * (data[i * d + k] - gaussian.mean[k]);
      gaussian.scatter(points, i, this.#turn, this.random);
    }
    return { points, logRatio: responsibilities(mixture, points).logDensity.map((after, i) => before[i] - after) };
  }

  /** Differential evolution: x′ = x + γ(a − b), for two other particles. */
  #differences({ rows, columns: d, data }: Matrix): { points: Matrix; logRatio: Float64Array } {
    const { random } = this;
    const points = matrix(rows, d);
    for (let i = 0; i < rows; i++) {
      const [a, b] = [random.integer(rows) * d, random.integer(rows) * d];
      const gamma = random.uniform() < JUMPS ? 1 : (2 * random.uniform() * this.#stride) / Math.sqrt(d);
      for (let k = 0; k < d; k++) points.data[i * d + k] = data[i * d + k] + gamma * (data[a + k] - data[b + k]);
    }
    return { points, logRatio: new Float64Array(rows) };
  }
}
