// The posterior density that a surrogate implies.
import type { Gaussian } from '../../numerics/gaussian.js';
import { type Matrix, selectRows, vector } from '../../numerics/matrix.js';
import { indicesWhere } from '../../numerics/statistics.js';
import type { Target } from '../../sampling/smc.js';
import type { Data } from '../data.js';
import type { Space } from '../space.js';
import { bulkDepth, UCB_SDS } from '../tuning.js';
import { type Classifier, decisionValues } from './classifier.js';
import type { Surrogate, TrustRegion } from './surrogate.js';

/** A Voronoi cell: the points nearer, by Mahalanobis distance, to one of the Gaussians than to any other. */
export interface Cell {
  readonly gaussians: readonly Gaussian[];
  readonly own: number;
}

/** The index of the Gaussian nearest to each point. */
export function ownersOf(gaussians: readonly Gaussian[], points: Matrix): Float64Array {
  const distances = gaussians.length > 1 ? gaussians.map((gaussian) => gaussian.distances(points)) : [];
  return vector(points.rows, (i) => distances.reduce((best, own, m) => (own[i] < distances[best][i] ? m : best), 0));
}

export interface SurrogatePosterior {
  readonly space: Space;
  readonly surrogate: Surrogate;
  /** Where the likelihood is not zero; absent until a zero has been seen. */
  readonly classifier?: Classifier;
  readonly trustRegion?: TrustRegion;
  /** Where this surrogate applies, if other modes have their own. */
  readonly cell?: Cell;
  /** Values above `level` can only be wild extrapolation, and are compressed logarithmically on this scale. */
  readonly ceiling?: { readonly level: number; readonly scale: number };
}

/** The decision value at the inner edge of the classifier's margin. 0 is the best guess of the boundary. */
export const MARGIN = 1;

/** The density to sample. Points whose decision value is below `edge` have none. `widening` scales the trust region. */
export function targetOf(density: SurrogatePosterior, edge: number, widening = 1): Target {
  const { space, surrogate, classifier, trustRegion, cell } = density;
  const { level, scale } = density.ceiling ?? { level: Infinity, scale: 1 };

  return (points) => {
    const prior = space.logPrior(points);
    const owners = cell && ownersOf(cell.gaussians, points);
    const inside = indicesWhere(points.rows, (i) => prior[i] > -Infinity && owners?.[i] === cell?.own);
    const allowed = inside.length === points.rows ? points : selectRows(points, inside);
    const mean = surrogate.mean(allowed);
    const decisions = classifier && decisionValues(classifier, allowed);
    const penalties = trustRegion?.penalty(allowed, widening);
    const [logLikelihood, logPrior] = [new Float64Array(points.rows), new Float64Array(points.rows).fill(-Infinity)];
    for (let j = 0; j < inside.length; j++) {
      if (!Number.isFinite(mean[j]) || (decisions && decisions[j] < edge)) continue;
      logLikelihood[inside[j]] = mean[j] > level ? level + scale * Math.log1p((mean[j] - level) / scale) : mean[j];
      logPrior[inside[j]] = prior[inside[j]] + (penalties ? penalties[j] : 0);
    }
    return { points, logLikelihood, logPrior };
  };
}

/** The same posterior, less twice the excess of the surrogate's sd over a limit: false mass lies where it is unsure. */
export function withSdLimit(
  density: SurrogatePosterior,
  sdLimit: { sd: number; temperature: number },
): SurrogatePosterior {
  const { surrogate, trustRegion } = density;
  if (!trustRegion) return density;
  const penalty = (points: Matrix, widening: number): Float64Array => {
    const others = trustRegion.penalty(points, widening);
    return surrogate
      .predict(points)
      .sd.map((sd, i) => others[i] - (UCB_SDS * Math.max(0, sd - sdLimit.sd * widening)) / sdLimit.temperature);
  };
  return { ...density, trustRegion: { toJSON: () => ({ ...trustRegion.toJSON(), sdLimit }), penalty } };
}

/** The share of the points that lie past the edge of the trust region. */
export const boundaryFraction = ({ trustRegion }: SurrogatePosterior, points: Matrix): number =>
  (trustRegion?.penalty(points, 1).filter((penalty) => penalty < 0).length ?? 0) / points.rows;

/** Those of the evaluations at `indices` where the surrogate, left to itself, has mass at this temperature. */
export function inBulk({ surrogate }: SurrogatePosterior, data: Data, indices: number[], temperature = 1): number[] {
  const floor = data.best - bulkDepth(data.points.columns) * temperature;
  const mean = surrogate.mean(selectRows(data.points, indices));
  return indices.filter((_, j) => mean[j] > floor);
}
