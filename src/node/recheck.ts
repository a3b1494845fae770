// Asks the model whether old values are still its own, by evaluating one of their points again.
import { call } from '../active/driver.js';
import { isLost, isSetupError } from '../active/failures.js';
import type { Evaluator } from '../active/learner.js';
import { flatten, type Point, valueIn } from '../distributions/layout.js';
import { FORBIDDEN } from '../inference/records.js';
import { isRecord, show } from '../numerics/checks.js';
import { argmax, sum } from '../numerics/matrix.js';
import { counted } from '../report/words.js';
import { toFailure } from './errors.js';
import type { ModelPoint } from './evaluator.js';
import { type Evaluated, keyOf } from './journal.js';
import type { ModelValue } from './output.js';
import { coreOf, type Task } from './tasks.js';

/**
 * Differences that count as none: absolute for a log likelihood, relative for any other number. Another machine's
 * arithmetic moves a value a little; a table's rounded coordinates move it more, and it is rounded itself, by at most 1%.
 */
const SLACK = {
  journal: { log: 1e-4, relative: 1e-6, rounding: 0 },
  table: { log: 0.05, relative: 1e-3, rounding: 1e-2 },
};
/** Rounding error, as a share of the largest number in a value. */
const ROUNDOFF = 1e-12;
/** A noisy value passes within `likely` sds. After `calls` calls the limit is Student's t at 99.9%, on 4 degrees of freedom. */
const NOISE = { likely: 3, calls: 5, limit: 8.61 };
/** Throws at a point that once gave a value, after which they are no accident. */
const MOST_THROWS = 3;
/** An edit may touch only a part of the space, so after one, this many points are checked. */
const POINTS_AFTER_EDIT = 3;

export type Valued = Evaluated & { value: ModelValue };

export interface Rechecking {
  task: Task;
  evaluate: Evaluator<ModelPoint, ModelValue>;
  signal?: AbortSignal;
  onNotice(text: string): void;
}

const isLogLikelihood = (task?: Task): boolean => task?.name === 'infer' && !task.simulator;
const extrasOf = (value: unknown): Exclude<ModelValue, number | number[]> | undefined =>
  isRecord(value) ? (value as never) : undefined;
const largest = (numbers: readonly number[]): number =>
  numbers.reduce((most, x) => (Number.isFinite(x) ? Math.max(most, Math.abs(x)) : most), 0);

/** The evaluations that would show a change: the higher half of those whose value is shared by no other. Oldest first. */
function telling(task: Task, evaluations: readonly Valued[]): Valued[] {
  const heights = evaluations.map(({ value }) => {
    const numbers = coreOf(value) as number[];
    return isLogLikelihood(task) ? numbers[0] : Math.abs(sum(numbers));
  });
  const isTelling = (height: number): boolean =>
    height > FORBIDDEN && heights.indexOf(height) === heights.lastIndexOf(height);
  const ranked = heights.filter(isTelling).sort((a, b) => b - a);
  const kept = new Set(ranked.slice(0, Math.ceil(ranked.length / 2)));
  return evaluations.filter((_, index) => kept.has(heights[index]));
}

/** The latest, and then each time the farthest from those chosen, with every coordinate scaled by its range. */
function spreadOut(evaluations: readonly Valued[], count: number): Valued[] {
  const names = Object.keys(flatten(evaluations[0].point));
  const at = ({ point }: Valued, name: string): number => valueIn(point as Point, name);
  const ranges = names.map((name) => largest(evaluations.map((one) => at(one, name) - at(evaluations[0], name))) || 1);
  const chosen = evaluations.slice(-1);
  const gap = (one: Valued): number =>
    Math.min(
      ...chosen.map((other) => Math.hypot(...names.map((name, k) => (at(one, name) - at(other, name)) / ranges[k]))),
    );
  while (chosen.length < Math.min(count, evaluations.length)) {
    chosen.push(evaluations.reduce((far, one) => (gap(one) > gap(far) ? one : far)));
  }
  return chosen;
}

/** Half a unit in the last digit that a number shows. */
function halfUnit(number: number): number {
  const [digits, exponent] = Math.abs(number).toExponential().split('e');
  return 10 ** (Number(exponent) - Math.max(0, digits.length - 2)) / 2;
}

/** By how many sds the old value lies from the fresh ones: 0 if it is the same, infinite if they do not scatter. */
function discrepancy(task: Task | undefined, old: Valued, fresh: readonly ModelValue[]): number {
  const values = [old.value, ...fresh];
  const names = Object.keys(extrasOf(old.value)?.derived ?? {}).filter((name) =>
    fresh.every((value) => extrasOf(value)?.derived?.[name] !== undefined),
  );
  const rows = values.map((value) => [
    ...coreOf(value),
    ...names.map((name) => extrasOf(value)?.derived?.[name]),
  ]) as number[][];
  if (rows.some((row) => row.length !== rows[0].length || row.some((x) => typeof x !== 'number'))) return Infinity;
  const slack = SLACK[old.seconds === undefined ? 'table' : 'journal'];
  const roundoff = ROUNDOFF * largest(coreOf(old.value) as number[]);
  const declared = Math.hypot(...values.slice(0, 2).map((value) => extrasOf(value)?.sd ?? 0));
  const n = fresh.length;
  let [offset, scatter] = [0, 0];
  for (const [j, before] of rows[0].entries()) {
    const now = rows.slice(1).map((row) => row[j]);
    if (now.some((x) => Object.is(x, before))) continue;
    const finite = now.filter(Number.isFinite);
    if (!Number.isFinite(before) || finite.length === 0) return Infinity;
    const isLog = j === 0 && isLogLikelihood(task);
    const own = isLog ? slack.log + NOISE.likely * declared : slack.relative * Math.abs(before);
    const allowed = own + roundoff + Math.min(halfUnit(before), slack.rounding * Math.abs(before));
    if (finite.some((x) => Math.abs(x - before) <= allowed)) continue;
    // The numbers of a value are pooled, each on its own scale.
    const scale = largest([before, ...finite]);
    const mean = sum(finite) / finite.length;
    offset += ((before - mean) / scale) ** 2;
    scatter += sum(finite.map((x) => ((x - mean) / scale) ** 2));
  }
  if (offset === 0) return 0;
  return scatter < ROUNDOFF ** 2 ? Infinity : Math.sqrt(offset / ((scatter / (n - 1)) * (1 + 1 / n)));
}

/** A long output is told by its length, or by the number that has moved most. */
function contrast(old: ModelValue, fresh: ModelValue): [string, string] {
  const [before, now] = [coreOf(old), coreOf(fresh)] as number[][];
  if (before.length !== now.length) return [counted(before.length, 'number'), counted(now.length, 'number')];
  const changes = before.map((x, j) => (Object.is(x, now[j]) ? 0 : Math.abs(x - now[j]) || Infinity));
  const j = argmax(changes);
  return before.length > 1 && changes[j] > 0
    ? [`${before[j]} as number ${j + 1}`, show(now[j])]
    : [show(old), show(fresh)];
}

/** How the model's value at one point has changed, if it has. `fails` if it now gives none. */
export async function recheckOne(
  old: Valued,
  { task, evaluate, signal = new AbortController().signal }: Pick<Rechecking, 'evaluate' | 'signal'> & { task?: Task },
): Promise<{ text: string; fails?: true } | undefined> {
  const fresh: ModelValue[] = [];
  const change = (before: string, now: string): string => `at ${show(old.point)} it gave ${before}, and now ${now}`;
  for (let throws = 0; !signal.aborted; ) {
    const outcome = await call(evaluate, old.point, { signal });
    if ('error' in outcome) {
      if (signal.aborted) break;
      if (isSetupError(outcome.error) || isLost(outcome.error)) throw outcome.error;
      if (++throws === MOST_THROWS)
        return { text: change(show(old.value), `fails: ${toFailure(outcome.error).message}`), fails: true };
      continue;
    }
    fresh.push(outcome.value);
    const sds = discrepancy(task, old, fresh);
    const isLast = fresh.length === NOISE.calls;
    if (sds <= (isLast ? NOISE.limit : NOISE.likely)) break;
    if (isLast || (fresh.length > 1 && sds === Infinity))
      return { text: change(...contrast(old.value, outcome.value)) };
  }
  return undefined;
}

/** Whether the model now gives a value at the latest point where it has only ever failed. */
export async function isMended(evaluations: readonly Evaluated[], { evaluate, signal }: Rechecking): Promise<boolean> {
  const sound = new Set(evaluations.filter((one) => 'value' in one).map(({ point }) => keyOf(point)));
  const failed = evaluations.findLast(({ point, seconds }) => seconds !== undefined && !sound.has(keyOf(point)));
  return (
    failed !== undefined && 'value' in (await call(evaluate, failed.point, signal ? { signal } : new AbortController()))
  );
}

/**
 * How the model disagrees with these evaluations, if it does. It costs one call if it agrees exactly; a second tells a
 * changed model from a noisy one. `edited` names the parts of its code that are known to have changed.
 */
export async function recheck(
  evaluations: readonly Evaluated[],
  rechecking: Rechecking,
  edited: readonly string[] = [],
): Promise<string | undefined> {
  const valued = evaluations.filter((evaluation) => 'value' in evaluation);
  if (valued.length === 0) return undefined;
  const candidates = telling(rechecking.task, valued);
  // An edit can move a step, or the edge of a forbidden region, and leave most values as they were.
  if (candidates.length === 0 && edited.length > 0) return edited.join(', ');
  const finite = valued.filter(({ value }) => largest(coreOf(value) as number[]) > 0);
  const pool = [candidates, finite, valued].find(({ length }) => length > 0) as Valued[];
  const chosen = spreadOut(pool, edited.length > 0 ? POINTS_AFTER_EDIT : 1);
  const forbidden = valued.findLast(({ value }) => !((coreOf(value)[0] as number) > FORBIDDEN));
  if (forbidden && edited.length > 0) chosen.push(forbidden);
  const points = chosen.length > 1 ? `${chosen.length} earlier points` : 'an earlier point';
  rechecking.onNotice(`Checking the model at ${points}; --same-model skips this.`);
  for (const old of chosen) {
    const disagreement = await recheckOne(old, rechecking);
    if (disagreement) return [...edited, disagreement.text].join('; ');
  }
  return undefined;
}
