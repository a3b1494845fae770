import { checkInteger } from './checks.js';
import { type Matrix, matrix } from './matrix.js';
import type { Random } from './random.js';
import { BITS, directionNumbers, KEYS, polynomials } from './sobol-directions.js';

const PERIOD = 2 ** BITS;

/**
 * The Sobol sequence under a random linear scramble and digital shift (Matoušek 1998). Each point is uniform on the
 * open unit cube, and the points are most even when their number is a power of two.
 */
export class Sobol {
  /** Direction number k of coordinate j is at k × dimension + j. */
  private readonly directions: Int32Array;
  private readonly point: Int32Array;
  private index = 0;

  constructor(
    readonly dimension: number,
    random: Random,
  ) {
    checkInteger('the dimension of a Sobol sequence', dimension, 1, KEYS.length);
    this.directions = new Int32Array(BITS * dimension);
    this.point = new Int32Array(dimension);
    polynomials(dimension).forEach((polynomial, j) => {
      const plain = directionNumbers(polynomial, KEYS[j]);
      for (let digit = 0; digit < BITS; digit++) {
        // A column of a random unit lower triangular matrix: this digit flips some of the less significant ones.
        const column = (random.integer(PERIOD) | (1 << (BITS - 1))) >>> digit;
        for (let k = digit; k < BITS; k++) if (plain[k] << digit < 0) this.directions[k * dimension + j] ^= column;
      }
      this.point[j] = random.integer(PERIOD);
    });
  }

  /** The next `count` points, one in each row. */
  next(count: number): Matrix {
    const { dimension, directions, point } = this;
    checkInteger('the number of Sobol points', count, 0, PERIOD - 1 - this.index);
    const data = new Float64Array(count * dimension);
    for (let i = 0; i < count; i++) {
      // In Gray code order, one direction number turns each point into the next: that of the index's lowest set bit.
      const index = ++this.index;
      const offset = (BITS - 1 - Math.clz32(index & -index)) * dimension;
      for (let j = 0; j < dimension; j++) {
        data[i * dimension + j] = ((point[j] >>> 0) + 0.5) / PERIOD;
        point[j] ^= directions[offset + j];
      }
    }
    return matrix(count, dimension, data);
  }
}
