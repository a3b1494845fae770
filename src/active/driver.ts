import { checkFunction, checkInteger, isList, show } from '../numerics/checks.js';
import { faultOf, isLost, isSetupError } from './failures.js';
import type { Confirmable, Evaluation, Evaluator, Learner, LostEvaluationError, Progress } from './learner.js';

/** How a learner is run. `infer` and `integrate` take these beside their own options. */
export interface RunOptions<Point, Value> {
  /** How many calls may be under way at once. Default 1. */
  concurrency?: number;
  /** Aborting ends the run, which then resolves with the evaluations made so far. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Called, and awaited, with each finished call before the learner hears of it: the place to store it. */
  onEvaluation?: (evaluation: Evaluation<Point, Value>) => void | PromiseLike<void>;
}

export const RUN_OPTIONS = ['concurrency', 'signal', 'onProgress', 'onEvaluation'] as const;

/** Waits before each new attempt at a lost call, in milliseconds: about two minutes in all. */
const RETRY_DELAYS = [0, 250, 1000, 4000, 15_000, 30_000, 60_000];
/** Longest stretch of work, in milliseconds, before the event loop gets a turn to paint or to deliver an abort. */
const TIME_SLICE = 25;
/** Milliseconds for answers to come in from other processes: those that ended while the learner held this thread. */
const DELIVERY = 5;

const wasLost = <Call extends object>(call: Call): call is Call & { error: LostEvaluationError } =>
  'error' in call && isLost(call.error);

const sleep = (milliseconds: number, signal?: AbortSignal): Promise<void> =>
  new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener('abort', wake);
  });

const isFlat = (point: unknown): point is number[] => Array.isArray(point) && point.every(Number.isFinite);

/** One call, repeated while it is lost. The function gets a copy of the point, so it may keep or change it. */
export async function call<Point, Value>(
  evaluate: Evaluator<Point, Value>,
  point: Point,
  controller: { readonly signal: AbortSignal },
): Promise<Evaluation<Point, Value>> {
  // Making a signal costs more than a cheap function does, so it is left until one asks.
  const context = {
    get signal() {
      return controller.signal;
    },
  };
  for (let attempt = 0; ; attempt++) {
    const copy = isFlat(point) ? (point.slice() as Point) : structuredClone(point);
    const start = performance.now();
    const seconds = (): number => (performance.now() - start) / 1000;
    try {
      const given = evaluate(copy, context);
      // A function may fill the same array on each call, and the next call may begin before this one is awaited.
      const value = await (isList(given) ? (Array.from(given) as Value) : given);
      return { point, value, seconds: seconds() };
    } catch (error) {
      const finished = { point, error, seconds: seconds() };
      if (!isLost(error) || attempt === RETRY_DELAYS.length) return finished;
      const { signal } = controller;
      if (!signal.aborted) await sleep(RETRY_DELAYS[attempt], signal);
      if (signal.aborted) return finished;
    }
  }
}

/** Not enumerable, so that logging the error does not print them all. What is no object becomes an error's cause. */
function withRecords(thrown: unknown, records: readonly object[]): unknown {
  const error = Object.isExtensible(thrown) ? thrown : new Error(faultOf(thrown).message, { cause: thrown });
  const { doubtful = [] } = error as { doubtful?: object[] };
  // A record's point may also hold nuisance parameters, which the function was not given.
  const isAt = (given: object, point: Record<string, unknown>): boolean =>
    Object.entries(given).every(([name, value]) => String(value) === String(point[name]));
  const isSound = (record: object): boolean =>
    !('point' in record && doubtful.some((given) => isAt(given, record.point as never)));
  const value = doubtful.length > 0 ? records.filter(isSound) : records;
  return Object.defineProperty(error, 'records', { value, configurable: true });
}

/**
 * Runs a learner against its function until it asks for nothing more. A free slot gets a new point at once. An error
 * that ends the run carries every finished evaluation as its `records`.
 */
export async function drive<Point, Value, Result>(
  learner: Learner<Point, Value, Result>,
  evaluate: Evaluator<Point, Value> & Confirmable,
  { concurrency = 1, signal, onProgress, onEvaluation }: RunOptions<Point, Value> = {},
): Promise<Result> {
  checkInteger('concurrency', concurrency, 1);
  if (onProgress !== undefined) checkFunction('onProgress', onProgress);
  if (onEvaluation !== undefined) checkFunction('onEvaluation', onEvaluation);
  if (signal !== undefined && typeof signal?.addEventListener !== 'function') {
    throw new TypeError(`signal must be an AbortSignal, such as controller.signal, not ${show(signal)}`);
  }

  const running = new Set<AbortController>();
  const finished: Evaluation<Point, Value>[] = [];
  let wake = (): void => {};
  const onAbort = (): void => wake();
  signal?.addEventListener('abort', onAbort);

  const launch = async (point: Point): Promise<void> => {
    const controller = new AbortController();
    running.add(controller);
    const evaluation = await call(evaluate, point, controller);
    running.delete(controller);
    // What a call throws once the run is aborted is about the abort, not about the function.
    if (!(signal?.aborted && 'error' in evaluation)) finished.push(evaluation);
    wake();
  };

  const delivery = concurrency > 1 ? DELIVERY : 0;
  let interruption: string | undefined;

  /** Stores the finished calls, then tells the learner. An error over one is thrown only when all have had their turn. */
  const settle = async (): Promise<void> => {
    const errors: unknown[] = [];
    const stored: Evaluation<Point, Value>[] = [];
    for (let next = finished.shift(); next; next = finished.shift()) {
      if (wasLost(next)) {
        interruption = `a call was lost ${RETRY_DELAYS.length + 1} times in a row: ${next.error.message}`;
        continue;
      }
      if ('error' in next && isSetupError(next.error)) {
        errors.push(next.error);
        continue;
      }
      try {
        await onEvaluation?.(next);
      } catch (error) {
        errors.push(error);
        if ('error' in next) continue;
      }
      stored.push(next);
    }
    for (const next of stored) {
      try {
        if ('value' in next) learner.tell(next.point, next.value);
        else learner.fail(next.point, next.error);
        onProgress?.(learner.progress());
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  };

  try {
    let sliceStart = performance.now();
    for (;;) {
      const aborted = signal?.aborted;
      // A call that has returned may still be on its way here, so it gets a turn first.
      if (aborted) await sleep(delivery);
      const workStart = performance.now();
      await settle();
      if (aborted) return learner.result('aborted');
      if (signal?.aborted) continue;
      if (interruption === undefined && finished.length === 0 && running.size < concurrency) {
        for (const point of learner.ask(concurrency - running.size)) void launch(point);
      }
      if (running.size + finished.length === 0) {
        await evaluate.confirm?.(signal);
        if (signal?.aborted) continue;
        return learner.result(interruption);
      }
      if (performance.now() - sliceStart > TIME_SLICE) {
        await sleep(performance.now() - workStart > TIME_SLICE ? delivery : 0);
        sliceStart = performance.now();
      }
      if (finished.length === 0 && !signal?.aborted) await new Promise<void>((resolve) => (wake = resolve));
    }
  } catch (error) {
    if (running.size > 0) await sleep(delivery);
    // The first error is the one to report.
    await settle().catch(() => {});
    throw withRecords(error, learner.records);
  } finally {
    signal?.removeEventListener('abort', onAbort);
    for (const controller of running) controller.abort();
  }
}
