// Mixtures of ellipsoids: fitted to particles as Gaussians, and used as proposals with Student t tails.
import { cholesky } from '../../linalg/cholesky.js';
import { argmax, type Matrix, matrix, sum, vector } from '../../numerics/matrix.js';
import { effectiveSize, type Moments, moments, resample } from '../../numerics/moments.js';
import type { Random } from '../../numerics/random.js';
import { logGamma } from '../../numerics/special.js';

/** Added to a covariance's diagonal, in proportion, so that it always factors. */
const RIDGE = 1e-11;

export class Ellipsoid implements Moments {
  /** The row-major Cholesky factor of the covariance. */
  readonly lower: Float64Array;
  readonly logVolume: number;

  constructor(
    readonly mean: Float64Array,
    readonly covariance: Matrix,
  ) {
    const d = mean.length;
    const spacing = (k: number): number => (mean[k] * Number.EPSILON) ** 2 + Number.MIN_VALUE;
    const ridged = covariance.data.map((entry, at) => (at % (d + 1) === 0 ? entry * (1 + RIDGE) + spacing(at % d) : entry));
    const factor = cholesky(ridged, d);
    this.lower = factor.lower();
    this.logVolume = factor.logDeterminant / 2;
  }

  static around(points: Matrix, weights?: Float64Array): Ellipsoid {
    const { mean, covariance } = moments(points, weights);
    return new Ellipsoid(mean, covariance);
  }

  /** The same shape about another centre, `factor` times as wide. */
  moved(mean: Float64Array, factor: number): Ellipsoid {
    return new Ellipsoid(mean, { ...this.covariance, data: this.covariance.data.map((entry) => entry * factor ** 2) });
  }

  /** L⁻¹(x − mean) for each point. */
  whiten({ rows, columns: d, data }: Matrix): Matrix {
    const { mean, lower } = this;
    const inverse = vector(d, (k) => 1 / lower[k * d + k]);
    const z = new Float64Array(data.length);
    for (let start = 0; start < z.length; start += d) {
      for (let k = 0; k < d; k++) {
        let rest = data[start + k] - mean[k];
        for (let l = 0; l < k; l++) rest -= lower[k * d + l] * z[start + l];
        z[start + k] = rest * inverse[k];
      }
    }
    return matrix(rows, d, z);
  }

  /** Squared Mahalanobis distances. */
  distances(points: Matrix): Float64Array {
    const { rows, columns: d, data: z } = this.whiten(points);
    const squares = new Float64Array(rows);
    for (let i = 0; i < rows; i++) {
      let square = 0;
      for (let at = i * d; at < (i + 1) * d; at++) square += z[at] * z[at];
      squares[i] = square;
    }
    return squares;
  }

  /** Adds `scale` times a zero-mean Gaussian draw to row i of `points`. */
  scatter({ columns: d, data }: Matrix, i: number, scale: number, random: Random): void {
    for (let l = 0; l < d; l++) {
      const step = scale * random.normal();
      for (let k = l; k < d; k++) data[i * d + k] += this.lower[k * d + l] * step;
    }
  }
}

export interface Component {
  readonly weight: number;
  readonly ellipsoid: Ellipsoid;
}

/** Weights sum to one. */
export type Mixture = readonly Component[];

/** Degrees of freedom of a proposal's components. Even, so that a χ² draw is a sum of exponentials. */
const FREEDOM = 8;

export function drawMixture(mixture: Mixture, count: number, random: Random): Matrix {
  const d = mixture[0].ellipsoid.mean.length;
  const points = matrix(count, d);
  const chosen = resample(Float64Array.from(mixture, ({ weight }) => weight), count, random.uniform());
  for (let i = 0; i < count; i++) {
    const { ellipsoid } = mixture[chosen[i]];
    let product = 1;
    for (let j = 0; j < FREEDOM / 2; j++) product *= random.uniform();
    for (let k = 0; k < d; k++) points.data[i * d + k] = ellipsoid.mean[k];
    ellipsoid.scatter(points, i, Math.sqrt(FREEDOM / (-2 * Math.log(product))), random);
  }
  return points;
}

/** Turns each component's log terms into its shares of each point, in place, and returns the log of their sum. */
function shareOut(terms: Float64Array[]): Float64Array {
  return vector(terms[0].length, (i) => {
    let top = -Infinity;
    for (const term of terms) if (term[i] > top) top = term[i];
    let total = 0;
    for (const term of terms) {
      term[i] = term[i] === top ? 1 : Math.exp(term[i] - top);
      total += term[i];
    }
    for (const term of terms) term[i] /= total;
    return total === 1 ? top : top + Math.log(total);
  });
}

function logTerms(mixture: Mixture, points: Matrix, profile: (square: number) => number): Float64Array[] {
  return mixture.map(({ weight, ellipsoid }) => {
    const level = Math.log(weight) - ellipsoid.logVolume;
    const terms = ellipsoid.distances(points);
    for (let i = 0; i < terms.length; i++) terms[i] = level + profile(terms[i]);
    return terms;
  });
}

/** The log density of `drawMixture`. */
export function logMixture(mixture: Mixture, points: Matrix): Float64Array {
  const d = points.columns;
  const constant = logGamma((FREEDOM + d) / 2) - logGamma(FREEDOM / 2) - (d / 2) * Math.log(FREEDOM * Math.PI);
  return shareOut(logTerms(mixture, points, (square) => constant - ((FREEDOM + d) / 2) * Math.log(1 + square / FREEDOM)));
}

/** The log density with Gaussian components, less d log √(2π). */
export const logGaussianMixture = (mixture: Mixture, points: Matrix): Float64Array => shareOut(logTerms(mixture, points, (square) => -square / 2));

/** Steps of expectation-maximisation after each split. */
const EM_STEPS = 4;
/** A component's covariance is shrunk toward its previous one, as if by this many points for each dimension. */
const SHRINKAGE = 1;

/** Expectation-maximisation. Returns the mixture, and the mean log density that it had before the last step. */
function improve(start: Mixture, points: Matrix, weights: Float64Array, size: number): { mixture: Mixture; fit: number } {
  let mixture = start;
  let fit = 0;
  for (let step = 0; step < EM_STEPS; step++) {
    const shares = logTerms(mixture, points, (square) => -square / 2);
    fit = shareOut(shares).reduce((total, value, i) => total + weights[i] * value, 0);
    mixture = mixture.flatMap(({ ellipsoid }, c) => {
      const own = shares[c];
      for (let i = 0; i < own.length; i++) own[i] *= weights[i];
      const weight = sum(own);
      if (!(weight * size > 1)) return [];
      const { mean, covariance } = moments(points, own);
      const kept = 1 / (1 + (weight * size) / (SHRINKAGE * (points.columns + 2)));
      for (let at = 0; at < covariance.data.length; at++) covariance.data[at] += kept * (ellipsoid.covariance.data[at] - covariance.data[at]);
      return { weight, ellipsoid: new Ellipsoid(mean, covariance) };
    });
  }
  return { mixture, fit };
}

/**
 * Fits a Gaussian mixture. Components are added where the points fit worst, for as long as Akaike's criterion, doubled
 * for the repeats among particles, says that they earn their parameters.
 */
export function fitMixture(points: Matrix, weights: Float64Array, mostComponents: number, random: Random): Mixture {
  const d = points.columns;
  const size = effectiveSize(weights);
  const price = ((d + 1) * (d + 2)) / size;
  const whole = Ellipsoid.around(points, weights);
  let best = { mixture: [{ weight: 1, ellipsoid: whole }] as Mixture, fit: -d / 2 - whole.logVolume };
  for (let count = 2; count <= mostComponents && count * price < 1.5; count = Math.ceil(count * 1.5)) {
    // Seeds as in k-means++: each is drawn in proportion to its squared distance from the nearest before it.
    const nearest = vector(points.rows, () => Infinity);
    const seeds: Component[] = [];
    for (let odds = weights; seeds.length < count; odds = nearest.map((square, i) => square * weights[i])) {
      const [i] = resample(odds, 1, random.uniform());
      const ellipsoid = whole.moved(points.data.slice(i * d, (i + 1) * d), 1 / count);
      for (const [j, square] of ellipsoid.distances(points).entries()) nearest[j] = Math.min(nearest[j], square);
      seeds.push({ weight: 1 / count, ellipsoid });
      if (!(nearest[argmax(nearest)] > 0)) return best.mixture;
    }
    const next = improve(seeds, points, weights, size);
    if (next.fit - best.fit > price * (next.mixture.length - best.mixture.length)) best = next;
    else if (count > 2 * best.mixture.length) break;
  }
  const total = best.mixture.reduce((all, { weight }) => all + weight, 0);
  return best.mixture.map(({ weight, ellipsoid }) => ({ weight: weight / total, ellipsoid }));
}
