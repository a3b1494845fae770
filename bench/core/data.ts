import { Random } from '../../src/numerics/random.js';

export const DIMENSION = 8;
const NOISE_SD = 0.5;

/** Friedman's first function (1991), which uses five of the eight coordinates. */
const friedman = ([a, b, c, d, e]: number[]): number =>
  10 * Math.sin(Math.PI * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e;

/** Uniform points in the unit cube, with the function there and noisy observations of it. */
export function regressionData(n: number, seed: number): { x: number[][]; y: number[]; truth: number[] } {
  const random = new Random(seed);
  const x = Array.from({ length: n }, () => Array.from({ length: DIMENSION }, () => random.uniform()));
  const truth = x.map(friedman);
  return { x, truth, y: truth.map((value) => value + NOISE_SD * random.normal()) };
}
