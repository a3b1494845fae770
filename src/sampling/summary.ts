// Summaries of a quantity over the draws, each with an error that joins the surrogate's and the sampler's.

import { clamp, type Matrix, selectColumns, selectRows, sum, vector } from '../numerics/matrix.js';
import { average } from '../numerics/statistics.js';

/** The probability below each reported quantile. */
export const QUANTILES = { lower95: 0.025, lower68: 0.16, median: 0.5, upper68: 0.84, upper95: 0.975 } as const;

export type Statistics = Record<'mean' | 'sd' | keyof typeof QUANTILES, number>;

export interface Summary extends Statistics {
  /** The standard error of each. */
  readonly error: Statistics;
}

export interface Estimate {
  readonly value: number;
  readonly sd: number;
}

/** For each number of a curve, the median and the ends of the central 95%. */
export interface Band {
  readonly median: number[];
  readonly lower: number[];
  readonly upper: number[];
}

/** What limits the draws' accuracy. */
export interface Accuracy {
  /** The covariance of the surrogate's error between the first draws. */
  readonly covariance: Matrix;
  /** How many independent draws they are worth. */
  readonly effectiveSize: number;
}

/**
 * The posterior mean of f, given at each draw. An error ε in the log density moves it by Cov(f, ε) to first order, but
 * never by much more than f's own spread.
 */
export function expectation(
  values: Float64Array,
  { covariance: { rows: m, data }, effectiveSize }: Accuracy,
): Estimate {
  const value = average(values);
  const variance = sum(values.map((entry) => (entry - value) ** 2)) / values.length;
  const probed = sum(values.subarray(0, m).map((entry) => entry - value)) / m;
  const pull = vector(m, (i) => (values[i] - value - probed) / m);
  let modelled = 0;
  for (let i = 0; i < m; i++) {
    let total = 0;
    for (let j = 0; j < i; j++) total += data[i * m + j] * pull[j];
    modelled += pull[i] * (2 * total + data[i * m + i] * pull[i]);
  }
  return { value, sd: Math.sqrt(clamp(modelled, 0, 4 * variance) + variance / effectiveSize) };
}

/** The accuracy of the draws at `indices`, which ascend, taken by themselves. */
export function accuracyAmong(
  { covariance, effectiveSize }: Accuracy,
  indices: readonly number[],
  all: number,
): Accuracy {
  const probed = indices.filter((i) => i < covariance.rows);
  return {
    covariance: selectColumns(selectRows(covariance, probed), probed),
    effectiveSize: (effectiveSize * indices.length) / all,
  };
}

export function mapStatistics(entry: (key: keyof Statistics) => number): Statistics {
  return Object.fromEntries(
    ['mean', 'sd', ...Object.keys(QUANTILES)].map((key) => [key, entry(key as keyof Statistics)]),
  ) as Statistics;
}

export function summarise(values: Float64Array, accuracy: Accuracy): Summary {
  const sorted = values.toSorted();
  const at = (p: number): number => sorted[clamp(Math.floor(p * sorted.length), 0, sorted.length - 1)];
  const mean = expectation(values, accuracy);
  const variance = expectation(
    values.map((value) => (value - mean.value) ** 2),
    accuracy,
  );
  const sd = Math.sqrt(variance.value);
  const estimate = (key: keyof Statistics): Estimate => {
    if (key === 'mean') return mean;
    if (key === 'sd') return { value: sd, sd: variance.sd / (2 * sd) || 0 };
    // A quantile is as uncertain as the probability below it, carried through the quantile function.
    const p = QUANTILES[key];
    const slack = expectation(
      values.map((value) => Number(value <= at(p))),
      accuracy,
    ).sd;
    return { value: at(p), sd: (at(p + slack) - at(p - slack)) / 2 };
  };
  const errors: Partial<Statistics> = {};
  const statistics = mapStatistics((key) => {
    const { value, sd: error } = estimate(key);
    errors[key] = error;
    return value;
  });
  return { ...statistics, error: errors as Statistics };
}

/** Each of `draws` is a whole curve. */
export function bandOf(draws: readonly ArrayLike<number>[]): Band {
  const band: Band = { median: [], lower: [], upper: [] };
  const values = new Float64Array(draws.length);
  const at = (p: number): number => values[Math.floor(p * values.length)];
  for (let j = 0; j < draws[0].length; j++) {
    for (let i = 0; i < values.length; i++) values[i] = draws[i][j];
    values.sort();
    band.lower.push(at(QUANTILES.lower95));
    band.median.push(at(QUANTILES.median));
    band.upper.push(at(QUANTILES.upper95));
  }
  return band;
}

/** Values of a periodic parameter, each moved by whole turns to within half a turn of their circular mean. */
export function unrolled(values: Float64Array, { lower, upper }: { lower: number; upper: number }): Float64Array {
  const period = upper - lower;
  const total = (f: (angle: number) => number): number =>
    sum(values.map((value) => f((2 * Math.PI * (value - lower)) / period)));
  const turns = Math.atan2(total(Math.sin), total(Math.cos)) / (2 * Math.PI);
  const centre = lower + period * (turns - Math.floor(turns));
  return values.map((value) => value - period * Math.round((value - centre) / period));
}
