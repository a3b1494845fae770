// The search for hyperparameters, for any model. Everything here is in their logarithms.
import { type MinimizeOptions, type Minimum, minimize } from '../numerics/lbfgs.js';
import type { Hyperprior } from './hyperpriors.js';

/** A log likelihood or posterior, −Infinity where it has no value. It writes its gradient if given room for one. */
export type LogDensity = (logs: Float64Array, gradient?: Float64Array) => number;

/** Gains in log density smaller than this change no prediction by a noticeable share of its error bar. */
const TOLERANCE = 2e-3;

/** The log posterior, up to a constant. */
export function withHyperpriors(logLikelihood: LogDensity, priors: readonly Hyperprior[]): LogDensity {
  return (logs, gradient) => {
    let total = logLikelihood(logs, gradient);
    for (const [i, { centre, sd, heavyTailed }] of priors.entries()) {
      const z = (logs[i] - centre) / sd;
      total -= heavyTailed ? Math.log1p(z * z) : (z * z) / 2;
      if (gradient) gradient[i] -= (heavyTailed ? (2 * z) / (1 + z * z) : z) / sd;
    }
    return total;
  };
}

/** The candidate of highest density, which costs no gradients. */
export function bestOf(density: LogDensity, candidates: readonly Float64Array[]): Float64Array {
  let best = { logs: candidates[0], value: -Infinity };
  for (const logs of candidates.length > 1 ? candidates : []) {
    const value = density(logs);
    if (value > best.value) best = { logs, value };
  }
  return best.logs;
}

/** A local maximum within the priors' bounds, by L-BFGS. Its `value` is the density there. */
export function maximise(
  density: LogDensity,
  priors: readonly Hyperprior[],
  start: ArrayLike<number>,
  options: MinimizeOptions = {},
): Minimum {
  const negated = (logs: Float64Array, gradient: Float64Array): number => {
    const value = density(logs, gradient);
    for (let i = 0; i < gradient.length; i++) gradient[i] = -gradient[i];
    return -value;
  };
  const [lower, upper] = [priors.map((prior) => prior.lower), priors.map((prior) => prior.upper)];
  const minimum = minimize(negated, start, { lower, upper, tolerance: TOLERANCE, ...options });
  return { ...minimum, value: -minimum.value };
}
