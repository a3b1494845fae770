// What the evaluators have in common.
import { LostEvaluationError } from '../active/learner.js';
import { checkPositive } from '../numerics/checks.js';
import { TimeoutError } from './errors.js';
import type { ModelValue } from './output.js';

/** Named parameters for `infer`, or coordinates for `integrate`. */
export type ModelPoint = Readonly<Record<string, number>> | readonly number[];

/** What makes a model this model. A run directory refuses to go on when any of it changes. */
export interface ModelIdentity {
  /** Settings that decide the values, by name. */
  facts?: Record<string, unknown>;
  /** The files that hold it. The sources that they import and the data files that they name are found from these. */
  files?: readonly string[];
  /** Words that may name further files, such as a program's arguments. */
  mentions?: readonly string[];
  /** Where relative names start from. */
  cwd?: string;
}

/** A model outside this thread, as an async function. Pass it as `logLikelihood` or `f`, and close it afterwards. */
export interface ClosableEvaluator<Value = number> {
  (point: ModelPoint, context?: { signal?: AbortSignal }): Promise<Value>;
  /** Ends the calls under way, and whatever was kept running between calls. */
  close(): Promise<void>;
  readonly identity: ModelIdentity;
}

/** Told of the text that goes to the model and comes from it, for finding out why a call fails. */
export type Trace = (channel: string, text: string) => void;

export interface EvaluatorOptions {
  /** Seconds after which a call is ended and counts as failed. By default there is no limit. */
  timeout?: number;
}

export const coordinateName = (index: number): string => `x${index + 1}`;

/** A point's numbers by name. Those of a list are x1, x2, … */
export const entriesOf = (point: ModelPoint): [string, number][] =>
  Array.isArray(point) ? point.map((value, index) => [coordinateName(index), value]) : Object.entries(point);

/** Milliseconds between looks at the clock. */
const TICK = 50;

/**
 * Calls `expire` after `seconds`, not counting stretches in which this process was busy or suspended: an answer may
 * have been waiting all that time, and a false timeout would be learnt as zero density.
 */
function countDown(seconds: number, expire: () => void): NodeJS.Timeout {
  let left = seconds * 1000;
  let last = performance.now();
  return setInterval(() => {
    if (left <= 0) return expire();
    const now = performance.now();
    left -= Math.min(now - last, 2 * TICK);
    last = now;
  }, TICK);
}

interface Parts extends EvaluatorOptions {
  identity: ModelIdentity;
  /** One call. It must settle soon after `signal` fires, with nothing of it left running. */
  call(point: ModelPoint, signal: AbortSignal): Promise<ModelValue>;
  release?(): Promise<unknown> | undefined;
}

/** Adds the timeout, the caller's signal and closing to a bare call. */
export function closable<Value>({ identity, timeout, call, release }: Parts): ClosableEvaluator<Value> {
  if (timeout !== undefined) checkPositive('timeout', timeout);
  const calls = new Map<AbortController, Promise<unknown>>();
  let closed: Error | undefined;

  async function evaluate(point: ModelPoint, { signal }: { signal?: AbortSignal } = {}): Promise<Value> {
    if (closed) throw closed;
    signal?.throwIfAborted();
    const controller = new AbortController();
    const forward = (): void => controller.abort(signal?.reason);
    signal?.addEventListener('abort', forward);
    const expire = (): void => controller.abort(new TimeoutError(`no answer within ${timeout} s`));
    const clock = timeout === undefined ? undefined : countDown(timeout, expire);
    try {
      const answer = call(point, controller.signal);
      calls.set(controller, answer);
      return (await answer) as Value;
    } catch (error) {
      throw controller.signal.aborted ? controller.signal.reason : error;
    } finally {
      clearInterval(clock);
      signal?.removeEventListener('abort', forward);
      calls.delete(controller);
    }
  }

  async function close(): Promise<void> {
    closed = new LostEvaluationError('the evaluator was closed');
    for (const controller of calls.keys()) controller.abort(closed);
    await Promise.allSettled(calls.values());
    await release?.();
  }

  return Object.assign(evaluate, { close, identity });
}
