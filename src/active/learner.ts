/** Where a run stands. Cheap to produce, so it is reported after every evaluation. */
export interface Progress {
  /** Calls finished, failed ones included. */
  readonly evaluations: number;
  readonly failures: number;
  /** The highest log likelihood so far, or the current estimate of an integral. NaN until there is one. */
  readonly best: number;
  /** The estimated error, in the units of `tolerance`. Infinite until there is an estimate. */
  readonly error: number;
  /** The error at which the run may stop; 0 if it spends its whole budget. */
  readonly tolerance: number;
}

/**
 * A state machine that chooses points and learns from their values. It does no I/O and never calls the expensive
 * function. Given the same seed and the same sequence of `ask`, `tell` and `fail`, it behaves the same;
 * `progress` and `result` never change what it does next.
 */
export interface Learner<Point, Value, Result> {
  /** The seed in use, given or drawn. */
  readonly seed: number;
  /** Every finished call that it has heard of. `drive` attaches them to an error that ends the run. */
  readonly records: readonly object[];
  /**
   * Up to `count` points to evaluate, chosen with the points still pending taken into account. Fewer, or none, when
   * it must hear of pending points first. None with nothing pending means that the run is over.
   */
  ask(count?: number): Point[];
  /**
   * Takes a result, in any order, for a point that was asked for or for any other. A value of the wrong kind is
   * refused with an error and changes nothing.
   */
  tell(point: Point, value: Value): void;
  /** Records that the call at `point` threw. May itself throw, with `error` as the cause, when the run cannot go on. */
  fail(point: Point, error: unknown): void;
  progress(): Progress;
  /** The answer as it stands. `interruption` is the reason to report if the run was cut short. */
  result(interruption?: string): Result;
}

/** The expensive function. `signal` fires when its result is no longer wanted. */
export type Evaluator<Point, Value> = (point: Point, context: { signal: AbortSignal }) => Value | PromiseLike<Value>;

/** An evaluator that can tell only afterwards whether each value belonged to its point. */
export interface Confirmable {
  /** Awaited before a run gives its result. It throws an error with the `doubtful` points if some did not. */
  confirm?(signal?: AbortSignal): Promise<void>;
}

/** A finished call: what it returned, or what it threw. */
export type Evaluation<Point, Value> = { readonly point: Point; readonly seconds: number } & (
  | { readonly value: Value }
  | { readonly error: unknown }
);

/**
 * Thrown by an evaluator when a call was lost on the way (a dead node, a dropped connection). That says nothing about
 * the function, so the call is made again and the learner never hears of it.
 */
export class LostEvaluationError extends Error {
  override readonly name = 'LostEvaluationError';
}
