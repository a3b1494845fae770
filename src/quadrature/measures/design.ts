// Nodes that are fixed by the seed alone.
import { type Matrix, matrix, row, vector } from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { Sobol } from '../../numerics/sobol.js';
import type { NodeStore } from '../store.js';
import { type MeasureTransform, uniformCount } from './transform.js';

/** The streams of a run's seed. */
export const STREAMS = { design: 1, replicates: 2, choice: 3, chains: 4 } as const;
/** Points made at once from each sequence. */
const BLOCK = 64;

/** Independent draws from the measure, or scrambled Sobol sequences taken in turn. */
export class Design {
  private readonly points: number[][] = [];
  private readonly sources: ((count: number) => Matrix)[];
  private cursor = 0;

  constructor(
    private readonly transform: MeasureTransform,
    kind: 'random' | 'sobol',
    seed: number,
    readonly replicates = 1,
  ) {
    const d = uniformCount(transform.measure);
    this.sources = Array.from({ length: replicates }, (_, r) => {
      const random = new Random(seed, replicates > 1 ? STREAMS.replicates : STREAMS.design, r);
      const sobol = kind === 'sobol' ? new Sobol(d, random) : undefined;
      const uniforms = (length: number) => vector(length, () => random.uniform());
      return (count) => sobol?.next(count) ?? matrix(count, d, uniforms(count * d));
    });
  }

  /** Point i, which belongs to replicate i mod `replicates`. */
  at(i: number): number[] {
    while (this.points.length <= i) {
      const blocks = this.sources.map((next) => this.transform.toPoints(this.transform.place(next(BLOCK))));
      for (let j = 0; j < BLOCK; j++) for (const block of blocks) this.points.push(Array.from(row(block, j)));
    }
    return this.points[i];
  }

  /** The first point that has been neither told nor handed out. */
  next(store: NodeStore): number[] {
    while (!store.isNew(this.at(this.cursor))) this.cursor++;
    return this.at(this.cursor++);
  }
}
