import type { Conditioned } from '../../../gp/conditioned.js';
import { concatenate, type Matrix, stack, sum, vector } from '../../../numerics/matrix.js';
import { UCB_SDS } from '../../tuning.js';
import type { Surrogate } from '../surrogate.js';
import { LEAST_SHAPING, NOISE_FLOOR } from './hyperpriors.js';
import {
  condition,
  featuresOf,
  type Hyperparameters,
  kernelTerms,
  observe,
  THETA,
  type Training,
  warpOf,
} from './model.js';
import type { Warp } from './warps.js';

/** How log likelihoods map to the values that the model sees: (y − reference)/temperature. */
export interface Scaling {
  readonly reference: number;
  readonly temperature: number;
}

/** A few times the least noise that a model may have. */
const EXACT_NOISE = 5 * NOISE_FLOOR;

/** The fitted model of the log likelihood, in the user's units. */
export class QuadraticGp implements Surrogate {
  readonly #warp: Warp;

  constructor(
    readonly hyper: Hyperparameters,
    readonly scaling: Scaling,
    readonly training: Training,
    readonly gp: Conditioned = condition(kernelTerms(hyper), observe(hyper, training)),
  ) {
    this.#warp = warpOf(hyper);
  }

  /** The sd of the scatter that it puts down to noise, beyond any that was declared. */
  get learnedNoiseSd(): number {
    return Math.exp(this.hyper.theta[THETA.noise]) * this.scaling.temperature;
  }

  /** The sd of a new value about the function: that noise, and the root mean square of what was declared near the peak. */
  get noiseSd(): number {
    const declared = this.training.noiseVariance.filter((_, i) => this.training.shapingNoise[i] === 0);
    return Math.hypot(this.learnedNoiseSd, this.scaling.temperature * Math.sqrt(sum(declared) / declared.length || 0));
  }

  /** Whether it is a bare quadratic that needs no noise of any kind to pass through every value. */
  get isExact(): boolean {
    const { structure, theta } = this.hyper;
    const shaping = Math.max(0, Math.exp(theta[THETA.shaping]) - 2 * LEAST_SHAPING);
    const remotest = shaping * Math.sqrt(Math.max(...this.training.shapingNoise));
    return structure.kind === 'quadratic' && Math.hypot(this.noiseSd, remotest) < EXACT_NOISE;
  }

  mean(points: Matrix): Float64Array {
    const { warped } = this.#latent(points);
    for (let i = 0; i < warped.length; i++) warped[i] = this.#unwarp(warped[i]);
    return warped;
  }

  predict(points: Matrix): { mean: Float64Array; sd: Float64Array } {
    const latent = this.#latent(points);
    const sd = this.gp.variance(latent.inputs).map(Math.sqrt);
    const { mean, slope } = this.#linearise(latent, sd);
    return { mean, sd: sd.map((value, i) => value * slope[i]) };
  }

  extrapolatesTo(): boolean {
    return this.isExact;
  }

  /** The same process given further values, in O(n²) for each. */
  extend(added: Training): QuadraticGp {
    const old = this.training;
    const training = {
      points: stack(old.points, added.points),
      values: concatenate(old.values, added.values),
      noiseVariance: concatenate(old.noiseVariance, added.noiseVariance),
      shapingNoise: concatenate(old.shapingNoise, added.shapingNoise),
    };
    return new QuadraticGp(this.hyper, this.scaling, training, this.gp.extend(observe(this.hyper, added)));
  }

  toJSON() {
    const { structure, whitening, theta } = this.hyper;
    return { type: 'quadraticGp', structure, whitening, theta, scaling: this.scaling, training: this.training };
  }

  covariance(points: Matrix): Matrix {
    const latent = this.#latent(points);
    const covariance = this.gp.covariance(latent.inputs);
    const { rows: n, data } = covariance;
    const { slope } = this.#linearise(
      latent,
      vector(n, (i) => Math.sqrt(Math.max(0, data[i * n + i]))),
    );
    for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) data[i * n + j] *= slope[i] * slope[j];
    return covariance;
  }

  #latent(points: Matrix): { inputs: Matrix; warped: Float64Array; logScale: Float64Array } {
    const { inputs, logScale, priorMean } = featuresOf(this.hyper, points);
    const warped = this.gp.mean(inputs);
    for (let i = 0; i < warped.length; i++)
      warped[i] = (warped[i] + priorMean[i]) * (logScale[i] === 0 ? 1 : Math.exp(logScale[i]));
    return { inputs, warped, logScale };
  }

  /** The mean, and the log likelihood's change for each unit of the process, whose sd is given. */
  #linearise({ warped, logScale }: { warped: Float64Array; logScale: Float64Array }, sd: Float64Array) {
    const mean = vector(sd.length, (i) => this.#unwarp(warped[i]));
    const slope = vector(sd.length, (i) => {
      // A warp makes errors lopsided, and it is the rise that matters.
      const step = UCB_SDS * sd[i];
      return (this.#unwarp(warped[i] + step * Math.exp(logScale[i])) - mean[i]) / step || 0;
    });
    return { mean, slope };
  }

  #unwarp(warped: number): number {
    return this.scaling.reference + this.scaling.temperature * this.#warp.invert(warped);
  }
}
