// Non-negative integrands, as a warp of a Gaussian process g. Each warp is linearised, f ≈ mean + slope · (g − E g),
// so that Z is again a linear functional of g. The integrals of mean and slope are numerical, and their error is counted.

import { dot, type Matrix, mapEntries, row, sum } from '../../numerics/matrix.js';
import { SurrogateCubature } from '../cubature/adaptive.js';
import { type Cubature, discreteFunctional, joined, type Surrogate } from '../cubature/rules.js';
import { estimateOf } from '../estimate.js';
import type { MeasureTransform } from '../measures/transform.js';
import type { KernelModel, KrigingFit } from './hyperparameters.js';
import { marginalised } from './linear.js';
import type { Data, IntegrandModel, KrigingBelief } from './model.js';
import { type Linearised, offsetLogWarp, squareRootWarp } from './warps.js';

/** Points in the rules for a mean, and for a variance, whose cost is their square. */
export const FINE = 16384;
const COARSE = 1024;

/** A linearised integrand, and the rules that integrate it. */
export class Warped {
  readonly cubature: SurrogateCubature;
  /** The measure times the whole slope, as weighted points. */
  readonly tilted: Cubature;
  /** The same without the slope's constant part. */
  readonly mass: Cubature;

  constructor(
    readonly transform: MeasureTransform,
    readonly model: Linearised,
  ) {
    const bump = model.bump(model.fit);
    this.cubature = SurrogateCubature.following(transform, (points) =>
      bump(points).map((height) => Math.log(Math.abs(height))),
    );
    this.mass = this.weighted(model.slope);
    const { points, weights } = this.everywhere();
    this.tilted =
      model.level === 0 ? this.mass : joined(this.mass, { points, weights: weights.map((w) => w * model.level) });
  }

  everywhere(): Cubature {
    return new SurrogateCubature(this.transform).rule(COARSE, true);
  }

  /** The measure times g, for a g that lives where the integrand does. */
  weighted(g: Surrogate): Cubature {
    const { points, weights } = this.cubature.rule(COARSE, true);
    return { points, weights: g(points).map((value, i) => value * weights[i]) };
  }

  /** Z's mean and variance, and the functional of g that it is. */
  integral(marginalise = false) {
    const { posterior, fit, floor, bump } = this.model;
    const at = (own: KrigingFit) => {
      const { value, error } = this.cubature.integrate(bump(own), FINE, true);
      const functional = discreteFunctional(own.process, this.tilted);
      return { value: floor + value, variance: own.scale * own.process.rule(functional).variance, error, functional };
    };
    const { value, variance, error, functional } = at(fit);
    return { value, variance: (marginalise ? marginalised(posterior, fit, at) : variance) + error ** 2, functional };
  }
}

export interface WarpedBelief extends KrigingBelief {
  readonly starts: Linearised['starts'];
}

export type WarpedMethod = 'wsabi-l' | 'wsabi-m' | 'bbq';

export function warpedModel(
  method: WarpedMethod,
  transform: MeasureTransform,
  family: KernelModel,
  marginalise: boolean,
): IntegrandModel<WarpedBelief> {
  const warp = method === 'bbq' ? offsetLogWarp : squareRootWarp;
  function fit(data: Data, previous?: WarpedBelief): WarpedBelief {
    const warped = new Warped(transform, warp(family, data, previous?.starts));
    const { fit, starts } = warped.model;
    const { process, scale } = fit;
    let { value, variance, functional } = warped.integral(marginalise);
    if (method === 'wsabi-m') {
      // Matching the moments of g²/2 adds C(x, x)/2 to the mean and C(x, x')²/2 to the covariance.
      const pointVariance = (points: Matrix) => process.gp.variance(points);
      const extra = new SurrogateCubature(transform).integrate(pointVariance, FINE, true);
      const { points, weights } = warped.everywhere();
      const squared = mapEntries(process.gp.covariance(points), (c) => c * c);
      const squares = weights.map((weight, i) => weight * dot(weights, row(squared, i)));
      value += (scale * extra.value) / 2;
      variance += scale ** 2 * (sum(squares) / 2 + extra.error ** 2 / 4);
    }
    return {
      estimate: estimateOf(value, Math.sqrt(variance), data.exponent),
      description: `a ${family.compiled.kernel.type} kernel, on the ${method === 'bbq' ? 'logarithm' : 'square root'}`,
      fit,
      starts,
      integral: functional,
      mass: warped.mass,
    };
  }
  return { fit };
}
