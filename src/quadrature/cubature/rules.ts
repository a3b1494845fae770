// Fixed rules on the unit cube and on N(0, I), and the functionals that weighted points define.

import {
  clamp,
  concatenate,
  dot,
  type Matrix,
  mapEntries,
  matrix,
  row,
  stack,
  tabulate,
  transpose,
  vector,
} from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { Sobol } from '../../numerics/sobol.js';
import { LOG_SQRT_TWO_PI, normalQuantile } from '../../numerics/special.js';
import { weightedKernelSum } from '../../wasm/kernels.js';
import { type MeasureTransform, uniformCount } from '../measures/transform.js';
import type { Functional, UniversalKriging } from '../models/kriging.js';
import { type GaussRule, gaussRule } from './gauss.js';

/** Σ weights · g(points) is about the integral of g. */
export interface Cubature {
  readonly points: Matrix;
  readonly weights: Float64Array;
}

export type Surrogate = (points: Matrix) => Float64Array;
export type Base = 'uniform' | 'normal';

/** Gauss's rules go up to these orders. Beyond, an even grid within `REACH` resolves a normal axis more finely. */
export const MOST_ORDER = { uniform: 256, normal: 40 };
const REACH = 7.5;
/** Points for each node, within limits, in the rule for a model's integral and in that for its weights. */
const SIZES = { fine: [64, 1024, 32768], coarse: [4, 256, 1024] };

/** Powers of two, for a model of n nodes. */
export function sizeFor(n: number): { fine: number; finest: number; coarse: number } {
  const size = ([each, least, most]: number[]) => clamp(2 ** Math.floor(Math.log2(each * n)), least, most);
  return { fine: size(SIZES.fine), finest: SIZES.fine[2], coarse: size(SIZES.coarse) };
}

let sequences: Map<string, Matrix> | undefined;

/** Sobol points from several scrambles, taken in turn. They are kept, being the same in every run. */
export function sobolRule(kind: Base, d: number, count: number, scrambles: number): Cubature {
  sequences ??= new Map();
  const key = `${kind} ${d} ${scrambles}`;
  let points = sequences.get(key);
  if (!points || points.rows < count) {
    const scramble = (b: number) => new Sobol(d, new Random(scrambles, b)).next(count / scrambles).data;
    const cubes = Array.from({ length: scrambles }, (_, b) => scramble(b));
    const cube = tabulate(count, d, (i, k) => cubes[i % scrambles][Math.floor(i / scrambles) * d + k]);
    points = kind === 'normal' ? mapEntries(cube, normalQuantile) : cube;
    sequences.set(key, points);
  }
  return {
    points: matrix(count, d, points.data.subarray(0, count * d)),
    weights: new Float64Array(count).fill(1 / count),
  };
}

/** Sobol points of a measure, in the model's coordinates. */
export const evenPoints = ({ measure, place }: MeasureTransform, count: number): Matrix =>
  place(sobolRule('uniform', uniformCount(measure), count, 1).points);

function normalGrid(order: number): GaussRule {
  const step = (2 * REACH) / order;
  const nodes = vector(order, (i) => (i + 0.5) * step - REACH);
  return { nodes, weights: nodes.map((z) => step * Math.exp(-0.5 * z * z - LOG_SQRT_TWO_PI)) };
}

export function tensorRule(kind: Base, d: number, order: number): Cubature {
  const { nodes, weights: own } = order > MOST_ORDER[kind] ? normalGrid(order) : gaussRule(kind, order);
  const points = matrix(order ** d, d);
  const weights = new Float64Array(points.rows).fill(1);
  for (let i = 0; i < points.rows; i++) {
    for (let k = 0, rest = i; k < d; k++, rest = Math.floor(rest / order)) {
      points.data[i * d + k] = nodes[rest % order];
      weights[i] *= own[rest % order];
    }
  }
  return { points, weights };
}

export const joined = (a: Cubature, b: Cubature): Cubature => ({
  points: stack(a.points, b.points),
  weights: concatenate(a.weights, b.weights),
});

/** What g ↦ Σ weights · g(points) does to a process's kernel at the nodes, and to its trend. */
export function discreteAction(
  process: UniversalKriging,
  { points, weights }: Cubature,
): Omit<Functional, 'kernelVariance'> {
  const basis = transpose(process.basis(points));
  return {
    nodes: weightedKernelSum(process.program, points, weights, process.x),
    basis: vector(basis.rows, (j) => dot(weights, row(basis, j))),
  };
}

/** The whole functional, at a cost of the square of the number of points. */
export function discreteFunctional(process: UniversalKriging, rule: Cubature) {
  const kernelMean = (at: Matrix) => weightedKernelSum(process.program, rule.points, rule.weights, at);
  return { ...discreteAction(process, rule), kernelMean, kernelVariance: dot(rule.weights, kernelMean(rule.points)) };
}
