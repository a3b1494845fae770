// The Gaussian process behind the surrogate. With y the log likelihood, T the temperature and z whitened coordinates,
//
//   warp((y − reference)/T) = exp(γ s) · (−|z|²/2 + quadratic(z) + varying(z) + trend(s))
//
// A log posterior is nearly quadratic in the right coordinates. What is left is a quadratic whose coefficients vary
// smoothly (Hastie and Tibshirani, 1993), with the kernel rbf · (1 + z·z′/c²)². s is the one coordinate, if any, that
// scales all the others' curvature, as an unknown noise level does.
import { Conditioned } from '../../../gp/conditioned.js';
import { compositeProgram, leafProgram } from '../../../kernels/program.js';
import { clamp, type Matrix, matrix, selectRows, vector } from '../../../numerics/matrix.js';
import { kernelDiagonal, type Program } from '../../../wasm/kernels.js';
import { multiplyTransposed } from '../../../wasm/linalg.js';
import { bulkDepth, quadraticTerms } from '../../tuning.js';
import { bentCoordinates, type Whitening } from '../whitening.js';
import { Warp } from './warps.js';

/** The discrete choices of a model. */
export interface Structure {
  /** Which of the terms it has. Only `quadraticPlusRbf` fits the warp, the bends and γ. */
  readonly kind: 'quadratic' | 'quadraticPlusRbf' | 'rbf';
  /** Whether the RBF kernel reads the user's own axes, not the whitened ones. */
  readonly onAxes: boolean;
  /** The coordinate s, or −1 for none. */
  readonly scaleAxis: number;
}

/** Where each hyperparameter is in θ. All but γ, the bends and the exponents are logarithms; amplitudes are standard deviations. */
export const THETA = { power: 0, gain: 1, quadratic: 2, rbf: 3, noise: 4, shaping: 5, varying: 6, bends: 7 } as const;
/** The rest has one entry for each axis, three times over. */
function blockOf(theta: Float64Array, block: number): Float64Array {
  const d = (theta.length - THETA.bends) / 3;
  return theta.subarray(THETA.bends + block * d, THETA.bends + (block + 1) * d);
}
export const bendsOf = (theta: Float64Array): Float64Array => blockOf(theta, 0);
export const lengthscalesOf = (theta: Float64Array): Float64Array => blockOf(theta, 1);
export const exponentsOf = (theta: Float64Array): Float64Array => blockOf(theta, 2);

export interface Hyperparameters {
  readonly structure: Structure;
  readonly whitening: Whitening;
  readonly theta: Float64Array;
  /** If the whitened axes were turned to suit the RBF kernel: the rotation, which the whitening includes. */
  readonly rotation?: Matrix;
}

/** Evaluations, in units of the temperature. */
export interface Training {
  readonly points: Matrix;
  /** (y − reference)/T. */
  readonly values: Float64Array;
  /** The noise variance that came with each value. */
  readonly noiseVariance: Float64Array;
  /** Times the squared shaping scale, a noise variance that makes values far below the peak count for little. */
  readonly shapingNoise: Float64Array;
}

export function subset(
  { points, values, noiseVariance, shapingNoise }: Training,
  indices: ArrayLike<number>,
): Training {
  const pick = (values: Float64Array): Float64Array => vector(indices.length, (j) => values[indices[j]]);
  return {
    points: selectRows(points, indices),
    values: pick(values),
    noiseVariance: pick(noiseVariance),
    shapingNoise: pick(shapingNoise),
  };
}

/** Hyperparameters are settled by this many values, or twice those that fix the quadratic. More would only cost O(n³). */
const ENOUGH = 600;

/** Evenly spaced values of a training set, for work that factors its matrix many times. */
export function thinned(training: Training): Training {
  const { rows, columns } = training.points;
  const most = Math.max(ENOUGH, 2 * quadraticTerms(columns));
  return rows <= most
    ? training
    : subset(
        training,
        vector(most, (j) => Math.floor((j * rows) / most)),
      );
}

/** The prior variance of the constant term, broad beside the depth of any bulk. */
const CONSTANT_VARIANCE = 400;
/** The quadratic kernel is (2 + z·z′)², so linear terms have twice the sd of second-order ones. */
const QUADRATIC_OFFSET = 2;
/** A scale brings this many further terms, each of this prior variance. */
export const TREND_TERMS = 2;
const TREND_VARIANCE = 4;
/** Relative to the prior variance: just above rounding error. */
const JITTER = 1e-14;
const MAX_LOG_SCALE = 30;
/** Below this size of γ s, series replace differences that would cancel. */
export const SMALL_LOG_SCALE = 1e-3;

export interface Features {
  /** What the kernel reads: z, then the bent axes if the RBF kernel is on them, then the two trend terms. */
  readonly inputs: Matrix;
  readonly bent: Matrix;
  /** γ s. */
  readonly logScale: Float64Array;
  /** −|z|²/2. */
  readonly priorMean: Float64Array;
}

export function featuresOf({ structure, whitening, theta }: Hyperparameters, points: Matrix): Features {
  const { rows: n, columns: d } = points;
  const bent = bentCoordinates(whitening, points, bendsOf(theta), exponentsOf(theta));
  const z = multiplyTransposed(bent, whitening.transform).data;
  const width = (structure.onAxes ? 2 * d : d) + (structure.scaleAxis < 0 ? 0 : TREND_TERMS);
  const inputs = width === d ? z : new Float64Array(n * width);
  const [logScale, priorMean] = [new Float64Array(n), new Float64Array(n)];
  const gain = theta[THETA.gain];
  const curvature = structure.kind === 'rbf' ? 0 : -0.5;
  for (let i = 0; i < n; i++) {
    let square = 0;
    for (let k = 0; k < d; k++) {
      square += z[i * d + k] ** 2;
      inputs[i * width + k] = z[i * d + k];
      if (structure.onAxes) inputs[i * width + d + k] = bent.data[i * d + k];
    }
    priorMean[i] = curvature * square;
    if (structure.scaleAxis < 0) continue;
    // The trend is what a constant and a term linear in s become when divided by the scale; at γ = 0, s and s²/2.
    const s = bent.data[i * d + structure.scaleAxis];
    const g = clamp(gain * s, -MAX_LOG_SCALE, MAX_LOG_SCALE);
    const e = Math.exp(-g);
    const second = Math.abs(g) < SMALL_LOG_SCALE ? s * s * (0.5 - g / 3 + (g * g) / 8) : (1 - e - e * g) / gain ** 2;
    logScale[i] = g;
    inputs[(i + 1) * width - 2] = s * e + gain * second;
    inputs[(i + 1) * width - 1] = second;
  }
  return { inputs: matrix(n, width, inputs), bent, logScale, priorMean };
}

/** The terms of the kernel, in this order: constant or trend, quadratic, RBF or its product with a quadratic. */
export function kernelTerms({ structure, theta }: Hyperparameters): Program[] {
  const d = bendsOf(theta).length;
  const first = structure.onAxes ? d : 0;
  const variance = (at: number): number => Math.exp(2 * theta[at]);
  const trend = structure.scaleAxis < 0 ? [] : [first + d, first + d + 1];
  const lengthscales = trend.map(() => TREND_VARIANCE ** -0.5);
  const absent = leafProgram({ kind: 'constant', variance: 0 });
  const quadratic = (variance: number, offset: number, unit: number): Program =>
    leafProgram({ kind: 'polynomial', variance, shape: 2, offset, lengthscales: vector(d, () => unit) });
  const rbf = leafProgram({
    kind: 'squaredExponential',
    variance: variance(THETA.rbf),
    lengthscales: lengthscalesOf(theta).map(Math.exp),
    columns: vector(d, (k) => first + k),
  });
  return [
    leafProgram({
      kind: 'polynomial',
      variance: structure.kind === 'rbf' ? 1 : 1 + variance(THETA.quadratic),
      shape: 1,
      offset: CONSTANT_VARIANCE,
      columns: trend,
      lengthscales,
    }),
    structure.kind === 'rbf' ? absent : quadratic(variance(THETA.quadratic), QUADRATIC_OFFSET, 1),
    structure.kind === 'quadratic'
      ? absent
      : structure.kind === 'rbf'
        ? rbf
        : compositeProgram('product', [rbf, quadratic(1, 1, Math.exp(theta[THETA.varying]))]),
  ];
}

export const warpOf = ({ theta }: Hyperparameters): Warp =>
  new Warp(Math.exp(theta[THETA.power]), bulkDepth(bendsOf(theta).length));

/** Evaluations as the zero-mean process sees them. `logJacobian` is the log of ∂(what it sees)/∂value. */
export function observe(hyper: Hyperparameters, training: Training) {
  const features = featuresOf(hyper, training.points);
  const { values, noiseVariance, shapingNoise } = training;
  const n = values.length;
  const warp = warpOf(hyper);
  const [level, shaping] = [THETA.noise, THETA.shaping].map((at) => Math.exp(2 * hyper.theta[at]));
  const logJacobian = vector(n, (i) => (warp.power - 1) * warp.logDepth(values[i]) - features.logScale[i]);
  return {
    x: features.inputs,
    y: vector(n, (i) => warp.apply(values[i]) * Math.exp(-features.logScale[i]) - features.priorMean[i]),
    noise: vector(n, (i) => Math.exp(2 * logJacobian[i]) * (level + noiseVariance[i] + shaping * shapingNoise[i])),
    logJacobian,
    features,
  };
}

export function condition(terms: Program[], { x, y, noise }: Conditioned['data']): Conditioned {
  return Conditioned.on(compositeProgram('sum', terms), { x, y, noise }, JITTER);
}

/** Σ residual²/noise. A residual is the point's weight times all that was added to its variance, jitter included. */
export function chiSquare({ program, data, weights, jitter }: Conditioned): number {
  const prior = kernelDiagonal(program, data.x);
  return weights.reduce(
    (total, weight, i) => total + (weight * (data.noise[i] + jitter * prior[i])) ** 2 / data.noise[i],
    0,
  );
}
