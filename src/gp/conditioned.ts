import { Factor } from '../linalg/cholesky.js';
import { concatenate, dot, type Matrix, matrix, stack, vector } from '../numerics/matrix.js';
import type { Triangle } from '../wasm/arena.js';
import {
  factorKernel,
  type KernelGradient,
  kernelDiagonal,
  kernelGradient,
  type Program,
  posteriorCovariance,
  posteriorMoments,
  weightedKernelSum,
} from '../wasm/kernels.js';
import { inverseDiagonal, NotPositiveDefiniteError, solveVector } from '../wasm/linalg.js';

/** Jitter, relative to the prior variance at each point: the first tried, and the factor between tries. */
const FIRST_JITTER = 1e-14;
const JITTER_GROWTH = 100;

/** Runs `factor` with the given jitter, and then with more for as long as the matrix is not positive definite. */
export function withJitter<Result>(jitter: number, factor: (jitter: number) => Result): Result {
  try {
    return factor(jitter);
  } catch (error) {
    if (!(error instanceof NotPositiveDefiniteError) || jitter >= 1) throw error;
    return withJitter(Math.max(FIRST_JITTER, jitter * JITTER_GROWTH), factor);
  }
}

/** Observations of a zero-mean process: values `y` at the rows of `x`, each with a noise variance. */
export interface Observations {
  readonly x: Matrix;
  readonly y: Float64Array;
  readonly noise: Float64Array;
}

/**
 * A zero-mean Gaussian process at fixed hyperparameters, given observations. Every model in the package is built on
 * this one; it checks nothing and scales nothing.
 */
export class Conditioned {
  readonly factor: Factor;
  /** K⁻¹y. */
  readonly weights: Float64Array;

  private constructor(
    readonly program: Program,
    readonly data: Observations,
    /** The share of each point's prior variance that was added to its noise to make K factor. */
    readonly jitter: number,
    triangle: Triangle,
  ) {
    this.factor = new Factor(triangle);
    this.weights = solveVector(triangle, data.y, 'both');
  }

  /** Conditions on `data`, with at least the given jitter and more if K needs it. `known` factors its first rows. */
  static on(program: Program, data: Observations, jitter = 0, known?: Triangle): Conditioned {
    return withJitter(jitter, (tried) => {
      const prior = tried > 0 ? kernelDiagonal(program, data.x) : undefined;
      // Where the prior variance is zero, so is the whole row of K, and any positive number will do.
      const noise = prior ? vector(prior.length, (i) => data.noise[i] + tried * (prior[i] || 1)) : data.noise;
      const triangle = factorKernel(program, data.x, noise, tried === jitter ? known : undefined);
      return new Conditioned(program, data, tried, triangle);
    });
  }

  /** The same process given further observations, in O(n²) for each. */
  extend({ x, y, noise }: Observations): Conditioned {
    const old = this.data;
    const data = { x: stack(old.x, x), y: concatenate(old.y, y), noise: concatenate(old.noise, noise) };
    return Conditioned.on(this.program, data, this.jitter, this.factor.triangle);
  }

  mean(points: Matrix): Float64Array {
    return weightedKernelSum(this.program, this.data.x, this.weights, points);
  }

  /** Of the noise-free function; never negative. */
  variance(points: Matrix): Float64Array {
    return this.predict(points).variance;
  }

  /** The mean and the variance together, at the cost of the variance. */
  predict(points: Matrix): { mean: Float64Array; variance: Float64Array } {
    const moments = posteriorMoments(this.program, this.data.x, this.factor.triangle, this.weights, points);
    const { variance } = moments;
    for (let i = 0; i < variance.length; i++) if (variance[i] < 0) variance[i] = 0;
    return moments;
  }

  covariance(a: Matrix, b: Matrix = a): Matrix {
    return posteriorCovariance(this.program, this.data.x, this.factor.triangle, a, b);
  }

  /** −½ (yᵀK⁻¹y + log det K + n log 2π). */
  get logMarginalLikelihood(): number {
    const { y } = this.data;
    return -0.5 * (dot(y, this.weights) + this.factor.logDeterminant + y.length * Math.log(2 * Math.PI));
  }

  /** The gradient of the log marginal likelihood. In `y`, it is minus `weights`. */
  gradient(wantsInputs = false): KernelGradient {
    const alpha = matrix(1, this.weights.length, this.weights);
    return kernelGradient(this.program, this.data.x, this.factor.triangle, alpha, wantsInputs, this.jitter);
  }

  /** Each value less its prediction from the others, (K⁻¹y)_i/K⁻¹_ii, and the variance of that, 1/K⁻¹_ii. */
  leaveOneOut(): { residual: Float64Array; variance: Float64Array } {
    const variance = inverseDiagonal(this.factor.triangle).map((precision) => 1 / precision);
    return { residual: variance.map((v, i) => v * this.weights[i]), variance };
  }
}
