// The coordinates in which a model sees the problem, and the way from the unit cube to points of a measure.

import { axesOf, type Component, componentsOf, dimensionOf, type Measure } from '../../distributions/measures.js';
import { type Prior, priors } from '../../distributions/priors.js';
import { cholesky } from '../../linalg/cholesky.js';
import { checkVector, show } from '../../numerics/checks.js';
import { Gaussian } from '../../numerics/gaussian.js';
import {
  clamp,
  fromRows,
  identity,
  type Matrix,
  mapEntries,
  matrix,
  norm,
  row,
  selectRows,
  squaredNorms,
  stack,
  sum,
  tabulate,
  toRows,
  transpose,
  vector,
} from '../../numerics/matrix.js';
import { normalise } from '../../numerics/moments.js';
import { logSumExp, normalCdf, normalQuantile } from '../../numerics/special.js';
import { indicesWhere } from '../../numerics/statistics.js';
import type { Mixture } from '../../sampling/mixture.js';
import { solveRows } from '../../wasm/linalg.js';
import { logJacobianOf, sideOf } from './sides.js';

export interface MeasureTransform {
  /** The measure in the model's coordinates. */
  readonly measure: Measure;
  toModel(points: Matrix): Matrix;
  toPoints(coordinates: Matrix): Matrix;
  /** Points of the measure, in the model's coordinates, from uniform points of a cube of `uniformCount` dimensions. */
  place(cube: Matrix): Matrix;
  /** For an infinite box, the logarithm of what multiplies the integrand at a point. */
  readonly logJacobian?: (point: readonly number[]) => number;
}

/** A probability rounds to 1 a little beyond this many standard deviations. */
export const FAR_TAIL = 8;

/** How many uniform numbers make one point. A mixture takes one more, to pick its component. */
export const uniformCount = (measure: Measure): number =>
  (dimensionOf(measure) ?? 0) + (measure.kind === 'mixture' ? 1 : 0);

const mixtureOf = (measure: Measure): Mixture | undefined =>
  componentsOf(measure)?.map((part) => ({ weight: part.weight, gaussian: Gaussian.exact(part) }));

/** Points of a mixture from uniform ones, whose first coordinate picks the component and whose last d place it. */
export function placeInMixture(mixture: Mixture, { rows, columns, data }: Matrix): Matrix {
  const d = mixture[0].gaussian.mean.length;
  const z = tabulate(rows, d, (i, k) => normalQuantile(data[(i + 1) * columns - d + k]));
  const points = matrix(rows, d);
  let reached = 0;
  for (const [j, { weight, gaussian }] of mixture.entries()) {
    const from = reached;
    reached = j === mixture.length - 1 ? Infinity : reached + weight;
    const own = indicesWhere(rows, (i) => data[i * columns] >= from && data[i * columns] < reached);
    const placed = gaussian.colour(selectRows(z, own)).data;
    for (let at = 0; at < placed.length; at++) points.data[own[Math.floor(at / d)] * d + (at % d)] = placed[at];
  }
  return points;
}

/** Uniform points of the unit cube, made points of the measure. */
function place(measure: Measure, cube: Matrix): Matrix {
  if ('bounds' in measure) {
    const sides = measure.bounds.map(sideOf);
    return mapEntries(cube, (u, k) => sides[k].toPoint(u));
  }
  if (measure.kind === 'independent') return mapEntries(cube, (u, k) => measure.priors[k].quantile(u));
  const mixture = mixtureOf(measure);
  if (mixture) return placeInMixture(mixture, cube);
  const z = mapEntries(cube, normalQuantile);
  const norms = squaredNorms(z);
  return tabulate(z.rows, z.columns, (i, k) => z.data[i * z.columns + k] / Math.sqrt(norms[i]));
}

/** The same from standard normals, of which a normal axis loses no digits far out. */
export function placeNormals(measure: Measure, z: Matrix): Matrix {
  const axes = axesOf(measure);
  if (!axes) return place(measure, mapEntries(z, normalCdf));
  return mapEntries(z, (entry, k) => {
    const axis = axes[k];
    return 'sd' in axis ? axis.mean + axis.sd * entry : axis.lower + (axis.upper - axis.lower) * normalCdf(entry);
  });
}

/** The mean and covariance of a Gaussian or a mixture. */
export function overallNormal(measure: Measure): { mean: number[]; cov: number[][] } | undefined {
  const parts = componentsOf(measure);
  if (!parts) return undefined;
  const mean = parts[0].mean.map((_, k) => sum(parts.map((part) => part.weight * part.mean[k])));
  const entry = (i: number, j: number) =>
    sum(parts.map((part) => part.weight * (part.cov[i][j] + (part.mean[i] - mean[i]) * (part.mean[j] - mean[j]))));
  return { mean, cov: mean.map((_, i) => mean.map((_, j) => entry(i, j))) };
}

export function identityTransform(measure: Measure): MeasureTransform {
  const same = (points: Matrix): Matrix => points;
  return { measure, toModel: same, toPoints: same, place: (cube) => place(measure, cube) };
}

export const unitCube = (d: number): Measure => ({ kind: 'uniform', bounds: Array.from({ length: d }, () => [0, 1]) });

/** The maps of one coordinate. An unbounded or humped prior becomes N(0, 1), on which its quantile is smooth. */
function priorMaps(prior: Prior) {
  const { family, arguments: given, lower, upper } = prior;
  if (family === 'logNormal' || (family === 'normal' && lower === -Infinity && upper === Infinity)) {
    const [inward, outward] = family === 'normal' ? [Number, Number] : [Math.log, Math.exp];
    const toModel = (x: number) => (inward(x) - given[0]) / given[1];
    return { prior: priors.normal(0, 1), toModel, toPoint: (z: number) => outward(given[0] + given[1] * z) };
  }
  if (['uniform', 'periodic', 'logUniform'].includes(family)) {
    return { prior: priors.uniform(0, 1), toModel: prior.cdf, toPoint: prior.quantile };
  }
  const toModel = (x: number) => clamp(normalQuantile(prior.cdf(x)), -FAR_TAIL, FAR_TAIL);
  return { prior: priors.normal(0, 1), toModel, toPoint: (z: number) => prior.quantile(normalCdf(z)) };
}

/** Each coordinate is made uniform on [0, 1] or standard normal. A mixture gets zero mean and unit covariance. */
export function standardTransform(measure: Measure): MeasureTransform {
  if ('bounds' in measure) {
    const sides = measure.bounds.map(sideOf);
    return {
      ...identityTransform(unitCube(sides.length)),
      toModel: (points) => mapEntries(points, (x, k) => sides[k].toModel(x)),
      toPoints: (coordinates) => place(measure, coordinates),
      logJacobian: logJacobianOf(measure),
    };
  }
  if (measure.kind === 'independent') {
    const maps = measure.priors.map(priorMaps);
    return {
      ...identityTransform({ kind: 'independent', priors: maps.map(({ prior }) => prior) }),
      toModel: (points) => mapEntries(points, (x, k) => maps[k].toModel(x)),
      toPoints: (coordinates) => mapEntries(coordinates, (z, k) => maps[k].toPoint(z)),
    };
  }
  const overall = overallNormal(measure);
  if (!overall) return identityTransform(measure);
  const normal = Gaussian.exact(overall);
  const d = overall.mean.length;
  const linear = Gaussian.exact({ ...overall, mean: new Array(d).fill(0) });
  const whitened = (cov: Component['cov']) => toRows(linear.whiten(transpose(linear.whiten(fromRows(cov)))));
  const components = (componentsOf(measure) ?? []).map(({ weight, mean, cov }) => ({
    weight,
    mean: Array.from(normal.whiten(fromRows([mean])).data),
    cov: whitened(cov),
  }));
  return {
    ...identityTransform(
      measure.kind === 'mixture'
        ? { kind: 'mixture', components }
        : { kind: 'gaussian', mean: overall.mean.map(() => 0), cov: toRows(identity(d)) },
    ),
    toModel: (points) => normal.whiten(points),
    toPoints: (coordinates) => normal.colour(coordinates),
  };
}

/** For each point, the log of each normal component's weight times its density. */
function logTerms(measure: Measure, points: Matrix): Float64Array[] {
  const mixture = mixtureOf(measure) ?? [];
  const logs = mixture.map(({ gaussian }) => gaussian.logDensity(points));
  return toRows(points).map((_, i) => vector(logs.length, (j) => logs[j][i] + Math.log(mixture[j].weight)));
}

/** ∇ log p at each point, for a measure that has a score. A list of scores goes with the points in order. */
export function scoresAt(measure: Measure, points: Matrix): Matrix {
  const { rows, columns: d } = points;
  if (measure.kind === 'score') {
    const { score } = measure;
    const at = (point: number[], i: number) => (typeof score === 'function' ? score(point) : score[i]);
    return fromRows(
      toRows(points).map((point, i) => checkVector(`the score at x[${i}]`, at(point, i), d)),
      d,
    );
  }
  const pulls = (componentsOf(measure) ?? []).map(({ mean, cov }) => {
    const offsets = mapEntries(points, (x, k) => x - mean[k]);
    return solveRows(cholesky(fromRows(cov).data, d).triangle, offsets, 'both').data;
  });
  const shares = logTerms(measure, points).map(normalise);
  return tabulate(rows, d, (i, k) => -sum(pulls.map((pull, j) => shares[i][j] * pull[i * d + k])));
}

/** Up to a constant, for a measure that can be sampled. */
export function logDensityAt(measure: Measure, points: Matrix): Float64Array {
  if (measure.kind === 'independent') {
    return vector(points.rows, (i) => sum(row(points, i).map((x, k) => measure.priors[k].logDensity(x))));
  }
  return componentsOf(measure)
    ? Float64Array.from(logTerms(measure, points), logSumExp)
    : new Float64Array(points.rows);
}

/** For Stein's kernel: each point is followed by its score. */
export function scoreTransform(measure: Measure): MeasureTransform {
  const toModel = (points: Matrix): Matrix => transpose(stack(transpose(points), transpose(scoresAt(measure, points))));
  return {
    measure,
    toModel,
    toPoints: ({ rows, columns, data }) => tabulate(rows, columns / 2, (i, k) => data[i * columns + k]),
    place: (cube) => toModel(place(measure, cube)),
  };
}

/** A point on the sphere may be this far from it: the rounding of single precision. */
const OFF_SPHERE = 1e-6;

/** A copy of a point, unless the model's coordinates cannot hold it. One outside a finite box is still of use. */
export function checkPoint(name: string, value: unknown, measure: Measure): number[] {
  const point = Array.from(checkVector(name, value, dimensionOf(measure)));
  if (measure.kind === 'sphere' && Math.abs(norm(point) - 1) > OFF_SPHERE) {
    throw new RangeError(`${name} must be on the unit sphere, but ${show(point)} has length ${norm(point)}`);
  }
  const outside =
    measure.kind === 'box' ? measure.bounds.findIndex((side, k) => Number.isNaN(sideOf(side).toModel(point[k]))) : -1;
  if (outside >= 0) throw new RangeError(`${name}[${outside}] is ${point[outside]}, outside the bounds of the box`);
  if (measure.kind !== 'independent') return point;
  for (const [k, { lower, upper, family }] of measure.priors.entries()) {
    if (point[k] < lower || point[k] > upper || (family === 'logNormal' && point[k] === 0)) {
      throw new RangeError(`${name}[${k}] is ${point[k]}, outside its prior's range of ${lower} to ${upper}`);
    }
  }
  return point;
}
