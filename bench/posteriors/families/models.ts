// Parts of statistical models with synthetic data.
import { dot } from '../../../src/numerics/matrix.js';
import { cholesky, logResiduals } from '../densities.js';
import { covariance, type Source, times } from '../generators.js';
import type { Box, LogDensity } from '../problem.js';
import { nextSeed } from './family.js';

/** The predicted value of every observation. */
export type Model = (x: ArrayLike<number>) => number[];

/** Rows of a 1, then `count` correlated predictors of unit sd whose means are up to `offCentre` from zero. */
export function design(source: Source, rows: number, count: number, offCentre: number): number[][] {
  const factor = cholesky(covariance(nextSeed(source), new Array(count).fill(1), 10));
  const means = times(count, () => source.uniform(-offCentre, offCentre));
  return times(rows, () => {
    const z = times(count, source.normal);
    return [1, ...factor.map((row, i) => means[i] + dot(row, z))];
  });
}

/** The coefficients are the first entries of x. */
export const linear =
  (rows: number[][]): Model =>
  (x) =>
    rows.map((row) => dot(row, x));

/** Simulates data at `truth`, with normal noise whose sd is `noise(x)`, and gives their likelihood. */
export function regression(
  source: Source,
  model: Model,
  truth: number[],
  noise: (x: ArrayLike<number>) => number,
): LogDensity {
  const data = model(truth).map((value) => value + noise(truth) * source.normal());
  return (x) => {
    const squares = model(x).reduce((total, value, i) => total + (data[i] - value) ** 2, 0);
    return logResiduals(squares, data.length, noise(x));
  };
}

/** Each value, changed by up to a fifth. */
export const near = ({ uniform }: Source, values: number[]): number[] =>
  values.map((value) => value * uniform(0.8, 1.2));

/** `count` intervals that hold zero, each side between half of `reach` and all of it. */
export const wide = ({ uniform }: Source, count: number, reach: number): Box =>
  times(count, () => [-reach * uniform(0.5, 1), reach * uniform(0.5, 1)]);

/** A guess that is off centre, and sometimes just misses. */
export const guess = ({ uniform }: Source, values: number[], halfWidth: number): Box =>
  values.map((value) => {
    const centre = value + halfWidth * uniform(-1.1, 1.1);
    return [centre - halfWidth, centre + halfWidth];
  });

/** `count` evenly spaced values from `first` to `last`. */
export const grid = (first: number, last: number, count: number): number[] =>
  times(count, (i) => first + ((last - first) * i) / (count - 1));

/** `observe` of the state after each of `count` applications of `advance`. */
export function trajectory(
  advance: (u: number, v: number) => [number, number],
  initial: [number, number],
  count: number,
  observe: (u: number, v: number) => number,
): number[] {
  let state = initial;
  return times(count, () => {
    state = advance(state[0], state[1]);
    return observe(state[0], state[1]);
  });
}
