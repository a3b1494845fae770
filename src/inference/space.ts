import type { Layout, Point } from '../distributions/layout.js';
import type { ParameterSet } from '../distributions/parameters.js';
import type { Prior } from '../distributions/priors.js';
import { show } from '../numerics/checks.js';
import { clamp, fromRows, type Matrix, matrix, row } from '../numerics/matrix.js';
import { logSigmoid } from '../numerics/special.js';

export type { Point };

/** A further log prior on all parameters together; −Infinity where they are not allowed. */
export type JointPrior = (point: Point) => number;

interface Axis {
  fromValue(x: number): number;
  toValue(u: number): number;
  /** log dx/du. */
  logJacobian(u: number): number;
}

/** Keeps a value off an edge of its support at which the density may be infinite. */
const EDGE = 2 ** -53;

function axisOf({ axis, periodic, lower, upper, quantile }: Prior, cut: number): Axis {
  if (axis === 'asinh') {
    // Linear across the prior's central nine tenths, and logarithmic in its tails.
    const centre = quantile(0.5);
    const scale = quantile(0.95) - centre;
    return {
      fromValue: (x) => Math.asinh((x - centre) / scale),
      toValue: (u) => centre + scale * Math.sinh(u),
      logJacobian: (u) => Math.log(scale * Math.cosh(u)),
    };
  }
  if (axis === 'log')
    return { fromValue: (x) => Math.log(Math.max(x, Number.MIN_VALUE)), toValue: Math.exp, logJacobian: (u) => u };
  if (axis === 'logit') {
    return {
      fromValue: (x) => Math.log(Math.max(x, Number.MIN_VALUE) / Math.max(1 - x, EDGE)),
      toValue: (u) => clamp(Math.exp(logSigmoid(u)), Number.MIN_VALUE, 1 - EDGE),
      logJacobian: (u) => logSigmoid(u) + logSigmoid(-u),
    };
  }
  const wrap = (from: number) => (x: number) =>
    periodic ? x - (upper - lower) * Math.floor((x - from) / (upper - lower)) : x;
  return { fromValue: wrap(cut), toValue: wrap(lower), logJacobian: () => 0 };
}

/**
 * The parameters and their prior, in the coordinates that a run works in: each parameter on its prior's axis, and a
 * periodic one unrolled from its `cut`.
 */
export class Space {
  readonly layout: Layout;
  /** Of the free numbers. */
  readonly names: readonly string[];
  readonly priors: readonly Prior[];
  readonly dimension: number;
  /** The support, in working coordinates. */
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** About the sd of the prior along each axis. */
  readonly widths: Float64Array;
  readonly #axes: readonly Axis[];
  /** The log density of the uniform priors together, and the parameters that have another prior. */
  readonly #level: number;
  readonly #shaped: readonly number[];

  constructor(
    readonly parameters: ParameterSet,
    readonly joint?: JointPrior,
    readonly cuts: readonly number[] = parameters.priors.map((prior) => (prior.periodic ? prior.lower : 0)),
  ) {
    const { layout, priors } = parameters;
    [this.layout, this.names, this.priors, this.dimension] = [layout, layout.names, priors, priors.length];
    this.#axes = priors.map((prior, k) => axisOf(prior, cuts[k]));
    const end = (k: number, x: number): number => {
      if (priors[k].periodic) return x - priors[k].lower + cuts[k];
      return this.#axes[k].fromValue(x);
    };
    this.lower = Float64Array.from(priors, (prior, k) => end(k, prior.lower));
    this.upper = Float64Array.from(priors, (prior, k) => end(k, prior.upper));
    this.widths = Float64Array.from(
      priors,
      ({ quantile }, k) => Math.abs(end(k, quantile(0.84)) - end(k, quantile(0.16))) / 2,
    );
    const isFlat = (prior: Prior): boolean => prior.family === 'uniform' || prior.periodic;
    this.#level = priors.filter(isFlat).reduce((total, prior) => total - Math.log(prior.upper - prior.lower), 0);
    this.#shaped = priors.flatMap((prior, k) => (isFlat(prior) ? [] : k));
  }

  /** Parameter values, one point a row, to working coordinates. */
  toWorking(values: Matrix): Matrix {
    return this.#map(values, (x, k) => this.#axes[k].fromValue(x));
  }

  toValues(points: Matrix): Matrix {
    return this.#map(points, (u, k) => this.#value(u, k));
  }

  /** Points spread as the prior is, from points spread over the unit cube. */
  fromProbabilities(probabilities: Matrix): Matrix {
    return this.toWorking(this.parameters.correlate(this.#map(probabilities, (p, k) => this.priors[k].quantile(p))));
  }

  valuesOf(point: Point): number[] {
    return this.layout.valuesOf(point);
  }

  named(values: ArrayLike<number>): Point {
    return this.layout.named(values);
  }

  /** The log prior density in working coordinates, of which only the joint prior's part is unnormalised. */
  logPrior(points: Matrix): Float64Array {
    const { rows, columns: d, data } = points;
    const densities = new Float64Array(rows);
    for (let i = 0; i < rows; i++) {
      let total = this.#level;
      for (let k = 0; k < d; k++)
        if (!(data[i * d + k] >= this.lower[k] && data[i * d + k] <= this.upper[k])) total = -Infinity;
      for (const k of total > -Infinity ? this.#shaped : []) {
        total +=
          this.priors[k].logDensity(this.#value(data[i * d + k], k)) + this.#axes[k].logJacobian(data[i * d + k]);
      }
      if (this.joint && total > -Infinity) total += this.#logJoint(this.joint, row(points, i));
      densities[i] = total < Infinity ? total : -Infinity;
    }
    // A normal's working coordinates are its values.
    this.parameters.addCorrelations(densities, points);
    return densities;
  }

  /** Whether these parameter values lie within their own priors' bounds. */
  contains(values: ArrayLike<number>): boolean {
    return this.priors.every(({ lower, upper, periodic }, k) => periodic || (values[k] >= lower && values[k] <= upper));
  }

  /** The point a share of the way from a to b, the short way round any periodic axis. */
  between(a: Float64Array, b: Float64Array, share: number): Float64Array {
    return a.map((from, k) => {
      const { periodic, lower, upper } = this.priors[k];
      if (!periodic) return from + share * (b[k] - from);
      return this.#axes[k].fromValue(
        from + share * (b[k] - from - (upper - lower) * Math.round((b[k] - from) / (upper - lower))),
      );
    });
  }

  /** Whether the prior has any density at these parameter values. */
  allows(values: readonly number[]): boolean {
    return this.contains(values) && this.logPrior(this.toWorking(fromRows([values])))[0] > -Infinity;
  }

  /** This space or, if a periodic parameter of `best` is nearer its cut than a quarter turn, one cut opposite it. */
  centredOn(best: ArrayLike<number>): Space {
    const cuts = this.priors.map(({ periodic, lower, upper }, k) => {
      const turns = (this.#axes[k].fromValue(best[k]) - this.cuts[k]) / (upper - lower);
      return periodic && Math.abs(turns - 0.5) > 0.25 ? best[k] - (upper - lower) / 2 : this.cuts[k];
    });
    return cuts.every((cut, k) => cut === this.cuts[k]) ? this : new Space(this.parameters, this.joint, cuts);
  }

  #value(u: number, k: number): number {
    return clamp(this.#axes[k].toValue(u), this.priors[k].lower, this.priors[k].upper);
  }

  #logJoint(joint: JointPrior, u: Float64Array): number {
    const point = this.named(u.map((coordinate, k) => this.#value(coordinate, k)));
    const value = joint(point);
    if (typeof value === 'number' && value !== Infinity) return Number.isNaN(value) ? -Infinity : value;
    throw new TypeError(`logPrior returned ${show(value)} at ${show(point)}; it must return a number, or -Infinity`);
  }

  #map({ rows, columns, data }: Matrix, f: (entry: number, k: number) => number): Matrix {
    const result = matrix(rows, columns);
    for (let i = 0, at = 0; i < rows; i++) for (let k = 0; k < columns; k++, at++) result.data[at] = f(data[at], k);
    return result;
  }
}
