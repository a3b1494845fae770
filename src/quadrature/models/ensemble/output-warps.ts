// The default's warped models of an integrand of one sign. Each is skipped for a while when it is much the less precise.

import { dot, type Matrix, sum } from '../../../numerics/matrix.js';
import { SurrogateCubature } from '../../cubature/adaptive.js';
import type { MeasureTransform } from '../../measures/transform.js';
import { tuning } from '../../tuning.js';
import type { Data } from '../model.js';
import { NO_TREND, type Trend } from '../trend.js';
import { SQUARE } from '../warps.js';
import { fitLogarithm, hasCut } from './logarithm.js';
import { estimateFrom, type ModelEstimate } from './loo-variance.js';
import { fitModels, type ModelSpec, type Models, ranking } from './selection.js';

export interface WarpedCandidate {
  readonly models: Models;
  readonly estimate?: ModelEstimate;
  /** Points far from the known peak at which to look for another, and the mass that one may hold. */
  readonly remote?: Matrix;
  readonly hidden?: number;
  /** The count of nodes from which it is fitted again. */
  readonly from: number;
}

/** Errors are compared relative to each answer, or a model that has missed the peak would seem the more precise. */
export const comparable = (own: ModelEstimate, plain: ModelEstimate): number =>
  own.variance * (plain.value / own.value) ** 2;

export const isVague = ({ value, variance }: Pick<ModelEstimate, 'value' | 'variance'>): boolean =>
  variance > (tuning.unresolved * value) ** 2;

/** A model that is far behind one that has resolved the integrand waits until the data double, unless it suspects a peak. */
export function postponed(own: WarpedCandidate, rivals: readonly ModelEstimate[], n: number): WarpedCandidate {
  const { estimate, hidden } = own;
  const beats = (rival: ModelEstimate) =>
    estimate && !isVague(rival) && comparable(estimate, rival) > tuning.pruning.varianceRatio * rival.variance;
  return !hidden && rivals.some(beats) ? { ...own, from: 2 * n } : own;
}

const warpedCandidate =
  (model: (data: Data, models: Models) => Omit<WarpedCandidate, 'from'> | undefined) =>
  (data: Data, plain: ModelEstimate, { models, from }: WarpedCandidate = { models: [], from: 0 }): WarpedCandidate => {
    const fitted = data.x.rows >= from ? model(data, models) : undefined;
    const variance = fitted?.estimate ? comparable(fitted.estimate, plain) : 0;
    return variance > 0 && variance < Infinity ? { models, ...fitted, from } : { models, from };
  };

export const logCandidate = (transform: MeasureTransform, specs: readonly ModelSpec[], trend: Trend) =>
  warpedCandidate((data, earlier) => fitLogarithm(transform, specs, trend, data, earlier));

/** It suits a sum of peaks, whose logarithm has creases. */
export const sqrtCandidate = (transform: MeasureTransform, specs: readonly ModelSpec[]) =>
  warpedCandidate(({ x, y, logs }, earlier) => {
    const peaked = y.length * dot(y, y) > tuning.peaked * sum(y) ** 2;
    if (specs.length === 0 || !peaked || y.some((value) => value < 0) || (hasCut(logs) && sum(y.map(Math.sign)) > 2))
      return undefined;
    const models = fitModels(specs, transform, { x, y: y.map(Math.sqrt), exponent: 0 }, earlier);
    const [best] = ranking(models);
    const cubature = SurrogateCubature.following(transform, (points) => best.mean(points).map((g) => Math.log(g * g)));
    return { models, estimate: estimateFrom(best, NO_TREND, cubature, SQUARE) };
  });
