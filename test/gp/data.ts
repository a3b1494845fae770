import { Random } from '../../src/numerics/random.js';
import { build } from '../linalg/naive.js';

export const smooth = ([a, b]) => Math.sin(5 * a) + b * b;

/** Uniform points in the unit cube, and f there with noise of the given sd. */
export function observe(n, { seed = 1, sd = 0.05, d = 2, f = smooth } = {}) {
  const random = new Random(seed, n);
  const x = build(n, d, () => random.uniform());
  return { x, y: x.map((point) => f(point) + sd * random.normal()) };
}

export const POINTS = observe(7, { seed: 99 }).x;
