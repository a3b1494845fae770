// Seeded ingredients of problems. The stored references depend on every digit that these produce.
import { dot } from '../../src/numerics/matrix.js';
import { hash32 } from '../../src/numerics/random.js';
import type { Box } from './problem.js';

/** Several times quicker than `Array.from`, which matters inside a likelihood. */
export function times<T>(n: number, f: (i: number) => T): T[] {
  const list: T[] = [];
  for (let i = 0; i < Math.floor(n); i++) list.push(f(i));
  return list;
}

export const numbered = (d: number, prefix = 'x'): string[] => times(d, (i) => prefix + (i + 1));

export interface Source {
  uniform(lower?: number, upper?: number): number;
  normal(): number;
}

/** Reproducible random numbers: a hashed Weyl sequence, and normals by Box and Muller. */
export function random(seed: number): Source {
  let state = hash32(seed);
  const uniform = (lower = 0, upper = 1) => {
    state = (state + 0x9e3779b9) | 0;
    return lower + ((upper - lower) * ((hash32(state) >>> 0) + 0.5)) / 2 ** 32;
  };
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

/** A standard normal value fixed by the bits of x. */
export function hashNoise(x: ArrayLike<number>): number {
  const words = new Uint32Array(Float64Array.from(x).buffer);
  return random(words.reduce((h, word) => hash32(h ^ word), 1)).normal();
}

/** The rows of a random orthogonal matrix, by Gram-Schmidt. */
export function rotation(seed: number, d: number): number[][] {
  const { normal } = random(seed);
  const axes: number[][] = [];
  while (axes.length < d) {
    const v = axes.reduce((u, a) => u.map((ui, i) => ui - dot(u, a) * a[i]), times(d, normal));
    axes.push(v.map((vi) => vi / Math.hypot(...v)));
  }
  return axes;
}

/**
 * A covariance with standard deviations `sd`, correlated by rotating a spectrum at random.
 * `condition` is the largest over the smallest eigenvalue, before rescaling to a unit diagonal.
 */
export function covariance(seed: number, sd: number[], condition = 20): number[][] {
  const d = sd.length;
  const axes = rotation(seed, d);
  const rows = times(d, (i) => axes.map((a, k) => a[i] * condition ** (k / (2 * d - 2))));
  const scaled = rows.map((row, i) => row.map((v) => (v * sd[i]) / Math.hypot(...row)));
  return scaled.map((a) => scaled.map((b) => dot(a, b)));
}

/** Round-numbered intervals of very different widths. */
export function roundBox(d: number, seed: number): Box {
  const { uniform } = random(seed);
  const pick = (list: number[]) => list[Math.floor(uniform(0, list.length))];
  return times(d, () => {
    const width = pick([0.1, 0.5, 1, 2, 5, 10, 20, 100]);
    const lower = width * pick([-0.8, -0.4, -0.2, 0, 0.2, 1]);
    return [+lower.toFixed(3), +(lower + width).toFixed(3)];
  });
}
