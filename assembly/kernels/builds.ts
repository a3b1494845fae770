// Kernel matrices and what is summed over them. Points are row-major, with d coordinates.
// `free` is scratch for two panels of points and the strips that the program needs.
import { addPanelTimesVector } from '../linalg/products';
import { subtractProduct } from '../linalg/tile';
import { add, COLUMN, get, packPanel, padTriangle, panelCount, set, sumLanes, TILE, trianglePanel } from '../panels';
import { Strip } from './node';
import { differentiate, evaluate } from './tree';

/** Columns in a strip at most: a few strips and their points then stay in the first-level cache. */
const STRIP_COLUMNS: usize = 128;

/** Takes points `first` to `first + 3` of `count` as the panel, and returns the scratch left for strips. */
function loadPanel(points: usize, first: usize, count: usize, d: usize, free: usize): usize {
  packPanel(free, points + 8 * first * d, count - first, d, d);
  Strip.panel = free;
  Strip.dimension = d;
  return free + 2 * d * COLUMN;
}

/** Takes a strip's worth of `points`, from `first` and before `end`, as the columns. */
function loadColumns(points: usize, first: usize, end: usize): void {
  Strip.points = points + 8 * first * Strip.dimension;
  Strip.count = min(STRIP_COLUMNS, end - first);
}

function fillPanel(program: usize, out: usize, points: usize, count: usize, strips: usize): void {
  for (let j: usize = 0; j < count; j += STRIP_COLUMNS) {
    loadColumns(points, j, count);
    evaluate(program, out + j * COLUMN, strips);
  }
}

/** The lower triangle of k(x, x) + diag(noise), from `firstPanel` on. */
export function gramKernel(
  triangle: usize,
  program: usize,
  x: usize,
  n: usize,
  d: usize,
  noise: usize,
  firstPanel: usize,
  free: usize,
): void {
  for (let i = firstPanel * 4; i < n; i += 4) {
    const panel = trianglePanel(triangle, i >> 2);
    const end = min(i + 4, n);
    fillPanel(program, panel, x, end, loadPanel(x, i, n, d, free));
    for (let j = i; j < end; j++) add(panel, 4 * j + (j & 3), get(noise, j));
  }
  padTriangle(triangle, n);
}

/** The rectangle k(a, b), its columns zero-padded to fours. */
export function crossKernel(
  rectangle: usize,
  program: usize,
  a: usize,
  m: usize,
  b: usize,
  n: usize,
  d: usize,
  free: usize,
): void {
  const width = panelCount(n) * 4;
  for (let i: usize = 0; i < m; i += 4) {
    const panel = rectangle + 8 * i * width;
    fillPanel(program, panel, b, n, loadPanel(a, i, m, d, free));
    memory.fill(panel + n * COLUMN, 0, (width - n) * COLUMN);
  }
}

/** k(a_i, a_i) for each point. */
export function diagonalKernel(out: usize, program: usize, a: usize, m: usize, d: usize, free: usize): void {
  for (let i: usize = 0; i < m; i += 4) {
    const tile = loadPanel(a, i, m, d, free);
    loadColumns(a, i, min(i + 4, m));
    evaluate(program, tile, tile + TILE);
    for (let j: usize = 0; j < Strip.count; j++) set(out, i + j, get(tile, 5 * j));
  }
}

/** k(a, b) · weights, without the matrix. */
export function weightedKernelSum(
  out: usize,
  program: usize,
  a: usize,
  m: usize,
  b: usize,
  n: usize,
  d: usize,
  weights: usize,
  free: usize,
): void {
  for (let i: usize = 0; i < m; i += 4) {
    const strip = loadPanel(a, i, m, d, free);
    memory.fill(out + 8 * i, 0, COLUMN);
    for (let j: usize = 0; j < n; j += STRIP_COLUMNS) {
      loadColumns(b, j, n);
      evaluate(program, strip, strip + Strip.count * COLUMN);
      addPanelTimesVector(out + 8 * i, strip, weights + 8 * j, Strip.count);
    }
  }
}

/**
 * The gradient of ½ Σ_ij W_ij k(x_i, x_j), where W = U Uᵀ − K⁻¹. With U = K⁻¹y, that is the gradient of the log
 * marginal likelihood, for every hyperparameter in one sweep.
 *
 * `weights` is the triangle −K⁻¹, and is destroyed. `u` and `negatedU` are the n × rank rectangles ±U. Adds to
 * `gradient`, which is shaped like the program, and writes ½ W_ii to `diagonal`. Unless it is 0, `inputs` holds 2nd
 * zeros and gets the gradient in each coordinate, as its first nd. `jitter` is the share of k(x_i, x_i) that was added to
 * the diagonal of K, and so moves with the hyperparameters.
 */
export function kernelGradient(
  gradient: usize,
  diagonal: usize,
  inputs: usize,
  program: usize,
  x: usize,
  n: usize,
  d: usize,
  weights: usize,
  u: usize,
  negatedU: usize,
  rank: usize,
  jitter: f64,
  free: usize,
): void {
  Strip.gradientShift = gradient - program;
  Strip.panelGradient = inputs === 0 ? 0 : free + d * COLUMN;
  for (let i: usize = 0; i < n; i += 4) {
    const panel = trianglePanel(weights, i >> 2);
    const end = min(i + 4, n);
    for (let j: usize = 0; j <= i; j += 4) {
      subtractProduct(panel + j * COLUMN, negatedU + 8 * i * rank, u + 8 * j * rank, rank);
    }
    // Each pair off the diagonal stands for itself and its mirror image, which cancels the ½.
    for (let j = i; j < end; j++) {
      for (let lane: usize = 0; lane < (j & 3); lane++) set(panel, 4 * j + lane, 0);
      set(diagonal, j, 0.5 * get(panel, 4 * j + (j & 3)));
      set(panel, 4 * j + (j & 3), (1 + jitter) * get(diagonal, j));
    }
    const strips = loadPanel(x, i, n, d, free);
    memory.fill(free + d * COLUMN, 0, d * COLUMN);
    for (let j: usize = 0; j < end; j += STRIP_COLUMNS) {
      loadColumns(x, j, end);
      Strip.pointsGradient = inputs + 16 * j * d;
      differentiate(program, panel + j * COLUMN, strips);
    }
    if (inputs === 0) continue;
    for (let j = i; j < end; j++) {
      for (let k: usize = 0; k < d; k++) add(inputs, 2 * (j * d + k), get(Strip.panelGradient, 4 * k + (j & 3)));
    }
  }
  if (inputs !== 0) for (let at: usize = 0; at < n * d; at++) set(inputs, at, sumLanes(v128.load(inputs + 16 * at)));
}
