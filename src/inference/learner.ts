import type { Learner, Progress } from '../active/learner.js';
import { checkInteger, isRecord, show } from '../numerics/checks.js';
import { fromRows, toRows } from '../numerics/matrix.js';
import { Random } from '../numerics/random.js';
import { batchSize, type Choice, choose } from './choice/choice.js';
import { Opening } from './choice/opening.js';
import {
  type EvaluationRecord,
  failuresOf,
  isUsable,
  type Purpose,
  readPoint,
  recordOfError,
  recordOfValue,
  type Value,
} from './ledger.js';
import { conclude } from './result/conclude.js';
import type { Posterior } from './result/posterior.js';
import { feelersOf, type Review, review } from './review.js';
import { type InferenceSettings, MAX_EVALUATIONS, readSettings, type Setup } from './settings.js';
import type { Point } from './space.js';
import { FEWEST_CHECKS } from './stopping.js';
import { STREAM } from './streams.js';

/** A point that has been chosen, as parameter values. */
interface Request {
  readonly values: readonly number[];
  readonly purpose: Purpose;
  readonly predicted?: EvaluationRecord['predicted'];
}

/** A run ends when this many calls have all thrown; sooner if the error is of a kind that means a slip in the code. */
const MOST_THROWS = 10;
const MOST_SLIPS = 5;
const SLIPS = ['ReferenceError', 'SyntaxError', 'TypeError'];
/** After a good start, this many throws running mean that the function has broken down, not that it has a hole. */
const BREAKDOWN = 25;
/** While nothing finite has been seen, the opening cycles through these multiples of the guess's width. */
const SEARCH_WIDTHS = [Infinity, 1, 0.1, 3];

const threw = ({ failure }: EvaluationRecord): boolean => failure !== undefined && failure.cause !== 'NaN';

/** Learns a posterior from values that are told to it: `infer` for those who make the calls themselves. */
export class InferenceLearner<Name extends string = string> implements Learner<Point<Name>, Value, Posterior<Name>> {
  readonly seed: number;
  readonly #setup: Setup;
  readonly #opening: Opening;
  readonly #records: EvaluationRecord[] = [];
  /** The values of every point told or asked for, so that none is asked for twice. */
  readonly #known = new Set<string>();
  /** Evaluations that count toward the opening: those that the prior allows and that gave a finite value. */
  #usable = 0;
  #failures = 0;
  /** How many of the records came as `previous`. */
  readonly #given: number;
  #best = Number.NaN;
  readonly #pending: Request[] = [];
  #queue: Request[] = [];
  /** The review that the last points were chosen by, and the newest one, which `result` may have asked for. */
  #adopted?: Review;
  #newest?: Review;
  /** Once the run has finished: the draws that are still to be evaluated as importance samples. */
  #importance?: Request[];

  constructor(settings: InferenceSettings<Name>) {
    this.#setup = readSettings(settings as InferenceSettings);
    this.seed = this.#setup.settings.seed;
    this.#opening = new Opening(this.#setup.space, this.#setup.settings.start, new Random(this.seed, STREAM.opening));
    this.#readPrevious(settings.previous ?? []);
    this.#given = this.#records.length;
    const guess = this.#opening.guess();
    if (guess) this.#queue.push({ values: toRows(guess)[0], purpose: 'start' });
  }

  ask(count = 1): Point<Name>[] {
    const { space, settings } = this.#setup;
    const wanted = Math.min(
      checkInteger('count', count, 0),
      settings.maxEvaluations - this.#records.length - this.#pending.length,
    );
    const points: Point<Name>[] = [];
    // An opening point may have been told already, but if the guess holds too few numbers, repeats are all there is.
    for (let skips = this.#known.size; points.length < wanted && this.#breakdown() === undefined; ) {
      if (this.#queue.length === 0) this.#queue = this.#plan(wanted - points.length);
      const request = this.#queue.shift();
      if (!request) break;
      if (this.#known.has(String(request.values)) && request.purpose === 'start' && skips-- > 0) continue;
      this.#known.add(String(request.values));
      this.#pending.push(request);
      points.push(space.named(request.values));
    }
    return points;
  }

  tell(point: Point<Name>, value: Value): void {
    this.#record(recordOfValue(this.#read(point), value));
  }

  fail(point: Point<Name>, error: unknown): void {
    const record = recordOfError(this.#read(point), error);
    this.#record(record);
    const calls = this.#records.slice(this.#given);
    if (calls.length < (SLIPS.includes(record.failure?.cause ?? '') ? MOST_SLIPS : MOST_THROWS) || !calls.every(threw))
      return;
    const fix = 'if it is meant to fail there, return -Infinity, or give a start at which it works';
    throw new Error(
      `the log likelihood threw on all ${calls.length} calls, last at ${show(point)} with: ${record.failure?.message} (${fix})`,
      { cause: error },
    );
  }

  /** Every evaluation so far. With them, a learner can serve as `previous`. */
  get records(): readonly EvaluationRecord<Name>[] {
    return this.#records.slice();
  }

  progress(): Progress {
    const error = this.#adopted?.rounds.at(-1)?.error ?? Infinity;
    return {
      evaluations: this.#records.length,
      failures: this.#failures,
      best: this.#best,
      error,
      tolerance: this.#setup.settings.tolerance,
    };
  }

  /** @throws if the whole budget was spent without one finite value. */
  result(interruption?: string): Posterior<Name> {
    const { space, settings } = this.#setup;
    const records = this.#records;
    if (this.#usable === 0 && records.length >= settings.maxEvaluations) {
      const counts = failuresOf(records).map(({ cause, count, message }) => `${count} × ${cause} (${message})`);
      const zeros = records.length > this.#failures ? [`${records.length - this.#failures} × -Infinity`] : [];
      throw new Error(
        `none of ${records.length} calls gave a finite log likelihood: ${[...zeros, ...counts].join(', ')}; give a start at which it is finite`,
      );
    }
    const latest = this.#usable === 0 ? undefined : this.#importance ? this.#adopted : this.#review();
    return conclude({
      space,
      settings,
      records,
      review: latest,
      interruption: interruption ?? this.#breakdown(),
    }) as Posterior<Name>;
  }

  #breakdown(): string | undefined {
    const last = this.#records.slice(Math.max(this.#given, this.#records.length - BREAKDOWN));
    if (last.length < BREAKDOWN || !last.every((record) => threw(record) && record.predicted)) return undefined;
    return `the last ${BREAKDOWN} calls all threw (${last[BREAKDOWN - 1].failure?.message})`;
  }

  #read(point: unknown, path?: string): Point {
    const { space } = this.#setup;
    return space.named(readPoint(space.names, point, path));
  }

  #readPrevious(previous: unknown): void {
    const entries = isRecord(previous) ? previous.records : previous;
    if (!Array.isArray(entries))
      throw new TypeError(`previous must be an earlier result, or a list of { point, value }, not ${show(previous)}`);
    for (const [i, entry] of entries.entries()) {
      if (!isRecord(entry)) throw new TypeError(`previous[${i}] must be { point, value }, not ${show(entry)}`);
      const point = this.#read(entry.point, `previous[${i}].point`);
      // The importance samples of an earlier run are ordinary evaluations to this one.
      const purpose = entry.purpose === 'importance' ? { purpose: 'learn' } : {};
      this.#record(
        entries === previous
          ? recordOfValue(point, entry.value)
          : ({ ...entry, ...purpose, point } as EvaluationRecord),
      );
    }
  }

  #record(record: EvaluationRecord): void {
    const { space } = this.#setup;
    if (this.#records.length === MAX_EVALUATIONS)
      throw new RangeError(`that is more evaluations than the limit of ${MAX_EVALUATIONS}; keep the best of them`);
    const values = space.names.map((name) => record.point[name]);
    const at = this.#pending.findIndex((request) => request.values.every((value, k) => value === values[k]));
    const request = at < 0 ? undefined : this.#pending.splice(at, 1)[0];
    this.#records.push({
      ...record,
      ...(request && { purpose: request.purpose }),
      ...(request?.predicted && { predicted: request.predicted }),
    });
    this.#known.add(String(values));
    if (record.failure) this.#failures++;
    if (!isUsable(record) || !space.allows(values)) return;
    if (!(this.#best >= record.logLikelihood)) this.#best = record.logLikelihood;
    this.#usable++;
  }

  #review(): Review {
    if (this.#newest?.round.evaluations !== this.#records.length)
      this.#newest = review(this.#setup, this.#records, this.#adopted);
    return this.#newest;
  }

  /** At least `count` further points, or none if the learner must first hear of those pending, or has finished. */
  #plan(count: number): Request[] {
    const { space, method, settings } = this.#setup;
    if (this.#importance) return this.#importance.splice(0);
    const asked = this.#records.length + this.#pending.length;
    const opening = method.initialPoints(space.dimension, Object.keys(settings.start).length > 0);
    if (asked < opening || this.#records.length < space.dimension + 2 || this.#usable === 0) {
      const width = this.#records.length < opening ? 1 : SEARCH_WIDTHS[asked % SEARCH_WIDTHS.length];
      return toRows(this.#opening.next(1, width)).map((values) => ({ values, purpose: 'start' }));
    }

    const steps = this.#adopted ? [] : (feelersOf(this.#setup, this.#records)?.next ?? []);
    if (steps.length > 0)
      return this.#pending.length > 0
        ? []
        : toRows(space.toValues(fromRows(steps))).map((values) => ({ values, purpose: 'feeler' }));

    const isFresh = this.#adopted !== this.#review();
    this.#adopted = this.#review();
    const { round, precautions, finished } = this.#adopted;
    if (finished) {
      if (this.#pending.length > 0 || settings.importanceSamples === 0) return [];
      const draws = this.result()
        .draws(settings.importanceSamples)
        .map((point) => readPoint(space.names, point));
      const points = round.model.space.toWorking(fromRows(draws));
      this.#importance = [];
      return this.#requests(
        this.#adopted,
        toRows(points).map((point) => ({ point, purpose: 'importance' })),
      );
    }
    if (precautions.length > 0)
      return isFresh ? this.#requests(this.#adopted, precautions.slice(0, Math.max(count, FEWEST_CHECKS))) : [];
    const pending = round.model.space.toWorking(
      fromRows(
        this.#pending.map(({ values }) => values),
        space.dimension,
      ),
    );
    const size = Math.max(count, batchSize(round, this.#usable, settings.tolerance));
    return this.#requests(
      this.#adopted,
      choose(round, method, size, pending, new Random(this.seed, STREAM.choice, asked)),
    );
  }

  #requests(
    {
      round: {
        model,
        assessment: { inflation },
      },
    }: Review,
    choices: readonly Choice[],
  ): Request[] {
    const points = fromRows(choices.map(({ point }) => point));
    const { mean, sd } = model.surrogate.predict(points);
    return toRows(model.space.toValues(points)).map((values, j) => ({
      values,
      purpose: choices[j].purpose,
      predicted: {
        mean: mean[j],
        sd: Math.sqrt(inflation) * Math.hypot(sd[j], model.surrogate.typicalNoise),
        inflation,
      },
    }));
  }
}
