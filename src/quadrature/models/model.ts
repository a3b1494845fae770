// What a model of the integrand is, to the rest of the package.

import type { Matrix } from '../../numerics/matrix.js';
import type { Cubature } from '../cubature/rules.js';
import type { Estimate } from '../estimate.js';
import type { Column } from '../values.js';
import type { KrigingFit } from './hyperparameters.js';
import type { IntegralFunctional } from './kriging.js';

/** A column, and its nodes in the model's coordinates. */
export interface Data extends Column {
  readonly x: Matrix;
}

/** A function close to the integrand, in the units of y, and its integral, exact but for a numerical error. */
export interface Control {
  mean(points: Matrix): Float64Array;
  readonly integral: number;
  readonly rounding: number;
}

/** A model fitted to data. */
export interface IntegralBelief {
  readonly estimate: Estimate;
  /** The model, in words. */
  readonly description: string;
  /** The weights of the nodes, where the estimate is linear in the values. */
  readonly weights?: Float64Array;
  /** Where the integral seems to diverge, in the model's coordinates. */
  readonly pole?: readonly number[];
  /** The highest node, while the nodes show only the foot of a peak. */
  readonly summit?: number;
  readonly control?: Control;
}

export interface IntegrandModel<Belief extends IntegralBelief> {
  /** `previous` was fitted to the first of the same data, and its hyperparameters are where the searches start. */
  fit(data: Data, previous?: Belief): Belief;
}

/** A belief that one Gaussian process holds most of the uncertainty of. */
export interface KrigingBelief extends IntegralBelief {
  readonly fit: KrigingFit;
  /** The integral as a functional of that process, linearised if need be. */
  readonly integral: IntegralFunctional;
  /** For a warped process: the measure times the warp's slope, as weighted points. */
  readonly mass?: Cubature;
}
