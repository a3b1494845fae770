import { BREAKDOWN, threw } from '../active/evaluations.js';
import { faultOf } from '../active/failures.js';
import type { Learner, Progress } from '../active/learner.js';
import { checkInteger, show } from '../numerics/checks.js';
import { halfWidth, timesPowerOfTwo, unknown } from './estimate.js';
import { RunHistory } from './history.js';
import { checkPoint } from './measures/transform.js';
import { readPrevious } from './previous.js';
import type { Integral } from './result.js';
import { checkCanSample, checkSettings, type QuadratureSettings } from './settings.js';
import { type Entry, keyOf, NodeStore } from './store.js';
import { entryOf } from './values.js';

/** What an integrand returns: a number, or a list with one for each of several integrands. */
export type IntegrandValue = number | ArrayLike<number>;

/** A run of throws is a breakdown if its chance, at the earlier rate of failure, is below this. */
const BY_CHANCE = 1e-3;

/**
 * Chooses where to evaluate an integrand, and learns its integral from the values. A point that threw is asked for
 * again after other calls. To the method it is pending until it gives a value, or until the throw is believed.
 */
export class QuadratureLearner implements Learner<number[], IntegrandValue, Integral> {
  readonly seed: number;
  readonly dimension: number;
  private calls = new NodeStore();
  private history: RunHistory;
  /** The index of the latest throw at each point where it is not believed yet. */
  private readonly doubted = new Map<string, number>();
  private readonly corrections: string[] = [];
  private readonly given: number;

  constructor(settings: QuadratureSettings) {
    const checked = checkSettings(settings);
    this.seed = checked.seed;
    this.dimension = checkCanSample(checked);
    this.history = new RunHistory(checked, this.dimension);
    for (const entry of readPrevious(settings.previous ?? [], checked)) this.add(entry);
    this.given = this.calls.records.length;
  }

  ask(count = 1): number[][] {
    checkInteger('count', count, 0);
    const { history, calls } = this;
    const points: number[][] = [];
    if (this.breakdown) return points;
    const isFinished = history.isFinished();
    while (points.length < count && calls.spent < history.settings.maxEvaluations) {
      // A finished run makes a new call only to put it between two tries.
      const wantsMore = !isFinished || (this.doubted.size > 0 && calls.pending.size === 0);
      const point = this.retry() ?? (wantsMore ? (history.method.propose() ?? this.lastResort()) : undefined);
      if (!point) break;
      for (const store of [calls, history.store]) store.pending.set(keyOf(point), point);
      points.push([...point]);
    }
    return points;
  }

  /** The oldest point in doubt that has had a sound call since it threw. */
  private retry(): readonly number[] | undefined {
    const { calls } = this;
    for (const [key, i] of this.doubted)
      if (!calls.pending.has(key) && calls.canRetry(i)) return calls.records[i].point;
  }

  /** An annealing run waits for its point, so there may be no other call to make between two tries. */
  private lastResort(): readonly number[] | undefined {
    const [i] = this.doubted.values();
    if (i === undefined || this.calls.pending.size > 0) return undefined;
    const { point } = this.calls.records[i];
    if (this.calls.placesOf(point).length === 1) return point;
    this.settle(this.calls.records[i]);
    return this.history.method.propose() ?? this.lastResort();
  }

  /** Without noise, a second value at a point replaces the first. */
  tell(point: number[], value: IntegrandValue): void {
    const { settings } = this.history;
    const own = checkPoint('point', point, settings.over);
    this.add(entryOf(`the value at [${own.join(', ')}]`, own, value, settings, this.calls.records));
  }

  fail(point: number[], error: unknown): void {
    this.add({ point: checkPoint('point', point, this.history.settings.over), failure: faultOf(error) });
    const [what, value] = this.history.settings.f ? ['the simulator', '[NaN]'] : ['the integrand', '0 or NaN'];
    this.calls.checkHasWorked(error, this.given, what, `if it is meant to fail there, return ${value}`);
  }

  private add(entry: Entry): void {
    const { calls, history } = this;
    const old = history.store.records[history.store.placeOf(entry.point)];
    const isReplicate = history.settings.noise !== 0 && old?.values && entry.values;
    if (old && !isReplicate && !threw(entry)) this.correct(old, entry);
    else {
      calls.add(entry);
      if (!threw(entry)) this.settle(entry);
      else if (!old) this.doubt(entry);
    }
  }

  private doubt({ point }: Entry): void {
    const { calls, doubted } = this;
    doubted.set(keyOf(point), calls.records.length - 1);
    this.history.store.pending.set(keyOf(point), point);
    for (const i of doubted.values()) if (calls.isBelieved(i)) this.settle(calls.records[i]);
  }

  private settle(entry: Entry): void {
    this.doubted.delete(keyOf(entry.point));
    this.history.store.add(entry);
  }

  /** Every estimate since the old entry rests on it, so they are all made again. */
  private correct(old: Entry, entry: Entry): void {
    if (!threw(old) && `${old.output ?? old.values}` === `${entry.output ?? entry.values}`) return;
    const copy = (from: NodeStore, to: NodeStore, replacement: Entry): NodeStore => {
      for (const record of from.records) to.add(record === old ? replacement : record);
      for (const [key, point] of from.pending) to.pending.set(key, point);
      return to;
    };
    const { settings, store } = this.history;
    this.history = new RunHistory(settings, this.dimension);
    copy(store, this.history.store, entry);
    if (threw(old)) this.calls.add(entry);
    else this.calls = copy(this.calls, new NodeStore(), entry);
    if (old.values) this.corrections.push(`${show(entry.point)}, from ${old.values} to ${entry.values ?? 'NaN'}`);
  }

  /** Why the run cannot go on, if the function has stopped working. */
  private get breakdown(): string | undefined {
    const { records, failures } = this.calls;
    const streak = Math.min(this.calls.streak, records.length - this.given);
    const rate = (failures - streak) / (records.length - streak);
    if (streak < BREAKDOWN || records.length * rate ** streak > BY_CHANCE) return undefined;
    return `the last ${streak} calls all threw (${records.at(-1)?.failure?.message})`;
  }

  /** Every evaluation so far. With them, a learner can serve as `previous`. */
  get records(): readonly Entry[] {
    return this.calls.records.slice();
  }

  /** As of the last checkpoint, and for the first integrand. */
  progress(): Progress {
    const { history, calls } = this;
    const [estimate = unknown()] = history.latest().estimates;
    return {
      evaluations: calls.records.length,
      failures: calls.failures,
      best: timesPowerOfTwo(estimate.value, estimate.exponent),
      error: timesPowerOfTwo(halfWidth(estimate), estimate.exponent),
      tolerance: timesPowerOfTwo(history.allowance(estimate), estimate.exponent),
    };
  }

  result(interruption?: string): Integral {
    const { calls, corrections, doubted, history } = this;
    const { maxEvaluations, tolerance } = history.settings;
    const spent = `the budget of ${maxEvaluations} was spent`;
    const ended = tolerance ? `${spent} before the tolerance was met; raise maxEvaluations` : spent;
    const reason = calls.records.length < maxEvaluations ? 'the run is not finished' : ended;
    const notes = [
      corrections.length > 0 &&
        `a second value replaced the first at ${corrections.length} point${corrections.length > 1 ? 's' : ''}, last at ` +
          `${corrections.at(-1)}; if values are noisy, set noise: 'fit'`,
      doubted.size > 0 && `the run ended before ${doubted.size} of the throws could be confirmed; they were left out`,
    ].filter((note) => note !== false);
    const circumstances = { calls: calls.records, notes, isInDoubt: doubted.size > 0 };
    return history.result(interruption ?? this.breakdown ?? reason, circumstances);
  }
}
