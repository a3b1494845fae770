import { Gaussian } from '../../numerics/gaussian.js';
import type { Data } from '../data.js';
import { estimateError } from '../diagnostics/error.js';
import type { Mode, ModeFit } from '../parts.js';

export function measure(fit: ModeFit, data: Data): Mode {
  const population = fit.populations[fit.populations.length - 1];
  return { fit, data, estimate: estimateError(fit, data), population, gaussian: Gaussian.around(population.points) };
}
