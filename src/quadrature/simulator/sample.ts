// Integrals of a cheap function against N(0, I), by importance sampling on Sobol points. The proposal is a Gaussian
// mixture that is refitted to its own weighted draws (population Monte Carlo), so it follows several rare regions.

import { mapEigenvalues } from '../../numerics/eigen.js';
import { Gaussian } from '../../numerics/gaussian.js';
import { diagonal, type Matrix, matrix, selectRows, squaredNorms, sum, vector } from '../../numerics/matrix.js';
import { effectiveSize, resample } from '../../numerics/moments.js';
import type { Random } from '../../numerics/random.js';
import { Sobol } from '../../numerics/sobol.js';
import { quantile } from '../../numerics/statistics.js';
import { blended, fitMixture, type Mixture, responsibilities } from '../../sampling/mixture.js';
import { meanOf } from '../estimate.js';
import { placeInMixture } from '../measures/transform.js';
import type { NormalSpace } from './space.js';

/** Independent scrambles, whose scatter gives the sampling error. */
export const REPLICATES = 16;
/** Part of every proposal is centred normals with these sds, which bound the weights and find new regions. */
const DEFENCE = { share: 0.3, sds: [1, 1.7, 3] };
const PARTICLES = 400;
const COMPONENTS = 8;
/** Weights have a finite variance only if no component's variance is under 1/2 in any direction. */
const LEAST_VARIANCE = 0.7;
/** A proposal is fitted to at least this many draws in effect, for each dimension and four more. */
const LEAST_DRAWS = 10;

/** `REPLICATES` blocks of `each` draws, and their weights: the integral of g is Σ weight · g(z). */
export function draw(fitted: Mixture, space: NormalSpace, each: number, random: Random) {
  const d = space.dimension;
  const defence = DEFENCE.sds.map((sd, _, { length }) => ({
    weight: 1 / length,
    gaussian: new Gaussian(new Float64Array(d), diagonal(vector(d, () => sd ** 2))),
  }));
  const mixture = fitted.length > 0 ? blended(fitted, defence, DEFENCE.share) : defence;
  const cube = matrix(REPLICATES * each, d + 1);
  for (let r = 0; r < REPLICATES; r++) cube.data.set(new Sobol(d + 1, random).next(each).data, r * each * (d + 1));
  const z = placeInMixture(mixture, cube);
  const [squares, { logDensity }] = [squaredNorms(z), responsibilities(mixture, z)];
  const weights = vector(z.rows, (i) => Math.exp(-squares[i] / 2 - logDensity[i]) / z.rows);
  return { z, weights, points: space.toPoints(z) };
}

/** The integral from the values at such draws, and its sampling error. Only their difference from `usual` is sampled. */
export function integralOf(values: Float64Array, weights: Float64Array, usual: number): { value: number; sd: number } {
  const each = values.length / REPLICATES;
  const terms = values.map((value, i) => REPLICATES * weights[i] * (value - usual));
  const { value, sd } = meanOf(
    vector(REPLICATES, (r) => sum(terms.subarray(r * each, (r + 1) * each))),
    0,
  );
  return { value: usual + value, sd };
}

/** A proposal for draws with these masses, and whether they were enough to trust it. Too few are clipped to be even. */
export function refit(z: Matrix, masses: Float64Array, random: Random): { proposal: Mixture; isSettled: boolean } {
  const least = LEAST_DRAWS * (z.columns + 4);
  const positive = masses.filter((mass) => mass > 0);
  if (positive.length === 0) return { proposal: [], isSettled: true };
  const isSettled = effectiveSize(masses) >= least;
  const cap = isSettled ? Infinity : quantile(positive, Math.max(0, 1 - least / 2 / positive.length));
  const clipped = masses.map((mass) => Math.min(mass, cap));
  const particles = selectRows(z, resample(clipped, PARTICLES + z.columns ** 2, random.uniform()));
  const proposal = fitMixture(particles, COMPONENTS, random).map(({ weight, gaussian }) => ({
    weight,
    gaussian: new Gaussian(
      gaussian.mean,
      mapEigenvalues(gaussian.covariance, (variance) => Math.max(variance, LEAST_VARIANCE)),
    ),
  }));
  return { proposal, isSettled };
}
