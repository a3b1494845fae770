// What is measured on a fit of a mode.
import { Gaussian } from '../../numerics/gaussian.js';
import type { Matrix } from '../../numerics/matrix.js';
import { clustersOf } from '../../sampling/clusters.js';
import { logDensity } from '../../sampling/smc.js';
import type { Data } from '../data.js';
import { estimateError } from '../diagnostics/error.js';
import type { Mode, ModeFit } from '../parts.js';
import { MARGIN, targetOf } from '../surrogate/density.js';
import { SEARCH } from '../tuning.js';

export function measure(fit: ModeFit, data: Data): Mode {
  const population = fit.populations[fit.populations.length - 1];
  return { fit, data, estimate: estimateError(fit, data), population, gaussian: Gaussian.around(population.points) };
}

/** How many peaks its one surrogate holds. */
export function clusterCount({ fit, population }: Mode): number {
  if (fit.proposal.length === 1) return 1;
  const { space } = fit.density;
  const terrain = {
    logDensity: (at: Matrix) => logDensity(targetOf(fit.density, -MARGIN)(at), 1),
    between: space.between.bind(space),
  };
  return new Set(clustersOf(population.points, terrain, SEARCH.leastCluster, SEARCH.leastValley)).size;
}
