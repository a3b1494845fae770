// The first points of a run: a Sobol sequence in the user's guess, or else in the prior.
import { clamp, fromRows, type Matrix, matrix, row, selectRows } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { Sobol } from '../../numerics/sobol.js';
import { indicesWhere } from '../../numerics/statistics.js';
import type { Space } from '../space.js';
import type { WeightedPoints } from '../surrogate/whitening.js';

/** For any of the parameters, a value or a range. */
export type Guess = Readonly<Record<string, number | readonly [number, number]>>;

/** A guess of one value stands for the range that holds this much prior probability on each side of it. */
const AROUND_VALUE = 0.05;
/** An unbounded prior is covered on its central part, as a heavy tail's extremes say little about the rest. */
const TAIL = 0.02;
/** When a joint prior must be met, points are drawn in blocks, and so many at most. */
const BLOCK = 1024;
const MOST_BLOCKS = 2048;
/** If this many blocks are not enough, the guess is tried at other widths too. */
const PATIENCE = 64;
const OTHER_WIDTHS = [Infinity, 1, 0.01, 1e-4];
const PARTICLES = 256;

/** Up to `count` points spread over the prior, in working coordinates; fewer if a constraint leaves little of it. */
export function priorPoints(space: Space, count: number, random: Random): Matrix {
  const points = space.fromProbabilities(new Sobol(space.dimension, random).next(space.joint ? BLOCK + count : count));
  const prior = space.logPrior(points);
  return selectRows(points, indicesWhere(points.rows, (i) => prior[i] > -Infinity).slice(0, count));
}

export class InitialDesign {
  readonly #sobol: Sobol;
  /** For each width, points that the joint prior allows and that have not been handed out. */
  readonly #allowed = new Map<number, Float64Array[]>();

  constructor(
    private readonly space: Space,
    private readonly start: Guess,
    random: Random,
  ) {
    this.#sobol = new Sobol(space.dimension, random);
  }

  /** Parameter values that the guess names outright, if it gives any single value; the rest are in the middle. */
  guess(): Matrix | undefined {
    const { names, dimension: d } = this.space;
    if (!Object.values(this.start).some((guess) => typeof guess === 'number')) return undefined;
    const values = this.#place(matrix(1, d, new Float64Array(d).fill(0.5)), 1);
    for (const [k, name] of names.entries())
      if (typeof this.start[name] === 'number') values.data[k] = this.start[name];
    return this.space.logPrior(this.space.toWorking(values))[0] > -Infinity ? values : undefined;
  }

  /** The next `count` sets of parameter values. The guess is scaled by `width`, and ignored if that is infinite. */
  next(count: number, width = 1): Matrix {
    const { space } = this;
    if (!space.joint) return this.#place(this.#sobol.next(count), width);
    const found = this.#allowed.get(width) ?? [];
    this.#allowed.set(width, found);
    for (let blocks = 0; found.length < count; blocks++) {
      if (blocks === MOST_BLOCKS) {
        throw new RangeError(
          `the constraint or logPrior allowed ${found.length} of ${blocks * BLOCK} points tried; check it, or give a start inside it`,
        );
      }
      const values = this.#place(
        this.#sobol.next(BLOCK),
        blocks < PATIENCE ? width : OTHER_WIDTHS[blocks % OTHER_WIDTHS.length],
      );
      const prior = space.logPrior(space.toWorking(values));
      for (let i = 0; i < BLOCK; i++) if (prior[i] > -Infinity) found.push(row(values, i));
    }
    return fromRows(found.splice(0, count));
  }

  /** Enough of the design's points, in working coordinates, to stand for where they lie. */
  particles(width = 1): WeightedPoints {
    return { points: this.space.toWorking(this.next(PARTICLES, width)) };
  }

  #place(unit: Matrix, width: number): Matrix {
    const { names, priors, dimension: d } = this.space;
    const place = (p: number, k: number): number => {
      const prior = priors[k];
      const guess = isGuessed(k) ? this.start[names[k]] : undefined;
      if (guess === undefined) {
        const [from, to] = [prior.lower > -Infinity ? 0 : TAIL, prior.upper < Infinity ? 1 : 1 - TAIL];
        return prior.quantile(from + p * (to - from));
      }
      const around = (value: number, side: number): number =>
        prior.quantile(clamp(prior.cdf(value) + side * AROUND_VALUE, TAIL / 2, 1 - TAIL / 2));
      const ends =
        typeof guess === 'number' ? [Math.min(guess, around(guess, -1)), Math.max(guess, around(guess, 1))] : guess;
      const [out, back] = prior.axis === 'log' && ends[0] > 0 ? [Math.log, Math.exp] : [Number, Number];
      const centre = typeof guess === 'number' ? out(guess) : (out(ends[0]) + out(ends[1])) / 2;
      const [from, to] = ends.map((end) => clamp(back(centre + width * (out(end) - centre)), prior.lower, prior.upper));
      return clamp(back(out(from) + p * (out(to) - out(from))), from, to);
    };
    const isGuessed = (k: number): boolean => Object.hasOwn(this.start, names[k]) && width < Infinity;
    return this.space.parameters.correlate({ ...unit, data: unit.data.map((p, at) => place(p, at % d)) }, isGuessed);
  }
}
