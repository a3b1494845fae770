// Kernel matrices, and the Gaussian process formulas that are fused with them so that no large matrix is copied.
import { type Matrix, matrix, transpose } from '../numerics/matrix.js';
import {
  begin,
  beginTriangle,
  beginWith,
  padded,
  put,
  reserve,
  reserveZeros,
  type Triangle,
  take,
  view,
  write,
} from './arena.js';
import { type Address, core } from './core.js';
import { beginWithNegatedInverse, finishFactor, putNegatedPanels, putPanels, takePanels } from './linalg.js';

/** A kernel as the core reads it (see assembly/kernels/node.ts). */
export interface Program {
  readonly code: Float64Array;
  /** Levels of sums and products. */
  readonly depth: number;
}

/** Doubles in a strip: four rows of `STRIP_COLUMNS` in assembly/kernels/builds.ts. */
const STRIP_LENGTH = 4 * 128;
/** Points handled at once, so that memory does not grow with the size of a batch. */
const CHUNK = 64;
const MEAN_CHUNK = 4096;

/** Scratch for two panels of points, two strips for each level of the program and five for a leaf. */
export const reserveScratch = (program: Program, d: number): Address =>
  reserve(8 * d + (2 * program.depth + 5) * STRIP_LENGTH);

const rowRange = ({ columns, data }: Matrix, first: number, count: number): Float64Array =>
  data.subarray(first * columns, (first + count) * columns);

/** Builds k(a, b) in panels. */
function putCross(program: Program, a: Matrix, b: Matrix): Address {
  const panels = reserve(padded(a.rows) * padded(b.rows));
  const free = reserveScratch(program, a.columns);
  core().crossKernel(panels, put(program.code), put(a.data), a.rows, put(b.data), b.rows, a.columns, free);
  return panels;
}

/** k(a, b). */
export function kernelMatrix(program: Program, a: Matrix, b: Matrix): Matrix {
  begin();
  return takePanels(putCross(program, a, b), a.rows, b.rows);
}

/** k(a_i, a_i) for each point. */
export function kernelDiagonal(program: Program, a: Matrix): Float64Array {
  begin();
  const out = reserve(a.rows);
  core().diagonalKernel(out, put(program.code), put(a.data), a.rows, a.columns, reserveScratch(program, a.columns));
  return take(out, a.rows);
}

/** The factor of k(x, x) + diag(noise). Given that of the first rows of x, each further row costs O(n²). */
export function factorKernel(program: Program, x: Matrix, noise: Float64Array, known?: Triangle): Triangle {
  const triangle = beginTriangle(x.rows, known);
  const firstPanel = (known?.size ?? 0) >> 2;
  const free = reserveScratch(program, x.columns);
  core().gramKernel(triangle, put(program.code), put(x.data), x.rows, x.columns, put(noise), firstPanel, free);
  return finishFactor(core().cholesky(triangle, firstPanel, x.rows), x.rows, known);
}

/** k(points, x) · weights. */
export function weightedKernelSum(program: Program, x: Matrix, weights: Float64Array, points: Matrix): Float64Array {
  begin();
  const d = x.columns;
  const chunk = Math.min(MEAN_CHUNK, points.rows);
  const [code, nodes, alpha, free] = [put(program.code), put(x.data), put(weights), reserveScratch(program, d)];
  const [batch, out] = [reserve(chunk * d), reserve(padded(chunk))];
  const sums = new Float64Array(points.rows);
  for (let first = 0; first < points.rows; first += chunk) {
    const count = Math.min(chunk, points.rows - first);
    write(batch, rowRange(points, first, count));
    core().weightedKernelSum(out, code, batch, count, nodes, x.rows, d, alpha, free);
    sums.set(view().subarray(out / 8, out / 8 + count), first);
  }
  return sums;
}

/** For each point p: k(p, x) · weights, and k(p, p) − |L⁻¹ k(x, p)|², which rounding can make slightly negative. */
export function posteriorMoments(
  program: Program,
  x: Matrix,
  factor: Triangle,
  weights: Float64Array,
  points: Matrix,
): { mean: Float64Array; variance: Float64Array } {
  const triangle = beginWith(factor);
  const { rows: n, columns: d } = x;
  const [code, nodes, alpha, free] = [put(program.code), put(x.data), put(weights), reserveScratch(program, d)];
  const [batch, panels] = [reserve(CHUNK * d), reserve(CHUNK * padded(n))];
  const [sums, prior, explained] = [reserve(CHUNK), reserve(CHUNK), reserve(CHUNK)];
  const [mean, variance] = [new Float64Array(points.rows), new Float64Array(points.rows)];
  for (let first = 0; first < points.rows; first += CHUNK) {
    const count = Math.min(CHUNK, points.rows - first);
    write(batch, rowRange(points, first, count));
    core().diagonalKernel(prior, code, batch, count, d, free);
    core().crossKernel(panels, code, batch, count, nodes, n, d, free);
    core().multiplyVector(sums, panels, alpha, count, n);
    core().solveLowerPanels(triangle, n, panels, count);
    core().sumSquares(explained, panels, count, padded(n));
    const doubles = view();
    for (let i = 0; i < count; i++) {
      mean[first + i] = doubles[sums / 8 + i];
      variance[first + i] = doubles[prior / 8 + i] - doubles[explained / 8 + i];
    }
  }
  return { mean, variance };
}

/** k(a, b) − k(a, x) K⁻¹ k(x, b). */
export function posteriorCovariance(program: Program, x: Matrix, factor: Triangle, a: Matrix, b: Matrix): Matrix {
  const triangle = beginWith(factor);
  const whiten = (points: Matrix): Address => {
    const panels = putCross(program, points, x);
    core().solveLowerPanels(triangle, x.rows, panels, points.rows);
    return panels;
  };
  const left = whiten(a);
  const right = b === a ? left : whiten(b);
  const covariance = putCross(program, a, b);
  core().subtractProducts(covariance, left, right, a.rows, b.rows, padded(x.rows));
  return takePanels(covariance, a.rows, b.rows);
}

export interface KernelGradient {
  /** In the logarithm of each entry of the program's code. */
  readonly code: Float64Array;
  /** In each diagonal entry of K, and so in each point's noise variance. */
  readonly diagonal: Float64Array;
  /** In each coordinate of each point, if asked for; right only for radial and polynomial kernels. */
  readonly inputs: Float64Array;
}

/**
 * The gradient of ½ tr(W K) at fixed W = Σ u uᵀ − K⁻¹, summed over the rows u of `vectors`.
 * With the single row K⁻¹y, it is the gradient of the log marginal likelihood. `jitter` is the share of each
 * k(x_i, x_i) that was added to K.
 */
export function kernelGradient(
  program: Program,
  x: Matrix,
  factor: Triangle,
  vectors: Matrix,
  wantsInputs = false,
  jitter = 0,
): KernelGradient {
  const weights = beginWithNegatedInverse(factor);
  const { rows: n, columns: d } = x;
  const u = vectors.rows === 1 ? matrix(n, 1, vectors.data) : transpose(vectors);
  const [gradient, diagonal] = [reserveZeros(program.code.length), reserve(n)];
  const inputs = wantsInputs ? reserveZeros(2 * n * d) : 0;
  const [code, nodes, free] = [put(program.code), put(x.data), reserveScratch(program, d)];
  core().kernelGradient(
    gradient,
    diagonal,
    inputs,
    code,
    nodes,
    n,
    d,
    weights,
    putPanels(u),
    putNegatedPanels(u),
    u.columns,
    jitter,
    free,
  );
  return {
    code: take(gradient, program.code.length),
    diagonal: take(diagonal, n),
    inputs: take(inputs, wantsInputs ? n * d : 0),
  };
}
