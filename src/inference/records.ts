// What is kept of each call, and how a user's value or error becomes that.
import type { Fault } from '../active/failures.js';
import { checkKeys, checkNonNegative, isRecord, show } from '../numerics/checks.js';
import type { Point } from './space.js';

/** What a simulator returns: an array of numbers, alone or with quantities derived on the way. */
export type Output = ArrayLike<number> | { output: ArrayLike<number>; derived?: Record<string, number> };

/** What the expensive function returns: an output, or a log likelihood, alone or with its noise and derived quantities. */
export type Value = number | { logLikelihood: number; sd?: number; derived?: Record<string, number> } | Output;

export interface Prediction {
  readonly mean: number;
  /** Of the value that a call would return, so noise is included. */
  readonly sd: number;
}

/** One finished call. */
export interface EvaluationRecord<Name extends string = string> {
  /** Any nuisance parameters have the values that best explain the output. */
  readonly point: Point<Name>;
  /** NaN if the call threw. */
  readonly logLikelihood: number;
  readonly sd?: number;
  /** What the simulator returned, if the model has one and all of it was finite. */
  readonly output?: readonly number[];
  readonly derived?: Readonly<Record<string, number>>;
  /** Present if the call threw or gave NaN. The cause is the error's name. */
  readonly failure?: Fault;
  /** What the surrogate expected before it saw the value. */
  readonly predicted?: Prediction & {
    /** The factor on the model's own variance that this sd includes, for its earlier errors and its hyperparameters. */
    readonly inflation: number;
  };
  /** Why the point was chosen; absent for points that were not asked for. */
  readonly purpose?: Purpose;
}

export const PURPOSES = [
  'start',
  'feeler',
  'climb',
  'learn',
  'boundary',
  'beyond',
  'within',
  'ridge',
  'noise',
  'lead',
  'search',
  'retry',
  'derived',
  'importance',
] as const;
export type Purpose = (typeof PURPOSES)[number];

/** Log likelihoods at or below this are a way of writing "forbidden". */
export const FORBIDDEN = -1e20;

export function recordOfValue(point: Point, value: unknown): EvaluationRecord {
  const { logLikelihood, sd, derived }: Record<string, unknown> = isRecord(value) ? value : { logLikelihood: value };
  if (typeof logLikelihood !== 'number' || logLikelihood === Infinity) {
    const fix =
      logLikelihood === Infinity
        ? 'a likelihood must be finite, so keep the bounds off its pole'
        : 'return a number, or { logLikelihood, sd, derived }';
    throw new TypeError(`the log likelihood at ${show(point)} was ${show(value)}; ${fix}`);
  }
  if (isRecord(value)) checkKeys(`the value at ${show(point)}`, value, ['logLikelihood', 'sd', 'derived']);
  if (
    derived !== undefined &&
    !(isRecord(derived) && Object.values(derived).every((entry) => typeof entry === 'number'))
  ) {
    throw new TypeError(`derived at ${show(point)} was ${show(derived)}; it must be an object of numbers`);
  }
  return {
    point,
    logLikelihood,
    ...(sd !== undefined && logLikelihood > FORBIDDEN && { sd: checkNonNegative(`sd at ${show(point)}`, sd) }),
    ...(derived !== undefined && { derived: { ...(derived as Record<string, number>) } }),
    ...(Number.isNaN(logLikelihood) && { failure: { cause: 'NaN', message: 'the log likelihood was NaN' } }),
  };
}

/** A simulator's output that fits so badly is still its output, and tells the emulator where not to go. */
export const isUsable = ({ logLikelihood, output }: EvaluationRecord): boolean =>
  logLikelihood > (output ? -Infinity : FORBIDDEN);
