// Direction numbers of the Sobol sequence, as columns of one upper triangular binary matrix for each dimension.
import { hash32 } from './random.js';

export const BITS = 32;

/** For each dimension, the key that its free direction numbers are hashed from. Found by scripts/search-sobol.mjs. */
export const KEYS: readonly number[] = [
  0, 0, 0, 16, 19, 81, 62, 122, 1020, 605, 740, 1783, 230, 1211, 983, 1316, 1413, 1070, 152, 911, 972, 1200, 532, 1962,
  938, 1069, 1685, 664, 941, 1695, 1894, 1964, 4, 266, 216, 141, 258, 29, 98, 262, 95, 173, 41, 256, 208, 81, 125, 110,
  292, 11, 104, 50, 119, 276, 117, 272, 159, 271, 299, 255, 169, 251, 126, 203, 17, 24, 68, 164, 22, 270, 180, 241, 143,
  105, 41, 62, 171, 144, 152, 142, 235, 293, 167, 207, 294, 163, 4, 102, 155, 113, 240, 47, 141, 26, 16, 52, 239, 183,
  84, 118, 76, 33, 189, 79, 88, 89, 290, 284, 65, 191, 64, 261, 256, 53, 82, 296, 108, 70, 122, 103, 80, 42, 128, 19,
  175, 150, 98, 267,
];

const degreeOf = (polynomial: number): number => BITS - 1 - Math.clz32(polynomial);

/** Whether the powers of x modulo the polynomial run through every non-zero remainder before they return to 1. */
function isPrimitive(polynomial: number): boolean {
  const top = 1 << degreeOf(polynomial);
  let order = 0;
  let power = 1;
  do {
    power <<= 1;
    if (power & top) power ^= polynomial;
    order++;
  } while (power !== 1);
  return order === top - 1;
}

/** The constant 1, for the first dimension, then the primitive polynomials over GF(2) in order; a bit for each term. */
export function polynomials(count: number): number[] {
  const found = [1];
  for (let candidate = 3; found.length < count; candidate += 2) if (isPrimitive(candidate)) found.push(candidate);
  return found;
}

/** Direction numbers as binary fractions. The first `degree` are free; Sobol's recurrence gives the rest. */
export function directionNumbers(polynomial: number, key: number): Int32Array {
  const degree = degreeOf(polynomial);
  const numbers = new Int32Array(BITS);
  for (let k = 0; k < BITS; k++) {
    if (degree === 0) numbers[k] = 1 << (BITS - 1 - k);
    else if (k < degree) numbers[k] = (hash32(key * BITS + k) | 1) << (BITS - 1 - k);
    else {
      numbers[k] = numbers[k - degree] >>> degree;
      for (let lag = 1; lag <= degree; lag++) if ((polynomial >> (degree - lag)) & 1) numbers[k] ^= numbers[k - lag];
    }
  }
  return numbers;
}
