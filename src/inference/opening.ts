// The first points of a run: a Sobol sequence in the user's guess, or else in the prior.
import { clamp, type Matrix, matrix, selectRows, stack } from '../numerics/matrix.js';
import type { Random } from '../numerics/random.js';
import { Sobol } from '../numerics/sobol.js';
import type { PlainSettings } from './settings.js';
import type { Space } from './space.js';
import type { Cloud } from './surrogate/frame.js';

/** A guess of one value stands for the range that holds this much prior probability on each side of it. */
const AROUND_VALUE = 0.05;
/** An unbounded prior is opened on its central part, as a heavy tail's extremes say little about the rest. */
const TAIL = 0.02;
/** Points drawn at once when a joint prior must be met, and the most drawn before giving up. */
const BLOCK = 1024;
const MOST_DRAWS = 2 ** 21;
const CLOUD_POINTS = 256;

export class Opening {
  private readonly sobol: Sobol;

  constructor(
    private readonly space: Space,
    private readonly start: PlainSettings['start'],
    random: Random,
  ) {
    this.sobol = new Sobol(space.dimension, random);
  }

  /** Parameter values that the guess names outright, if it gives any single value; the rest are in the middle. */
  guess(): Matrix | undefined {
    const { names, dimension: d } = this.space;
    if (!Object.values(this.start).some((guess) => typeof guess === 'number')) return undefined;
    const values = this.place(matrix(1, d, new Float64Array(d).fill(0.5)), 1);
    for (const [k, name] of names.entries()) if (typeof this.start[name] === 'number') values.data[k] = this.start[name];
    return this.space.logPrior(this.space.toWorking(values))[0] > -Infinity ? values : undefined;
  }

  /** The next `count` sets of parameter values. The guess is scaled by `width`, and ignored if that is infinite. */
  next(count: number, width = 1): Matrix {
    const { space } = this;
    if (!space.joint) return this.place(this.sobol.next(count), width);
    let found = matrix(0, space.dimension);
    for (let drawn = 0; found.rows < count; drawn += BLOCK) {
      if (drawn >= MOST_DRAWS) {
        throw new RangeError(`the constraint or logPrior allowed ${found.rows} of ${drawn} points tried; check it, or give a start inside it`);
      }
      // A guess that the constraint rules out must not end the run, so later blocks also try narrower and wider ones.
      const values = this.place(this.sobol.next(BLOCK), width * [1, 1, 0.01, Infinity][(drawn / BLOCK) % 4]);
      const allowed = space.logPrior(space.toWorking(values));
      found = stack(found, selectRows(values, Array.from(allowed.keys()).filter((i) => allowed[i] > -Infinity).slice(0, count - found.rows)));
    }
    return found;
  }

  /** Enough of the opening's points, in working coordinates, to stand for where they lie. */
  cloud(width = 1): Cloud {
    return { points: this.space.toWorking(this.next(CLOUD_POINTS, width)) };
  }

  private place(unit: Matrix, width: number): Matrix {
    const { names, priors, dimension: d } = this.space;
    const place = (p: number, k: number): number => {
      const prior = priors[k];
      const guess = Object.hasOwn(this.start, names[k]) && width < Infinity ? this.start[names[k]] : undefined;
      if (guess === undefined) {
        const [from, to] = [prior.lower > -Infinity ? 0 : TAIL, prior.upper < Infinity ? 1 : 1 - TAIL];
        return prior.quantile(from + p * (to - from));
      }
      const around = (value: number, side: number): number => prior.quantile(clamp(prior.cdf(value) + side * AROUND_VALUE, TAIL / 2, 1 - TAIL / 2));
      const ends = typeof guess === 'number' ? [Math.min(guess, around(guess, -1)), Math.max(guess, around(guess, 1))] : guess;
      const [out, back] = prior.axis === 'log' && ends[0] > 0 ? [Math.log, Math.exp] : [Number, Number];
      const centre = typeof guess === 'number' ? out(guess) : (out(ends[0]) + out(ends[1])) / 2;
      const [from, to] = ends.map((end) => clamp(back(centre + width * (out(end) - centre)), prior.lower, prior.upper));
      return clamp(back(out(from) + p * (out(to) - out(from))), from, to);
    };
    return { ...unit, data: unit.data.map((p, at) => place(p, at % d)) };
  }
}
