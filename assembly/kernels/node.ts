// A kernel reaches the core as a program: a tree of nodes in prefix order, all doubles (see src/kernels/program.ts).
//
//   sum, product:   kind, length, child, child, …
//   leaf:           kind, length, variance, shape, offset, count, then for each of `count` inputs: column, lengthscale
//
// A leaf may carry further numbers after those. Gradients go to an array of the same shape, and are taken in the
// logarithm of each entry.
//
// Kernels are evaluated a strip at a time: four points (a panel) against a run of row-major points.
import { COLUMN, get } from '../panels';

export enum Kind {
  Sum,
  Product,
  Constant,
  SquaredExponential,
  Matern,
  RationalQuadratic,
  Periodic,
  Polynomial,
  Separable,
  Wendland,
  Korobov,
  Spline,
  Cosine,
  Gegenbauer,
  SphereDistance,
  Metric,
  Stein,
}

export const CHILDREN: usize = 2;
export const VARIANCE: usize = 2;
export const SHAPE: usize = 3;
export const OFFSET: usize = 4;
const COUNT: usize = 5;
const INPUTS: usize = 6;

export function kindOf(node: usize): Kind {
  return i32(get(node, 0));
}

/** The address just past a node and its children. */
export function endOf(node: usize): usize {
  return node + (usize(get(node, 1)) << 3);
}

export function inputCount(node: usize): usize {
  return usize(get(node, COUNT));
}

export function inputColumn(node: usize, k: usize): usize {
  return usize(get(node, INPUTS + 2 * k));
}

export function lengthscaleSlot(k: usize): usize {
  return INPUTS + 2 * k + 1;
}

/** The operands of the strip being evaluated. The core is single-threaded and calls nothing back, so one serves. */
export namespace Strip {
  /** Four points, as a panel. */
  export let panel: usize = 0;
  /** `count` row-major points of `dimension` coordinates. */
  export let points: usize = 0;
  export let count: usize = 0;
  export let dimension: usize = 0;
  /** Add this to a node's address for that of its gradient. */
  export let gradientShift: usize = 0;
  /** Where gradients in the coordinates go, or 0: a panel, and a vector (to be summed) for each entry of `points`. */
  export let panelGradient: usize = 0;
  export let pointsGradient: usize = 0;
}

export function stripBytes(): usize {
  return Strip.count * COLUMN;
}
