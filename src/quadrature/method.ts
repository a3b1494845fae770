// The part of a learner that differs between methods, and the counts at which a run takes stock.
import type { Estimate } from './belief.js';
import type { Settings } from './settings.js';

export interface Assessment {
  /** One for each integrand, against the measure with its own mass. */
  readonly estimates: readonly Estimate[];
  /** The method that made them, if not the one that was asked for, and its model in words. */
  readonly method?: string;
  readonly description: string;
  readonly warnings: readonly string[];
  /** The first integrand's weight for each evaluation that succeeded, if its estimate is linear in them. */
  readonly weights?: ArrayLike<number>;
}

export interface Method {
  /** The next point, which the learner then marks as pending; none if results must come first. */
  propose(): readonly number[] | undefined;
  /** What the first `count` evaluations say. It depends on nothing else, and changes no later proposal. */
  assess(count: number): Assessment;
}

const FIRST_CHECKPOINT = 8;

/**
 * The first count above `count` at which the model is refitted and the tolerance is tested. There are two in each
 * doubling, or four with a tolerance, so that all the fits together cost little more than the last.
 */
export function checkpointAfter(count: number, { batchSize, tolerance }: Settings): number {
  if (count < FIRST_CHECKPOINT) return FIRST_CHECKPOINT;
  const step = batchSize ?? 2 ** Math.floor(Math.log2(count)) / (tolerance ? 4 : 2);
  return (Math.floor(count / step) + 1) * step;
}
