// Limited-memory BFGS inside a box: quasi-Newton steps in the coordinates that no bound holds, projected on the box.
import { clamp, dot, vector } from './matrix.js';

/** Returns the value at `x` and writes the gradient. A value or gradient that is not finite makes the search back off. */
export type Objective = (x: Float64Array, gradient: Float64Array) => number;

export interface MinimizeOptions {
  lower?: ArrayLike<number>;
  upper?: ArrayLike<number>;
  /** Default 200. */
  maxEvaluations?: number;
  /** The search stops when the last step lowered the value by less than this, and the next would too. Default 1e-9. */
  tolerance?: number;
  /** The furthest that any coordinate may move in one step. Default 2. */
  maxStep?: number;
}

export interface Minimum {
  x: Float64Array;
  /** Infinite if the objective was not finite at the start. */
  value: number;
  evaluations: number;
}

interface Sample {
  x: Float64Array;
  value: number;
  gradient: Float64Array;
}

/** A step s and the change y that it made in the gradient. */
interface Pair {
  s: Float64Array;
  y: Float64Array;
}

const MEMORY = 20;
/** The Wolfe conditions: a step must win this share of the decrease that the slope promised… */
const SUFFICIENT_DECREASE = 1e-4;
/** …and is lengthened while the slope keeps more than this share of its steepness. */
const CURVATURE = 0.9;
const EXTRAPOLATION = 4;
/** A failed step is cut to between these shares of its length. */
const SHORTEST_CUT = 0.1;
const LONGEST_CUT = 0.5;
const MAX_TRIALS = 25;

const difference = (a: Float64Array, b: Float64Array): Float64Array => vector(a.length, (i) => a[i] - b[i]);

function addScaled(target: Float64Array, scale: number, source: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += scale * source[i];
}

/** −H g by the two-loop recursion, within the coordinates where `free` is 1. With no usable pair, a unit step. */
function descentDirection(gradient: Float64Array, history: readonly Pair[], free: Float64Array): Float64Array {
  const restrict = (v: Float64Array): Float64Array => vector(v.length, (i) => v[i] * free[i]);
  const pairs = (free.includes(0) ? history.map(({ s, y }) => ({ s: restrict(s), y: restrict(y) })) : history)
    .map(({ s, y }) => ({ s, y, curvature: dot(s, y), weight: 0 }))
    .filter(({ y, curvature }) => curvature > Number.EPSILON * dot(y, y));
  const q = restrict(gradient);
  for (let k = pairs.length - 1; k >= 0; k--) {
    const pair = pairs[k];
    pair.weight = dot(pair.s, q) / pair.curvature;
    addScaled(q, -pair.weight, pair.y);
  }
  const last = pairs.at(-1);
  const scale = last ? last.curvature / dot(last.y, last.y) : 1 / Math.hypot(...q);
  for (let i = 0; i < q.length; i++) q[i] *= scale;
  for (const { s, y, curvature, weight } of pairs) addScaled(q, weight - dot(y, q) / curvature, s);
  return q.map((entry) => -entry);
}

/** The share of a failed step to try next: the minimum of the cubic with this rise and these slopes at 0 and 1. */
function cut(rise: number, startSlope: number, endSlope: number): number {
  const bend = startSlope + endSlope - 3 * rise;
  const root = Math.sqrt(bend * bend - startSlope * endSlope);
  const cubic = 1 - (endSlope + root - bend) / (endSlope - startSlope + 2 * root);
  // A steep wall at the far end misleads the cubic, but not the parabola that ignores the slope there.
  const parabola = startSlope / (2 * (startSlope - rise));
  const share = cubic < parabola ? cubic : (cubic + parabola) / 2;
  return Number.isNaN(share) ? SHORTEST_CUT : clamp(share, SHORTEST_CUT, LONGEST_CUT);
}

/** A local minimum of `objective` within the bounds, or the best point seen when the evaluations run out. */
export function minimize(objective: Objective, start: ArrayLike<number>, options: MinimizeOptions = {}): Minimum {
  const size = start.length;
  const { maxEvaluations = 200, tolerance = 1e-9, maxStep = 2 } = options;
  const { lower = vector(size, () => -Infinity), upper = vector(size, () => Infinity) } = options;
  const project = (entry: (i: number) => number): Float64Array =>
    vector(size, (i) => clamp(entry(i), lower[i], upper[i]));

  let evaluations = 0;
  const sample = (x: Float64Array): Sample => {
    evaluations++;
    const gradient = new Float64Array(size);
    const value = objective(x.slice(), gradient);
    return { x, gradient, value: Number.isFinite(value) && gradient.every(Number.isFinite) ? value : Infinity };
  };

  /** The lowest point found along the projected ray; `from` itself if none is lower. */
  const search = (from: Sample, direction: Float64Array): Sample => {
    const longest = maxStep / Math.max(...direction.map(Math.abs));
    let length = Math.min(1, longest);
    let best = from;
    let shortened = false;
    for (let trial = 0; trial < MAX_TRIALS && evaluations < maxEvaluations; trial++) {
      const x = project((i) => from.x[i] + length * direction[i]);
      if (x.every((entry, i) => entry === best.x[i])) break;
      const step = difference(x, from.x);
      const slope = dot(from.gradient, step);
      if (slope >= 0) {
        // The bounds bent the step uphill, which costs no evaluation to see.
        if (best !== from) break;
        length *= LONGEST_CUT;
        shortened = true;
        continue;
      }
      const next = sample(x);
      const previous = best;
      if (next.value < best.value) best = next;
      const rise = next.value - from.value;
      const endSlope = dot(next.gradient, step);
      if (best === next && rise <= SUFFICIENT_DECREASE * slope) {
        if (shortened || endSlope >= CURVATURE * slope || length === longest) break;
        length = Math.min(longest, EXTRAPOLATION * length);
      } else {
        if (previous !== from || -slope < tolerance) break;
        length *= cut(rise, slope, endSlope);
        shortened = true;
      }
    }
    return best;
  };

  let current = sample(project((i) => start[i]));
  let history: Pair[] = [];
  let decrease = Infinity;
  while (current.value < Infinity && evaluations < maxEvaluations) {
    const { x, gradient } = current;
    const free = vector(size, (i) => Number(gradient[i] > 0 ? x[i] > lower[i] : x[i] < upper[i]));
    const direction = descentDirection(gradient, history, free);
    // The quadratic model promises half of the slope along a full step.
    const promised = -dot(gradient, direction) / 2;
    if (!(promised > 0) || Math.max(decrease, promised) < tolerance) break;
    const next = search(current, direction);
    if (next === current) {
      if (history.length === 0 || promised < tolerance) break;
      history = [];
      continue;
    }
    decrease = current.value - next.value;
    const pair = { s: difference(next.x, x), y: difference(next.gradient, gradient) };
    history = [...history.slice(1 - MEMORY), pair];
    current = next;
  }
  return { x: current.x, value: current.value, evaluations };
}
