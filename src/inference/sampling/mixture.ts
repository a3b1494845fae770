// Mixtures of ellipsoids: fitted to particles as Gaussians, and used as proposals with Student t tails.
import { cholesky } from '../../linalg/cholesky.js';
import { argmax, type Matrix, matrix, sum, vector } from '../../numerics/matrix.js';
import { type Moments, moments, resample } from '../../numerics/moments.js';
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
    const ridged = covariance.data.map((entry, at) =>
      at % (d + 1) === 0 ? entry * (1 + RIDGE) + spacing(at % d) : entry,
    );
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

  /** Lowers each entry of `nearest` to its point's squared distance, if that is less. */
  lowerToDistances(nearest: Float64Array, points: Matrix): void {
    const squares = this.distances(points);
    for (let i = 0; i < nearest.length; i++) if (squares[i] < nearest[i]) nearest[i] = squares[i];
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

export const mainComponent = (mixture: Mixture): Ellipsoid =>
  mixture.reduce((a, b) => (b.weight > a.weight ? b : a)).ellipsoid;

/** Degrees of freedom of a proposal's components. Even, so that a χ² draw is a sum of exponentials. */
const FREEDOM = 8;

export function drawMixture(mixture: Mixture, count: number, random: Random): Matrix {
  const d = mixture[0].ellipsoid.mean.length;
  const points = matrix(count, d);
  const chosen = resample(
    Float64Array.from(mixture, ({ weight }) => weight),
    count,
    random.uniform(),
  );
  for (let i = 0; i < count; i++) {
    const { ellipsoid } = mixture[chosen[i]];
    let product = 1;
    for (let j = 0; j < FREEDOM / 2; j++) product *= random.uniform();
    for (let k = 0; k < d; k++) points.data[i * d + k] = ellipsoid.mean[k];
    ellipsoid.scatter(points, i, Math.sqrt(FREEDOM / (-2 * Math.log(product))), random);
  }
  return points;
}

/** The log of each component's weight over its volume, and its squared distance from each point. */
const termsOf = (mixture: Mixture, points: Matrix) =>
  mixture.map(({ weight, ellipsoid }) => ({
    level: Math.log(weight) - ellipsoid.logVolume,
    values: ellipsoid.distances(points),
  }));

/** A term this far below the largest adds nothing to their sum. */
const NEGLIGIBLE = -20;

/** Turns each component's log terms into its shares of each point, in place, and returns the log of their sum. */
function shareOut(terms: Float64Array[]): Float64Array {
  const top = terms[0].slice();
  for (const term of terms) for (let i = 0; i < top.length; i++) if (term[i] > top[i]) top[i] = term[i];
  const total = new Float64Array(top.length);
  for (const term of terms) {
    for (let i = 0; i < top.length; i++) {
      const gap = term[i] - top[i];
      term[i] = gap < NEGLIGIBLE ? 0 : gap < 0 ? Math.exp(gap) : 1;
      total[i] += term[i];
    }
  }
  for (const term of terms) for (let i = 0; i < top.length; i++) term[i] /= total[i];
  for (let i = 0; i < top.length; i++) if (total[i] > 1) top[i] += Math.log(total[i]);
  return top;
}

function gaussianTerms(mixture: Mixture, points: Matrix): Float64Array[] {
  return termsOf(mixture, points).map(({ level, values }) => {
    for (let i = 0; i < values.length; i++) values[i] = level - values[i] / 2;
    return values;
  });
}

/** The log density of `drawMixture`. */
export function logMixture(mixture: Mixture, points: Matrix): Float64Array {
  const d = points.columns;
  const constant = logGamma((FREEDOM + d) / 2) - logGamma(FREEDOM / 2) - (d / 2) * Math.log(FREEDOM * Math.PI);
  const terms = termsOf(mixture, points).map(({ level, values }) => {
    for (let i = 0; i < values.length; i++)
      values[i] = constant + level - ((FREEDOM + d) / 2) * Math.log(1 + values[i] / FREEDOM);
    return values;
  });
  return shareOut(terms);
}

/** The log density with Gaussian components, less d log √(2π). */
export const logGaussianMixture = (mixture: Mixture, points: Matrix): Float64Array =>
  shareOut(gaussianTerms(mixture, points));

/** Steps of expectation-maximisation after each split. */
const EM_STEPS = 4;
/** A component's covariance is shrunk toward its previous one, as if by this many points for each dimension. */
const SHRINKAGE = 1;

/** Expectation-maximisation. Returns the mixture, and the mean log density that it had before the last step. */
function improve(start: Mixture, points: Matrix): { mixture: Mixture; fit: number } {
  let mixture = start;
  let fit = 0;
  for (let step = 0; step < EM_STEPS; step++) {
    const shares = gaussianTerms(mixture, points);
    fit = sum(shareOut(shares)) / points.rows;
    mixture = mixture.flatMap(({ ellipsoid }, c) => {
      const members = sum(shares[c]);
      if (!(members > 1)) return [];
      const { mean, covariance } = moments(points, shares[c]);
      const kept = 1 / (1 + members / (SHRINKAGE * (points.columns + 2)));
      for (let at = 0; at < covariance.data.length; at++)
        covariance.data[at] += kept * (ellipsoid.covariance.data[at] - covariance.data[at]);
      return { weight: members / points.rows, ellipsoid: new Ellipsoid(mean, covariance) };
    });
  }
  return { mixture, fit };
}

/**
 * Fits a Gaussian mixture. The components are doubled for as long as Akaike's criterion, doubled
 * for the repeats among particles, says that they earn their parameters.
 */
export function fitMixture(points: Matrix, mostComponents: number, random: Random): Mixture {
  const d = points.columns;
  const price = ((d + 1) * (d + 2)) / points.rows;
  const whole = Ellipsoid.around(points);
  let best = { mixture: [{ weight: 1, ellipsoid: whole }] as Mixture, fit: -d / 2 - whole.logVolume };
  for (
    let count = 2;
    count <= mostComponents && count * price < 1.5;
    count = count === mostComponents ? Infinity : Math.min(mostComponents, 2 * count)
  ) {
    // Seeds as in k-means++: each is drawn in proportion to its squared distance from the nearest before it.
    const nearest = vector(points.rows, () => Infinity);
    const seeds: Component[] = [];
    for (let odds = vector(points.rows, () => 1); seeds.length < count; odds = nearest) {
      const [i] = resample(odds, 1, random.uniform());
      const ellipsoid = whole.moved(points.data.slice(i * d, (i + 1) * d), 1 / count);
      ellipsoid.lowerToDistances(nearest, points);
      seeds.push({ weight: 1 / count, ellipsoid });
      if (!(nearest[argmax(nearest)] > 0)) return best.mixture;
    }
    const next = improve(seeds, points);
    if (next.fit - best.fit > price * (next.mixture.length - best.mixture.length)) best = next;
    else if (count > 2 * best.mixture.length) break;
  }
  const total = best.mixture.reduce((all, { weight }) => all + weight, 0);
  return best.mixture.map(({ weight, ellipsoid }) => ({ weight: weight / total, ellipsoid }));
}
