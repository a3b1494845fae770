// The search for hyperparameters, for any model. Everything here is in their logarithms.
import { type MinimizeOptions, type Minimum, minimize } from '../numerics/lbfgs.js';
import { dot } from '../numerics/matrix.js';
import type { Hyperprior } from './hyperpriors.js';

/** A log likelihood or posterior, −Infinity where it has no value. It writes its gradient if given room for one. */
export type LogDensity = (logs: Float64Array, gradient?: Float64Array) => number;

/** Gains in log density smaller than this change no prediction by a noticeable share of its error bar. */
const TOLERANCE = 2e-3;

/** The log posterior, up to a constant. */
export function withHyperpriors(logLikelihood: LogDensity, priors: readonly Hyperprior[]): LogDensity {
  return (logs, gradient) => {
    let total = logLikelihood(logs, gradient);
    for (const [i, { centre, sd }] of priors.entries()) {
      const z = (logs[i] - centre) / sd;
      total -= (z * z) / 2;
      if (gradient) gradient[i] -= z / sd;
    }
    return total;
  };
}

/**
 * The log posterior under one heavy-tailed prior for them all, −2 log(1 + |z|²), with z the distances from the centres
 * in sds. It steadies a fit to few points, but once the data have moved some hyperparameters far, the others are free
 * to follow: long lengthscales go with a large variance, and a coordinate or the noise can be switched off.
 */
export function withPooledHyperpriors(logLikelihood: LogDensity, priors: readonly Hyperprior[]): LogDensity {
  return (logs, gradient) => {
    const value = logLikelihood(logs, gradient);
    const z = priors.map(({ centre, sd }, i) => (logs[i] - centre) / sd);
    const base = 1 + dot(z, z);
    if (gradient) for (const [i, { sd }] of priors.entries()) gradient[i] -= (4 * z[i]) / (base * sd);
    return value - 2 * Math.log(base);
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
