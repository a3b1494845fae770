import { factorOf } from '../linalg/cholesky.js';
import { fromRows, type Matrix, matrix, squaredNorms, vector } from './matrix.js';
import { type Moments, moments } from './moments.js';
import type { Random } from './random.js';
import { LOG_SQRT_TWO_PI } from './special.js';

/** Added to a covariance's diagonal, in proportion, so that it always factors. */
const RIDGE = 1e-11;

/** N(mean, covariance). Points go in and out as the rows of a matrix. */
export class Gaussian implements Moments {
  /** The row-major Cholesky factor of the covariance. */
  readonly lower: Float64Array;
  /** Half the log determinant of the covariance. */
  readonly logVolume: number;

  constructor(
    readonly mean: Float64Array,
    readonly covariance: Matrix,
    ridge = RIDGE,
  ) {
    const d = mean.length;
    const spacing = (k: number): number => (mean[k] * Number.EPSILON) ** 2 + Number.MIN_VALUE;
    const ridged = covariance.data.map((entry, at) =>
      at % (d + 1) === 0 ? entry * (1 + ridge) + spacing(at % d) : entry,
    );
    const factor = factorOf(ridged, d);
    this.lower = factor.lower();
    this.logVolume = factor.logDeterminant / 2;
  }

  /** For a covariance that is known to be positive definite, which is then used as it is. */
  static exact({ mean, cov }: { mean: readonly number[]; cov: readonly (readonly number[])[] }): Gaussian {
    return new Gaussian(Float64Array.from(mean), fromRows(cov), 0);
  }

  static around(points: Matrix, weights?: Float64Array): Gaussian {
    const { mean, covariance } = moments(points, weights);
    return new Gaussian(mean, covariance);
  }

  /** The same shape about another centre, `factor` times as wide. */
  moved(mean: Float64Array, factor: number): Gaussian {
    return new Gaussian(mean, { ...this.covariance, data: this.covariance.data.map((entry) => entry * factor ** 2) });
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
    return squaredNorms(this.whiten(points));
  }

  logDensity(points: Matrix): Float64Array {
    const level = -this.logVolume - points.columns * LOG_SQRT_TWO_PI;
    return this.distances(points).map((square) => level - square / 2);
  }

  /** mean + L z for each row z. */
  colour({ rows, columns: d, data: z }: Matrix): Matrix {
    const { mean, lower } = this;
    const points = new Float64Array(z.length);
    for (let start = 0; start < z.length; start += d) {
      for (let k = 0; k < d; k++) {
        let total = 0;
        for (let l = 0; l <= k; l++) total += lower[k * d + l] * z[start + l];
        points[start + k] = mean[k] + total;
      }
    }
    return matrix(rows, d, points);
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
