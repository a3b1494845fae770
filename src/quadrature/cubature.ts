// Integrals of a cheap surrogate, for models whose warp leaves no closed form. These cost no evaluations.
import { type Axis, axesOf } from '../distributions/measures.js';
import { clamp, dot, type Matrix, matrix, row, sum, toRows, transpose, vector } from '../numerics/matrix.js';
import { Random } from '../numerics/random.js';
import { Sobol } from '../numerics/sobol.js';
import { normalCdf, normalQuantile } from '../numerics/special.js';
import { weightedKernelSum } from '../wasm/kernels.js';
import { multiplyTransposed } from '../wasm/linalg.js';
import { type Chart, mapEntries, uniformCount } from './chart.js';
import { gaussRule } from './gauss.js';
import { Normal, squaredNorms, tabulate } from './normal.js';
import type { Functional, Process } from './process.js';

/** Σ weights · g(points) is about the integral of g. */
export interface Cubature {
  readonly points: Matrix;
  readonly weights: Float64Array;
}

export type Surrogate = (points: Matrix) => Float64Array;

/** Tensor rules of a lower order than this do worse than Sobol points, and Hermite's overflows above the other. */
const LEAST_ORDER = 6;
const MOST_ORDER = 256;
/** The lesser of two tensor rules has this share of the order, and their difference is the error. */
const LESSER = 0.8;
/** Sobol points come in this many independent scrambles, whose scatter is the error. */
const SCRAMBLES = 4;
/** A frame is moved to the surrogate's mass by at most this many passes over this many points. */
const PASSES = 12;
const PILOT = 512;
/** A frame is this much wider than the mass, in variance, so that the weights stay bounded in the tails. */
const INFLATION = 1.3;
/** On a box, a frame is used only if a smaller share of plain points than this is effective. */
const PEAKED = 0.1;

/** Points for each node, within limits, in the rule for a model's integral and in that for its weights. */
const SIZES = { fine: [64, 2048, 32768], coarse: [4, 256, 1024] };

/** Powers of two, for a model of n nodes. */
export function sizeFor(n: number): { fine: number; coarse: number } {
  const size = ([each, least, most]: number[]) => clamp(2 ** Math.floor(Math.log2(each * n)), least, most);
  return { fine: size(SIZES.fine), coarse: size(SIZES.coarse) };
}

let sequences: Map<string, Matrix> | undefined;

/** Uniform or standard normal points, from scrambles taken in turn. They are kept, being the same in every run. */
function sobolPoints(kind: 'uniform' | 'normal', d: number, count: number, scrambles = 1): Matrix {
  sequences ??= new Map();
  const key = `${kind} ${d} ${scrambles}`;
  let points = sequences.get(key);
  if (!points || points.rows < count) {
    const cubes = Array.from({ length: scrambles }, (_, b) => new Sobol(d, new Random(b)).next(count / scrambles).data);
    const cube = tabulate(count, d, (i, k) => cubes[i % scrambles][Math.floor(i / scrambles) * d + k]);
    points = kind === 'normal' ? mapEntries(cube, normalQuantile) : cube;
    sequences.set(key, points);
  }
  return matrix(count, d, points.data.subarray(0, count * d));
}

function tensorRule(kind: 'uniform' | 'normal', d: number, order: number): Cubature {
  const { nodes, weights: own } = gaussRule(kind, order);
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

const equalWeights = (points: Matrix): Cubature => ({
  points,
  weights: new Float64Array(points.rows).fill(1 / points.rows),
});

/**
 * Rules for a chart's measure. With every coordinate written as a standard normal z, they can be laid out in a frame
 * N(mean, cov) of z that covers the integrand's mass, with importance weights.
 */
export class Integrator {
  private readonly axes?: Axis[];

  constructor(
    private readonly chart: Chart,
    private readonly frame?: { mean: number[]; cov: number[][] },
  ) {
    this.axes = axesOf(chart.measure);
  }

  private get kind(): 'uniform' | 'normal' {
    return this.frame ? 'normal' : 'uniform';
  }

  /** A rule of the frame's own kind, carried to the measure. `z` is where its points are as standard normals. */
  private carry({ points, weights }: Cubature): Cubature & { z?: Matrix } {
    const { axes, frame } = this;
    if (!frame || !axes) return { points: this.chart.place(points), weights };
    const normal = new Normal(frame.mean, frame.cov);
    const z = normal.colour(points);
    const [before, after, logVolume] = [squaredNorms(points), squaredNorms(z), normal.factor.logDeterminant];
    const coordinate = (entry: number, k: number) => {
      const axis = axes[k];
      return 'sd' in axis ? axis.mean + axis.sd * entry : axis.lower + (axis.upper - axis.lower) * normalCdf(entry);
    };
    const ratios = weights.map((weight, i) => weight * Math.exp(0.5 * (before[i] - after[i] + logVolume)));
    return { points: mapEntries(z, coordinate), weights: ratios, z };
  }

  private order(size: number, smooth: boolean): number | undefined {
    const d = this.axes?.length;
    const order = d && Math.min(MOST_ORDER, Math.floor((size + 0.5) ** (1 / d)));
    return d && order && order >= LEAST_ORDER && (smooth || d === 2) ? order : undefined;
  }

  /** At most `size` points, a power of two: Gauss's if the integrand is smooth and there are enough, else Sobol's. */
  rule(size: number, smooth: boolean, scrambles = 1): Cubature {
    const d = uniformCount(this.chart.measure);
    const order = this.order(size, smooth);
    return this.carry(
      order ? tensorRule(this.kind, d, order) : equalWeights(sobolPoints(this.kind, d, size, scrambles)),
    );
  }

  integrate(g: Surrogate, size: number, smooth: boolean): { value: number; error: number } {
    const { points, weights } = this.rule(size, smooth, SCRAMBLES);
    const values = g(points);
    const value = dot(weights, values);
    const order = this.order(size, smooth);
    if (order) {
      const lesser = this.carry(tensorRule(this.kind, points.columns, Math.round(LESSER * order)));
      return { value, error: Math.abs(value - dot(lesser.weights, g(lesser.points))) };
    }
    const gaps = new Float64Array(SCRAMBLES).fill(-value);
    for (let i = 0; i < size; i++) gaps[i % SCRAMBLES] += SCRAMBLES * weights[i] * values[i];
    return { value, error: Math.sqrt(dot(gaps, gaps) / (SCRAMBLES * (SCRAMBLES - 1))) };
  }

  /** Rules that follow the mass of g ≥ 0. The search starts from this frame, or else from the point `peak`. */
  adapted(g: Surrogate, peak: Float64Array): Integrator {
    const { axes, chart } = this;
    if (!axes) return this;
    const d = axes.length;
    const weigh = (integrator: Integrator) => {
      const { points, weights, z } = integrator.carry(equalWeights(sobolPoints(integrator.kind, d, PILOT)));
      const masses = g(points).map((value, i) => value * weights[i]);
      const total = sum(masses);
      const shares = masses.map((mass) => mass / total);
      return { z, shares, effective: 1 / dot(shares, shares) };
    };
    const plain = new Integrator(chart);
    if (axes.every((axis) => 'lower' in axis) && !(weigh(plain).effective < PEAKED * PILOT)) return plain;
    const standard = (axis: Axis, k: number) =>
      'sd' in axis
        ? (peak[k] - axis.mean) / axis.sd
        : normalQuantile(clamp((peak[k] - axis.lower) / (axis.upper - axis.lower), 1 / PILOT, 1 - 1 / PILOT));
    let frame = this.frame ?? { mean: axes.map(standard), cov: toRows(tabulate(d, d, (i, j) => Number(i === j))) };
    for (let pass = 0; pass < PASSES; pass++) {
      const { z = matrix(0, d), shares, effective } = weigh(new Integrator(chart, frame));
      if (!(effective >= 1)) break;
      const columns = transpose(z);
      const mean = axes.map((_, k) => dot(shares, row(columns, k)));
      const centred = transpose(mapEntries(z, (entry, k) => entry - mean[k]));
      const weighted = mapEntries(centred, (entry, i) => entry * shares[i]);
      const scatter = multiplyTransposed(weighted, centred).data;
      // Few effective points say little but that the mass is narrower than the frame, which then halves in variance.
      const trust = (effective - 1) / (effective + d);
      const { cov: old } = frame;
      const cov = tabulate(d, d, (i, j) => trust * INFLATION * scatter[i * d + j] + ((1 - trust) * old[i][j]) / 2);
      frame = { mean, cov: toRows(cov) };
      if (effective > PEAKED * PILOT) break;
    }
    return new Integrator(chart, frame);
  }
}

/** What g ↦ Σ weights · g(points) does to a process's kernel at the nodes, and to its trend. */
export function discreteAction(process: Process, { points, weights }: Cubature): Omit<Functional, 'total'> {
  const basis = transpose(process.basis(points));
  return {
    nodes: weightedKernelSum(process.program, points, weights, process.x),
    basis: vector(basis.rows, (j) => dot(weights, row(basis, j))),
  };
}

/** The whole functional, at a cost of the square of the number of points. */
export function discreteFunctional(process: Process, rule: Cubature) {
  const mean = (at: Matrix) => weightedKernelSum(process.program, rule.points, rule.weights, at);
  return { ...discreteAction(process, rule), mean, total: dot(rule.weights, mean(rule.points)) };
}
