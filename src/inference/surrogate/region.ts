// A region of parameter space, as the level set of a kernel sum in a whitened frame. Two bound where the surrogate
// applies: the support of the likelihood, and the reach of the good evaluations.
import { compositeProgram, leafProgram } from '../../kernels/program.js';
import { type Matrix, selectRows, vector } from '../../numerics/matrix.js';
import { trainSvm } from '../../numerics/svm.js';
import { kernelMatrix, type Program, weightedKernelSum } from '../../wasm/kernels.js';
import { multiplyTransposed } from '../../wasm/linalg.js';
import { bentCoordinates, type Frame } from './frame.js';

export interface Region {
  readonly frame: Frame;
  /** Of the squared exponential; 0 for a linear kernel. */
  readonly lengthscale: number;
  readonly centres: Matrix;
  readonly weights: Float64Array;
}

/** The variance of the SVM's constant term: broad, so that the boundary's offset is nearly free. */
const BIAS_VARIANCE = 100;
/** The SVM's penalty C: the margin is hard unless points nearly coincide. */
const PENALTY = 1e7;
/** The smoothest and roughest boundaries tried, as lengthscales over √d; a flat one is tried first. */
const BOUNDARY_LENGTHSCALES = [0, 8, 4, 2, 1, 0.5, 0.25, 0.12];
/** A boundary separates the points when each is at least this far toward the edge of the margin. */
const SEPARATED = 0.9;

export const whiten = (frame: Frame, points: Matrix): Matrix =>
  multiplyTransposed(bentCoordinates(frame, new Float64Array(points.columns), points), frame.whitening);

function kernelOf(lengthscale: number, d: number, offset: number): Program {
  const lengthscales = vector(d, () => lengthscale || 1);
  if (lengthscale === 0) return leafProgram({ kind: 'polynomial', variance: 1, shape: 1, offset, lengthscales });
  // With variance l², the slope has unit variance, as in the linear kernel.
  const radial = leafProgram({ kind: 'squaredExponential', variance: lengthscale ** 2, lengthscales });
  return compositeProgram('sum', [radial, leafProgram({ kind: 'constant', variance: offset })]);
}

function level({ frame, lengthscale, centres, weights }: Region, points: Matrix, offset: number): Float64Array {
  return weightedKernelSum(kernelOf(lengthscale, points.columns, offset), centres, weights, whiten(frame, points));
}

/** The smoothest boundary between points labelled +1 and −1, so that a flat wall is learned as flat. */
export function learnSupport(frame: Frame, points: Matrix, labels: Float64Array): Region {
  const z = whiten(frame, points);
  const d = z.columns;
  for (let attempt = 0; ; attempt++) {
    const lengthscale = BOUNDARY_LENGTHSCALES[attempt] * Math.sqrt(d);
    const weights = trainSvm(kernelMatrix(kernelOf(lengthscale, d, BIAS_VARIANCE), z, z), labels, PENALTY);
    // With a squared hinge, a support vector falls short of the margin by its weight over C.
    const separates = weights.every((weight) => Math.abs(weight) < (1 - SEPARATED) * PENALTY);
    if (!separates && attempt < BOUNDARY_LENGTHSCALES.length - 1) continue;
    const kept = Array.from(weights.keys()).filter((i) => weights[i] !== 0);
    return { frame, lengthscale, centres: selectRows(z, kept), weights: Float64Array.from(kept, (i) => weights[i]) };
  }
}

/** The SVM's decision value: above 1 inside the support, below −1 outside it, and in between in doubt. */
export const supportLevel = (support: Region, points: Matrix): Float64Array => level(support, points, BIAS_VARIANCE);

/** The reach's kernel has a lengthscale of this share of its radius, which makes its sum a soft nearest distance. */
const SOFTNESS = 0.25;
/** The log density falls by this times the squared distance beyond the reach. */
const WALL_STIFFNESS = 10;

/** The points within `radius`, in the frame, of any of `anchors`. */
export function reachOf(frame: Frame, anchors: Matrix, radius: number): Region {
  const lengthscale = SOFTNESS * radius;
  return { frame, lengthscale, centres: whiten(frame, anchors), weights: vector(anchors.rows, () => lengthscale ** -2) };
}

/** 0 within reach, and a soft wall in log density beyond it. */
export function reachPenalty(reach: Region, points: Matrix): Float64Array {
  const penalty = level(reach, points, 0);
  const edge = Math.exp(-0.5 / SOFTNESS ** 2);
  for (let i = 0; i < penalty.length; i++) {
    const beyond = penalty[i] >= edge ? 0 : reach.lengthscale * (Math.sqrt(-2 * Math.log(penalty[i])) - 1 / SOFTNESS);
    penalty[i] = -WALL_STIFFNESS * beyond * beyond;
  }
  return penalty;
}
