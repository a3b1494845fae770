// One surrogate learns separate modes slowly, since no one set of coordinates suits them all. So they are parted.
import { Gaussian } from '../../numerics/gaussian.js';
import { fromRows, type Matrix, selectRows } from '../../numerics/matrix.js';
import { indicesWhere } from '../../numerics/statistics.js';
import { clustersOf } from '../../sampling/clusters.js';
import { logDensity } from '../../sampling/smc.js';
import type { Mode } from '../parts.js';
import { MARGIN, targetOf } from '../surrogate/density.js';
import { bulkDepth, DEPTH, isOn, SEARCH } from '../tuning.js';

/** A mode is looked at whenever the evaluations have grown by this factor. */
const GROWTH = 1.2;

/** The particles of each part of a mode that a valley parts from the rest. */
export function clustersIn({ fit, population: { points } }: Mode): Matrix[] {
  if (fit.density.surrogate.isExact || fit.proposal.length === 1) return [points];
  const { space } = fit.density;
  const terrain = {
    logDensity: (at: Matrix) => logDensity(targetOf(fit.density, -MARGIN)(at), 1),
    between: space.between.bind(space),
  };
  const labels = clustersOf(points, terrain, SEARCH.leastCluster, SEARCH.leastValley);
  return [...new Set(labels)].map((label) =>
    selectRows(
      points,
      indicesWhere(points.rows, (i) => labels[i] === label),
    ),
  );
}

/** The mode once for each part, if each lies far from the others and has evaluations in its bulk to show that it is real. */
export function split(mode: Mode, evaluations: number): Mode[] {
  const { fit, data } = mode;
  const depth = bulkDepth(data.points.columns);
  const [then, now] = [data.values.length, evaluations].map((n) => Math.floor(Math.log(n) / Math.log(GROWTH)));
  const parts = isOn('split') && fit.temperature === 1 && now > then ? clustersIn(mode) : [];
  if (parts.length < 2 || parts.some(({ rows }) => rows < 2 * depth)) return [mode];
  const gaussians = parts.map((points) => Gaussian.around(points));
  const centres = fromRows(gaussians.map(({ mean }) => mean));
  const high = selectRows(
    data.points,
    data.finite.filter((i) => data.values[i] > data.best - depth),
  );
  const isSeparate = (gaussian: Gaussian, own: number): boolean =>
    gaussian.distances(centres).every((square, other) => other === own || square > 2 * DEPTH.trusted * depth) &&
    gaussian.distances(high).filter((square) => square < 2 * depth).length >= depth;
  return gaussians.every(isSeparate) ? gaussians.map((gaussian) => ({ ...mode, gaussian })) : [mode];
}
