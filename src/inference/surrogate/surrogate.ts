import type { Belief } from '../../active/batch.js';
import type { Matrix } from '../../numerics/matrix.js';

/** A model of the log likelihood, in the user's units. Points are rows, in working coordinates. */
export interface Surrogate {
  mean(points: Matrix): Float64Array;
  /** An sd that is surely below `negligible` may be given as 0, if that is quicker. */
  predict(points: Matrix, negligible?: number): { mean: Float64Array; sd: Float64Array };
  covariance(points: Matrix): Matrix;
  /** What evaluations would reveal, if that is more than the log likelihood at their points. */
  belief?(points: Matrix): Belief;
  /** The sd of a new value about the function, and the part of it that was not declared. */
  readonly noiseSd: number;
  readonly learnedNoiseSd: number;
  /** Whether it passes through every value in a way too simple to be chance. */
  readonly isExact: boolean;
  /** Whether its mean can be believed at a point far from the evaluations. */
  extrapolatesTo(point: Matrix): boolean;
  toJSON(): { readonly type: string };
}

/** Where a surrogate is believed. */
export interface TrustRegion {
  /** 0 inside, and a soft wall in log density outside. `widening` scales the region. */
  penalty(points: Matrix, widening: number): Float64Array;
  toJSON(): object;
}
