// Where the search for a regression's hyperparameters begins. The likelihood has several peaks (a wiggly signal, or a
// smooth one in noise), and a few values without gradients pick the right one more cheaply than restarts do.
import { clamp, vector } from '../numerics/matrix.js';
import { bestOf, type LogDensity } from './fit.js';
import { column, type Hyperprior } from './hyperpriors.js';
import { likelyPeriods } from './periods.js';
import { freeNoise, type Problem } from './problem.js';

/** Multiples of the lengthscales at the centres of their priors. */
const LENGTH_FACTORS = [1, 3, 0.3, 0.1, 0.03, 0.01, 0.003];
/** Shares of the variance of y that are put down to noise: with each of those lengthscales, and then alone. */
const NOISE_SHARES = [0.01, 0.3];
const MOSTLY_NOISE = 0.9;
/** Like terms that start alike stay alike, so each further lengthscale on the same coordinates starts this much shorter. */
const STAGGER = 0.5;

/** The logs of the user's starting values, with the others chosen from coarse grids. `variance` is that of y. */
export function chooseStart(
  problem: Problem,
  density: LogDensity,
  priors: readonly Hyperprior[],
  variance: number,
): Float64Array {
  const noise = freeNoise(problem);
  const free = [...problem.compiled.free, ...(noise ? [{ ...noise, role: 'noise', coordinates: [] }] : [])];
  const open = (role: string): number[] => [...free.keys()].filter((i) => free[i].role === role && !free[i].start);
  const moved = (from: Float64Array, indices: number[], to: (log: number) => number): Float64Array =>
    from.map((log, i) => (indices.includes(i) ? clamp(to(log), priors[i].lower, priors[i].upper) : log));
  const scaled = (from: Float64Array, role: string, factor: number): Float64Array =>
    moved(from, open(role), (log) => log + Math.log(factor));
  const withNoise = (from: Float64Array, share: number): Float64Array =>
    moved(scaled(from, 'variance', 1 - share), open('noise'), () => Math.log(share * variance));

  let start = vector(free.length, (i) => (free[i].start ? Math.log(free[i].start) : priors[i].centre));
  const seen = new Map<string, number>();
  for (const i of open('length')) {
    const key = String(free[i].coordinates);
    const repeats = seen.get(key) ?? 0;
    start = moved(start, [i], (log) => log + repeats * Math.log(STAGGER));
    seen.set(key, repeats + 1);
  }
  for (const i of open('period')) {
    const periods = free[i].coordinates.flatMap((k) => likelyPeriods(column(problem.x, k), problem.y));
    start = bestOf(density, [start, ...periods.map((period) => moved(start, [i], () => Math.log(period)))]);
  }
  const grid = open('length').length > 0 ? LENGTH_FACTORS.map((factor) => scaled(start, 'length', factor)) : [start];
  if (open('noise').length === 0) return bestOf(density, grid);
  const noisy = grid.flatMap((logs) => NOISE_SHARES.map((share) => withNoise(logs, share)));
  return bestOf(density, [...noisy, withNoise(start, MOSTLY_NOISE)]);
}
