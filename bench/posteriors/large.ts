import { sum } from '../../src/numerics/matrix.js';
import { halfLogDeterminant, logNormal } from './densities.js';
import { logVolume, type Problem, type ProblemSet } from './problem.js';
import { LEVELS, type Moments, type Reference } from './score.js';
import { gaussian } from './standard.js';

/** Φ(z) = ½ + φ(z)(z + z³/3 + z⁵/(3·5) + …). */
function normalCdf(z: number): number {
  let series = 0;
  for (let term = z, k = 3; series + term !== series; term *= (z * z) / k, k += 2) series += term;
  return 0.5 + series * Math.exp(logNormal(z, 0, 1));
}

/** By Newton's method, which from zero needs fewer than ten steps at the levels used here. */
function normalQuantile(level: number): number {
  let z = 0;
  for (let step = 0; step < 10; step++) z -= (normalCdf(z) - level) / Math.exp(logNormal(z, 0, 1));
  return z;
}

/** The answer for a Gaussian likelihood of peak 1 that lies well inside its box. */
export function gaussianReference({ mean, cov, bounds }: Problem & Moments): Reference {
  const sd = cov.map((row, i) => Math.sqrt(row[i]));
  const tails = bounds.flatMap((ends, i) => ends.map((end) => normalCdf(-Math.abs(end - mean[i]) / sd[i])));
  return {
    logZ: (mean.length / 2) * Math.log(2 * Math.PI) + halfLogDeterminant(cov) - logVolume(bounds),
    logZError: sum(tails),
    mean,
    cov,
    quantiles: mean.map((centre, i) => LEVELS.map((level) => centre + sd[i] * normalQuantile(level))),
    method: 'Analytic; logZError bounds the neglected mass outside the box.',
  };
}

export const large: ProblemSet = {
  gauss30(seed) {
    // `gaussian` uses three consecutive seeds.
    const problem = gaussian(30, 3 * seed);
    return { ...problem, reference: gaussianReference(problem) };
  },
};
