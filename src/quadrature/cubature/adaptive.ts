// Integrals of a cheap surrogate, for models whose warp leaves no closed form. These cost no evaluations.

import { type Axis, axesOf } from '../../distributions/measures.js';
import { Gaussian } from '../../numerics/gaussian.js';
import { identity, type Matrix, matrix, selectRows, squaredNorms, sum } from '../../numerics/matrix.js';
import { effectiveSize, moments, normalise } from '../../numerics/moments.js';
import { meanOf } from '../estimate.js';
import { type MeasureTransform, placeNormals, uniformCount } from '../measures/transform.js';
import { type Base, type Cubature, joined, MOST_ORDER, type Surrogate, sobolRule, tensorRule } from './rules.js';

/** Tensor rules of a lower order than this do worse than Sobol points. */
const LEAST_ORDER = 6;
/** The lesser of two tensor rules has this share of the order, and their difference is the error. */
const LESSER = 0.8;
/** Sobol points come in this many independent scrambles, whose scatter is the error. */
const SCRAMBLES = 4;
/** A proposal is moved to the surrogate's mass by at most this many passes over this many points. */
const PASSES = { perDimension: 8, most: 40 };
const PILOT = 512;
/** Shares of those points that are effective: below the first the mass is a peak, and above the second it is covered. */
const PEAKED = 0.15;
const SETTLED = 0.5;
/** A proposal is this much wider than the mass, in variance, so that the weights stay bounded in the tails. */
const INFLATION = 1.3;
/** A proposal ends this many standard deviations beyond its typical radius √d. This share of a rule's size covers the rest. */
const RIM = 4.5;
const OUTSIDE = 1 / 4;

/** The standard error of a sum whose term i comes from scramble `place(i)` mod SCRAMBLES. */
function scrambleError(terms: Float64Array, place: (i: number) => number = (i) => i): number {
  const totals = new Float64Array(SCRAMBLES);
  for (let i = 0; i < terms.length; i++) totals[place(i) % SCRAMBLES] += SCRAMBLES * terms[i];
  return meanOf(totals, 0).sd;
}

const termsOf = (g: Surrogate, { points, weights }: Cubature) => g(points).map((value, i) => value * weights[i]);

/**
 * Rules for a transformed measure. With every coordinate written as a standard normal z, they can be laid out in a proposal
 * N(mean, cov) of z that covers the integrand's mass, with importance weights.
 */
export class SurrogateCubature {
  private readonly axes?: Axis[];
  /** Normal axes are always integrated as such, since their quantile function is singular. */
  private readonly base: Base;

  constructor(
    private readonly transform: MeasureTransform,
    private readonly proposal?: Gaussian,
  ) {
    this.axes = axesOf(transform.measure);
    this.base = proposal || this.axes?.some((axis) => 'sd' in axis) ? 'normal' : 'uniform';
  }

  private get rimSquared(): number {
    return (Math.sqrt(this.axes?.length ?? 0) + RIM) ** 2;
  }

  /** A rule on the base, carried to the measure. `z` is where its points are as standard normals. */
  private carry({ points, weights }: Cubature): Cubature & { z?: Matrix } {
    const { proposal, rimSquared } = this;
    if (this.base === 'uniform') return { points: this.transform.place(points), weights };
    if (!proposal) return { points: placeNormals(this.transform.measure, points), weights };
    const z = proposal.colour(points);
    const [before, after] = [squaredNorms(points), squaredNorms(z)];
    const ratios = weights.map((weight, i) =>
      before[i] > rimSquared ? 0 : weight * Math.exp((before[i] - after[i]) / 2 + proposal.logVolume),
    );
    return { points: placeNormals(this.transform.measure, z), weights: ratios, z };
  }

  /** Plain Sobol points beyond the proposal, which catch heavy tails and a broad base under a peak. */
  private outside(proposal: Gaussian, size: number): Cubature & { places: number[] } {
    const { points, weights } = sobolRule('normal', proposal.mean.length, OUTSIDE * size, SCRAMBLES);
    const [radii, { rimSquared }] = [proposal.distances(points), this];
    const places = [...radii.keys()].filter((i) => radii[i] > rimSquared);
    return {
      points: placeNormals(this.transform.measure, selectRows(points, places)),
      weights: weights.subarray(0, places.length),
      places,
    };
  }

  /** The order of a tensor rule of at most `size` points, if that would do better than Sobol's. */
  private order(size: number, smooth: boolean): number | undefined {
    const d = this.axes?.length;
    if (d === undefined) return undefined;
    const order = Math.floor((size + 0.5) ** (1 / d));
    if (this.base === 'uniform' && order > MOST_ORDER.uniform) return smooth ? MOST_ORDER.uniform : undefined;
    return order >= LEAST_ORDER && (smooth || d <= 2) ? order : undefined;
  }

  private inside(size: number, order: number | undefined, scrambles: number): Cubature {
    const d = uniformCount(this.transform.measure);
    return this.carry(order ? tensorRule(this.base, d, order) : sobolRule(this.base, d, size, scrambles));
  }

  /** About `size` points, a power of two. */
  rule(size: number, smooth: boolean): Cubature {
    const inside = this.inside(size, this.order(size, smooth), 1);
    return this.proposal ? joined(inside, this.outside(this.proposal, size)) : inside;
  }

  integrate(g: Surrogate, size: number, smooth: boolean): { value: number; error: number } {
    const order = this.order(size, smooth);
    const terms = termsOf(g, this.inside(size, order, SCRAMBLES));
    const value = sum(terms);
    const lesser = order && sum(termsOf(g, this.inside(size, Math.round(LESSER * order), 1)));
    const error = lesser === undefined ? scrambleError(terms) : Math.abs(value - lesser);
    if (!this.proposal) return { value, error };
    const outside = this.outside(this.proposal, size);
    const rest = termsOf(g, outside);
    const restError = scrambleError(rest, (i) => outside.places[i]);
    return { value: value + sum(rest), error: Math.hypot(error, restError) };
  }

  /**
   * Rules that follow the mass of exp(logG). The proposal starts as the measure and takes the moments of its weighted
   * points, again and again. Weights are tempered until enough points count, so that it closes in on a peak by steps.
   */
  static following(transform: MeasureTransform, logG: Surrogate, isSingular = false): SurrogateCubature {
    const plain = new SurrogateCubature(transform);
    const { axes } = plain;
    if (!axes) return plain;
    const d = axes.length;
    const weigh = (cubature: SurrogateCubature) => {
      const { points, weights, z } = cubature.carry(sobolRule(cubature.base, d, PILOT, 1));
      return { z: z ?? points, ...tempered(logG(points).map((log, i) => log + Math.log(weights[i]))) };
    };
    if (!isSingular && axes.every((axis) => 'lower' in axis) && weigh(plain).power === 1) return plain;
    let proposal = new Gaussian(new Float64Array(d), identity(d));
    for (let pass = 0, untempered = 0; pass < Math.min(PASSES.perDimension * d, PASSES.most); pass++) {
      const { z, shares, effective, power } = weigh(new SurrogateCubature(transform, proposal));
      if (!(effective >= 1)) break;
      const { mean, covariance } = moments(z, shares);
      // The old proposal counts as one more point, which keeps the new one positive definite.
      const data = proposal.covariance.data.map((old, at) => (effective * covariance.data[at] + old) / (effective + 1));
      proposal = new Gaussian(mean, matrix(d, d, data));
      if (power === 1 && (effective > SETTLED * PILOT || ++untempered === 2)) break;
    }
    return new SurrogateCubature(transform, proposal.moved(proposal.mean, Math.sqrt(INFLATION)));
  }
}

/** Shares in proportion to exp(power · logs), with the power halved until enough of them count. */
function tempered(logs: Float64Array): { shares: Float64Array; effective: number; power: number } {
  for (let power = 1; ; power /= 2) {
    const shares = normalise(logs.map((log) => power * log));
    const effective = effectiveSize(shares);
    if (!(effective < PEAKED * PILOT) || power < Number.EPSILON) return { shares, effective, power };
  }
}
