// What the nodes say of an integral with no model at all.

import { axesOf } from '../../../distributions/measures.js';
import { argmax, row, sum } from '../../../numerics/matrix.js';
import { average, quantile } from '../../../numerics/statistics.js';
import { evenPoints, sizeFor } from '../../cubature/rules.js';
import { nearest } from '../../measures/nearest.js';
import type { MeasureTransform } from '../../measures/transform.js';
import type { Data } from '../model.js';
import { hasCut } from './logarithm.js';

/** A node this near a face is beyond any scale that an integrand is likely to have. */
const AT_FACE = 1e-12;
/** Beyond a node, a power of −0.8 holds this many times its mass. */
const BEYOND = 5;

/** Logarithms, below the highest, of values that are near it, and of those that are nothing beside it. */
const DEPTHS = { near: 3, far: 18 };

/** Whether most values are negligible and too few are high to show a top, so that the peak may be any height. */
export function isOnFootOfPeak({ x, logs }: Data): boolean {
  // Beside a cut, a few values that are alike show a level.
  const needed = 2 + (hasCut(logs) ? 1 : x.columns);
  return quantile(logs, 1 / 2) < -DEPTHS.far && logs.filter((log) => log > -DEPTHS.near).length < needed;
}

/** ∫f and ∫|f|, if f were everywhere as at the nearest node. None for a measure that cannot be sampled. */
export function nearestNodeRule(transform: MeasureTransform, { x, y }: Data) {
  if (['score', 'moments'].includes(transform.measure.kind)) return undefined;
  const values = Float64Array.from(nearest(evenPoints(transform, sizeFor(x.rows).coarse), x).index, (i) => y[i]);
  return { value: average(values), size: average(values.map(Math.abs)) };
}

/**
 * What lies at the faces of a cube, by the mass |f| Π u(1 − u) for each unit of logit u. If it has not fallen by half
 * at some face, that is a `pole`. Coordinates round to an upper face at 1e-16, so the mass `beyond` is out of reach.
 */
export function atFaces({ measure }: MeasureTransform, { x, logs }: Data): { pole?: number[]; beyond: number } {
  if (x.columns === 1 || !axesOf(measure)?.every((axis) => 'lower' in axis)) return { beyond: 0 };
  const masses = logs.map((log, i) => log + sum(row(x, i).map((u) => Math.log(Math.max(0, u * (1 - u))))));
  const where = (holds: (u: number) => boolean) => masses.map((mass, i) => (row(x, i).some(holds) ? mass : -Infinity));
  const isAtFace = (u: number) => u * (1 - u) < AT_FACE;
  const outer = where(isAtFace);
  const i = argmax(outer);
  const isPole = outer[i] > Math.max(...masses) - Math.LN2;
  // Across any other coordinate, u(1 − u) is at most 1/4.
  const upper = 4 ** (x.columns - 1) * Math.exp(Math.max(...where((u) => 1 - u < AT_FACE)));
  return {
    pole: isPole ? Array.from(row(x, i), (u) => (isAtFace(u) ? Math.round(u) : u)) : undefined,
    beyond: BEYOND * upper,
  };
}
