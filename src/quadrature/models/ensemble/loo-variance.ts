// What one fitted kernel says about the integral, with a variance that is set by how well it predicts the nodes.

import { dot, norm, selectRows, sum, vector } from '../../../numerics/matrix.js';
import { average, column, spread } from '../../../numerics/statistics.js';
import type { SurrogateCubature } from '../../cubature/adaptive.js';
import { type Cubature, discreteAction, type Surrogate, sizeFor } from '../../cubature/rules.js';
import { type Functional, type IntegralFunctional, UniversalKriging } from '../kriging.js';
import { integralOf } from '../linear.js';
import type { Control } from '../model.js';
import type { Trend } from '../trend.js';
import type { OutputWarp } from '../warps.js';
import type { RankedModel } from './selection.js';

export interface ModelEstimate {
  readonly model: RankedModel;
  readonly value: number;
  readonly variance: number;
  readonly control: Control;
  /** How much the value moves with each modelled value. */
  readonly weights: Float64Array;
  /** For each node, the change in the value were it dropped. */
  readonly influence: Float64Array;
  /** The closed-form integral under the input transform's measure. */
  readonly integral: IntegralFunctional;
  /** For a warped model: the warp, and a coarse rule for the measure times its slope. */
  readonly warp?: OutputWarp;
  readonly mass?: Cubature;
}

/** A numerical integral with a larger relative error than this, and than the model's own, is taken again. */
const FINE_ENOUGH = 1e-4;
/** The rounding error of a rule, in units of that of its terms. */
const ROUNDINGS = 4;

/** The share of a chain's draws that are set aside to test how the model extrapolates. */
const OUTERMOST = 0.1;

/**
 * Draws leave the far tails empty, where no residual can test the model. What the outermost draws add to the integral
 * stands in for what lies beyond them. A point is its coordinates and then its score.
 */
function tailVariance(
  { program, x, y, noise, basis, dof }: UniversalKriging,
  integral: Functional,
  value: number,
): number {
  const reach = new Float64Array(x.rows);
  for (let k = 0; k < x.columns / 2; k++) {
    const values = column(x, k);
    const [centre, sd] = [average(values), spread(values)];
    for (let i = 0; i < x.rows; i++) reach[i] = Math.max(reach[i], Math.abs(values[i] - centre) / sd);
  }
  const inner = [...reach.keys()].sort((a, b) => reach[a] - reach[b]).slice(0, x.rows - Math.ceil(OUTERMOST * dof));
  const own = (values: Float64Array) => vector(inner.length, (i) => values[inner[i]]);
  const without = new UniversalKriging(program, selectRows(x, inner), own(y), own(noise), basis);
  return (without.rule({ ...integral, nodes: own(integral.nodes) }).value - value) ** 2;
}

/** Whether a Gauss rule suits what is integrated. */
const isSmooth = ({ fit }: RankedModel, warp?: OutputWarp): boolean =>
  warp ? fit.family.compiled.kernel.nu !== 0.5 : fit.family.compiled.kernel.nu === 'infinite';

/** A coarse rule for the measure times the slope of any warp. */
export function massOf(model: RankedModel, cubature: SurrogateCubature, warp?: OutputWarp): Cubature {
  const { points, weights } = cubature.rule(sizeFor(model.fit.process.x.rows).coarse, isSmooth(model, warp));
  return { points, weights: warp ? model.mean(points).map((g, i) => warp.slope(g) * weights[i]) : weights };
}

/**
 * Dropping node i would move the integral by w_i r_i, its weight times its leave-one-out residual. The model expects
 * Σ w_i²/P_ii for the sum of their squares, and its variance is scaled by the ratio of the two. Unlike one fitted
 * scale, that counts a misfit by its effect on the integral, and it sees when the errors are far below the nugget.
 *
 * With a warp or an inexact input transform there is no closed form, and `cubature` gives the value and the weights.
 * `doubt` is a further error, relative to the value.
 */
export function estimateFrom(
  model: RankedModel,
  trend: Trend,
  cubature: SurrogateCubature,
  warp?: OutputWarp,
  doubt = 0,
): ModelEstimate {
  const { fit, input, mean } = model;
  const { process } = fit;
  const integral = integralOf(fit, input.measure, trend);
  const rule = process.rule(integral);
  const { residual, variance } = process.leaveOneOut();
  const shrinkage = rule.variance / sum(variance.map((own, i) => own * rule.weights[i] ** 2));
  const varianceOf = (w: Float64Array) => shrinkage * sum(residual.map((r, i) => (r * w[i]) ** 2));
  let { value, weights } = rule;
  let [error, mass]: [number, Cubature?] = [0];
  const g: Surrogate = warp ? (points) => mean(points).map(warp.height) : mean;
  if (warp || !input.exact) {
    const smooth = isSmooth(model, warp);
    const { fine, finest } = sizeFor(process.x.rows);
    mass = massOf(model, cubature, warp);
    const discrete = { ...mass, points: input.map(mass.points) };
    ({ weights } = process.rule({ ...discreteAction(process, discrete), kernelVariance: 0 }));
    ({ value, error } = cubature.integrate(g, fine, smooth));
    // Processor time is spent only where it would narrow the interval.
    const limits = error > Math.max((FINE_ENOUGH + doubt) * Math.abs(value), Math.sqrt(varianceOf(weights)));
    if (warp && limits && fine < finest) ({ value, error } = cubature.integrate(g, finest, smooth));
    // The nugget and rounding keep the mean slightly off the values, often to one side, which the jackknife misses.
    const misfit = process.mean(process.x).map((fitted, i) => fitted - process.y[i]);
    error = Math.hypot(error, dot(weights, misfit));
  }
  const influence = residual.map((r, i) => r * weights[i]);
  const untested = input.measure.kind === 'score' ? tailVariance(process, integral, value) : 0;
  // The value is both Σ w_i y_i and Σ α_i z_i, and the terms of the second are huge when K is nearly singular.
  const cancelled = norm(process.alpha.map((entry, i) => entry * integral.nodes[i])) * (warp ? sum(weights) : 1);
  const summed = sum(weights.map((w, i) => Math.abs(w * (warp ? 1 : process.y[i]))));
  const rounding = Number.EPSILON * (cancelled + ROUNDINGS * summed);
  return {
    model,
    value,
    variance: varianceOf(weights) + untested + error ** 2 + rounding ** 2 + (doubt * value) ** 2,
    control: { mean: g, integral: value, rounding: Math.hypot(rounding, error) },
    weights,
    influence,
    integral,
    mass: warp && mass,
    warp,
  };
}
