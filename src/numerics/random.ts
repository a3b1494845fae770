import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator';

const TWO_TO_32 = 2 ** 32;
/** 2³²/φ: adding it walks through all 32-bit words, evenly. */
const GOLDEN_STEP = 0x9e3779b9;

/** Avalanches a 32-bit word (the MurmurHash3 finaliser), so that neighbouring seeds give unrelated streams. */
export function hash32(word: number): number {
  let h = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h ^ (h >>> 16);
}

/** A seed for a run that was given none. */
export const drawSeed = (): number => Math.floor(Math.random() * TWO_TO_32);

/** Seeded random numbers. One seed has many independent streams, named by further integers. */
export class Random {
  readonly #generator: RandomGenerator;
  #spareNormal = Number.NaN;

  constructor(seed: number, ...stream: number[]) {
    const key = [seed % TWO_TO_32, Math.floor(seed / TWO_TO_32), ...stream];
    const state = [1, 2, 3, 4].map((word) => key.reduce((h, part) => hash32((h ^ part) + GOLDEN_STEP), word));
    this.#generator = xoroshiro128plusFromState(state);
  }

  /** Uniform on (0, 1); never either end. */
  uniform(): number {
    return ((this.#generator.next() >>> 0) + 0.5) / TWO_TO_32;
  }

  /** Uniform on 0, 1, …, count − 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Standard normal, by Marsaglia's polar method, which yields two at a time. */
  normal(): number {
    const spare = this.#spareNormal;
    if (!Number.isNaN(spare)) {
      this.#spareNormal = Number.NaN;
      return spare;
    }
    for (;;) {
      const u = 2 * this.uniform() - 1;
      const v = 2 * this.uniform() - 1;
      const square = u * u + v * v;
      if (square >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      this.#spareNormal = v * scale;
      return u * scale;
    }
  }

  normals(count: number): Float64Array {
    const values = new Float64Array(count);
    for (let i = 0; i < count; i++) values[i] = this.normal();
    return values;
  }

  /** Shuffles in place. */
  shuffle<List extends { length: number; [index: number]: unknown }>(list: List): List {
    for (let i = list.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      [list[i], list[j]] = [list[j], list[i]];
    }
    return list;
  }
}
