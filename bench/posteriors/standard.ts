// The standard problems that need no third-party data. The other five are in posteriordb.ts.
import { dot } from '../../src/numerics/matrix.js';
import { logMixture, logNormal, mahalanobis } from './densities.js';
import { covariance, hashNoise, numbered, random, roundBox } from './generators.js';
import { fixed, type Problem, type ProblemSet } from './problem.js';
import references from './reference.json' with { type: 'json' };
import type { Moments } from './score.js';

const { hypot, log, sqrt } = Math;

/** A correlated Gaussian that fills its box, with the moments that it has before the box cuts its tails. */
export function gaussian(d: number, seed: number): Problem & Moments {
  const { uniform } = random(seed);
  const bounds = roundBox(d, seed + 1);
  const sd = bounds.map(([lo, hi]) => (hi - lo) * uniform(0.085, 0.1));
  const mean = bounds.map(([lo, hi], i) => (lo + hi) / 2 + sd[i] * uniform(0.3, 1) * (uniform() < 0.5 ? -1 : 1));
  const cov = covariance(seed + 2, sd);
  const r2 = mahalanobis(mean, cov);
  return {
    about: 'Correlated Gaussian with unequal scales; each bound is 4 to 7 sd from the mean.',
    names: numbered(d),
    bounds,
    mean,
    cov,
    logLikelihood: (x) => -0.5 * r2(x),
  };
}

function narrowGaussian(): Problem {
  const { uniform } = random(50);
  const bounds = roundBox(8, 51);
  const sd = bounds.map(([lo, hi]) => (hi - lo) / uniform(50, 200));
  const mean = bounds.map(([lo, hi]) => lo + (hi - lo) * uniform(0.15, 0.85));
  const r2 = mahalanobis(mean, covariance(52, sd, 1e4));
  return {
    about: 'Gaussian in a box 50 to 200 sd wide; correlation condition number near 1e4; peak near -1e4.',
    names: numbered(8),
    bounds,
    logLikelihood: (x) => -10234.5 - 0.5 * r2(x),
  };
}

const logGauss = mahalanobis([1, 20, 0.7, -3], covariance(60, [0.25, 7, 0.4, 1.5], 6));
const student = mahalanobis([1, -0.4, 12, 0.25, -6, 3], covariance(61, [0.6, 0.15, 2, 0.03, 1, 0.3]));
const edge = mahalanobis([-0.05, 2.2, -0.8, 41], covariance(62, [0.2, 0.5, 0.3, 8], 10));
const noisy = gaussian(4, 70);

const wallMean = [1.2, -0.5, 14];
const wallCov = covariance(63, [0.5, 0.3, 3], 10);
const wall = mahalanobis(wallMean, wallCov);
const wallNormal = [2, 3, -0.2];
const wallOffset =
  dot(wallNormal, wallMean) +
  sqrt(
    dot(
      wallNormal,
      wallCov.map((row) => dot(row, wallNormal)),
    ),
  );

const problems: Record<string, Problem> = {
  gauss2: gaussian(2, 10),
  gauss4: gaussian(4, 20),
  gauss8: gaussian(8, 30),
  gauss16: gaussian(16, 40),
  'gauss8-narrow': narrowGaussian(),
  loggauss4: {
    about: 'Gaussian in (10^x1, 10^x2, x3, x4): skewed, with a low plateau toward small x1 and x2.',
    names: numbered(4),
    bounds: [
      [-2, 0.5],
      [-1, 2],
      [-1, 3],
      [-10, 5],
    ],
    logLikelihood: (x) => -0.5 * logGauss([10 ** x[0], 10 ** x[1], x[2], x[3]]),
  },
  banana2: {
    about: 'The quartic curved degeneracy of arXiv:2211.02045.',
    names: numbered(2),
    bounds: [
      [-0.5, 1.5],
      [-0.5, 2],
    ],
    logLikelihood: (x) => -25 * (x[0] - 0.45) ** 2 - 25 * (x[1] - 4 * x[0] ** 4) ** 2,
  },
  ring2: {
    about: 'A ring of radius 1 and thickness (sd) 0.05.',
    names: numbered(2),
    bounds: [
      [-2, 3],
      [-3, 2],
    ],
    logLikelihood: (x) => logNormal(hypot(x[0] - 0.2, x[1] + 0.1), 1, 0.05),
  },
  himmelblau2: {
    about: "Himmelblau's function as a chi-square: four separate modes of unequal mass.",
    names: numbered(2),
    bounds: [
      [-5, 6],
      [-6, 5],
    ],
    logLikelihood: (x) => -0.5 * ((x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2),
  },
  twomodes3: {
    about: 'Two Gaussians of weights 0.6 and 0.4, about 10 sd apart.',
    names: numbered(3),
    bounds: [
      [-5, 5],
      [0, 20],
      [-1, 1],
    ],
    logLikelihood: logMixture(80, [
      { weight: 0.6, mean: [-2, 7, 0.3], sd: [0.5, 1.2, 0.1] },
      { weight: 0.4, mean: [1.5, 13, -0.2], sd: [0.6, 0.8, 0.12] },
    ]),
  },
  threemodes5: {
    about: 'Three Gaussians of weights 0.5, 0.3 and 0.2, 6 to 8 sd apart.',
    names: numbered(5),
    bounds: [
      [-8, 8],
      [-8, 8],
      [0, 30],
      [-1, 1],
      [-10, 5],
    ],
    logLikelihood: logMixture(90, [
      { weight: 0.5, mean: [-2, 1, 12, 0.2, -3], sd: [1, 0.9, 2, 0.12, 1] },
      { weight: 0.3, mean: [2.5, -1, 16, 0.1, -1], sd: [0.9, 1.1, 1.6, 0.1, 0.8] },
      { weight: 0.2, mean: [0, -3, 10, -0.3, -4], sd: [1.1, 0.8, 1.8, 0.13, 0.9] },
    ]),
  },
  student6: {
    about: 'Correlated Student t with 5 degrees of freedom.',
    names: numbered(6),
    bounds: [
      [-5, 10],
      [-2, 2],
      [-10, 50],
      [0, 1],
      [-20, 5],
      [0, 10],
    ],
    logLikelihood: (x) => -5.5 * log(1 + student(x) / 5),
  },
  edge4: {
    about: 'Correlated Gaussian whose mode lies on the bound x1 = 0.',
    names: numbered(4),
    bounds: [
      [0, 2],
      [0, 5],
      [-3, 1],
      [0, 100],
    ],
    logLikelihood: (x) => -0.5 * edge(x),
  },
  wall3: {
    about: 'Gaussian that is -Infinity beyond a slanted plane 1 sd from its mode, and NaN in a far corner.',
    names: numbered(3),
    bounds: [
      [-2, 4],
      [-2, 2],
      [0, 40],
    ],
    logLikelihood(x) {
      if (x[0] < -0.8 && x[1] < -1 && x[2] > 28) return NaN;
      return dot(wallNormal, Array.from(x)) > wallOffset ? -Infinity : -0.5 * wall(x);
    },
  },
  noisy4: {
    ...noisy,
    about: 'Correlated Gaussian plus numerical noise of sd 0.1: repeatable at a point, independent between points.',
    logLikelihood: (x) => noisy.logLikelihood(x) + 0.1 * hashNoise(x),
  },
};

export const standard: ProblemSet = fixed(problems, references);
