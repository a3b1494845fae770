// A learner whose every ask and evaluation is journalled, so that it can be killed and opened again.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { drive, type RunOptions } from '../active/driver.js';
import type { Confirmable, Evaluation, Evaluator, Progress } from '../active/learner.js';
import type { Result } from '../report/results.js';
import { continueJournal, storedModel } from './continuation.js';
import { blaming, SetupError, toFailure } from './errors.js';
import type { ModelIdentity, ModelPoint } from './evaluator.js';
import { replaceFile } from './files.js';
import { Fingerprint } from './fingerprint.js';
import { digestOfTerms } from './finished.js';
import {
  type Entry,
  type Evaluated,
  encode,
  evaluationsOf,
  type Header,
  JournalWriter,
  keyOf,
  type Opened,
  type Posed,
  problemOf,
  withdrawInPlace,
} from './journal.js';
import { Lock } from './lock.js';
import type { ModelValue } from './output.js';
import { type Rechecking, recheck } from './recheck.js';
import { type AnyLearner, inform, pendingOf, type Replayed, replay } from './replay.js';
import { FILES, type Outcome, type Snapshot } from './status.js';
import { isData, numbersOf, type Settings, type Task } from './tasks.js';

export interface OpenOptions {
  /** Left out, the model is not checked: the values come from elsewhere. */
  model?: { evaluate: Evaluator<ModelPoint, ModelValue>; identity: ModelIdentity };
  /** The model is called only if its code has been edited. */
  onlyIfEdited?: boolean;
  /** It will be run and nothing else, so one that has ended need not be replayed. */
  onlyToRun?: boolean;
  /** The user's own list of the files that the values depend on. */
  files?: readonly string[];
  /** Ends the check of the model. */
  signal?: AbortSignal;
  /** The user's word that what changed in the model does not affect its values. */
  sameModel?: boolean;
  /** Forgets every failure so far, and not only those of a breakdown at the end. */
  forgetFailures?: boolean;
  /** Names for the coordinates of an integral. */
  names?: string[];
  /** The model file, for whoever later needs settings that are functions. */
  file?: string;
  onNotice?: (text: string) => void;
}

export class RunDirectory implements AnyLearner<Result> {
  evaluations: Evaluated[] = [];
  /** Of the last `result`. */
  outcome?: Outcome;
  private learner!: AnyLearner<Result>;
  /** The points that the learner is waiting for, and those of them that an earlier process left unfinished. */
  private awaited = new Set<string>();
  private owed: ModelPoint[] = [];
  /** The learner's seconds since the last journalled ask. */
  private overhead = 0;
  private wasLastAskEmpty = false;

  private constructor(
    readonly path: string,
    readonly task: Task,
    readonly header: Header,
    private readonly entries: Entry[],
    private readonly settings: Settings,
    private readonly lock: Lock,
    private readonly writer: JournalWriter,
    private readonly print?: Fingerprint,
    private readonly rechecking?: Rechecking,
  ) {}

  /** Starts a run or resumes one. Bad settings are refused before anything is written. */
  static async open(path: string, task: Task, settings: Settings, options: OpenOptions = {}): Promise<RunDirectory> {
    const { model, onlyIfEdited, files, signal, sameModel, forgetFailures, file, onNotice = () => {} } = options;
    const fresh = task.create(settings);
    const space = task.describeSpace(settings);
    const print = model && (await Fingerprint.of(model.identity, files));
    const rechecking = model && !sameModel ? { task, evaluate: model.evaluate, signal, onNotice } : undefined;
    blaming('cannot make the run directory', () => mkdirSync(path, { recursive: true }));
    const lock = await Lock.take(join(path, FILES.lock), onNotice);
    try {
      const kind = { task: task.name, ...(task.simulator && { simulator: true as const }) };
      const wanted: Header = { ...kind, seed: fresh.seed, ...space, names: options.names ?? space.names };
      const check = print && rechecking && { print, rechecking, onlyIfEdited };
      const terms = options.onlyToRun ? digestOfTerms(task, settings) : undefined;
      const continued = await continueJournal(path, wanted, settings, { check, terms, forgetFailures, onNotice });
      const { journal, replayed = { learner: fresh, owed: [] }, forgetFrom } = continued;
      const header = journal?.header ?? wanted;
      const writer = new JournalWriter(join(path, FILES.journal), header, journal);
      const run = new RunDirectory(
        path,
        task,
        header,
        journal?.entries ?? [],
        settings,
        lock,
        writer,
        print,
        rechecking,
      );
      const given = Object.entries(settings).filter(([name]) => name !== 'seed' && name !== task.spaceKey);
      const functions = given.filter(([, value]) => !isData(value)).map(([name]) => name);
      const { logLikelihood, ...data } = Object.fromEntries(given.filter(([name]) => !functions.includes(name)));
      run.begin(replayed, { settings: data, functions, file, forgetFrom, sameModel: sameModel || undefined });
      if (task.simulator) run.pose({ space: space.space, logLikelihood }, onNotice);
      const digests = print && Object.fromEntries(print.digests);
      if (digests && !signal?.aborted && encode(digests) !== encode(storedModel(run.entries)))
        run.append({ model: digests });
      return run;
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  get seed(): number {
    return this.header.seed;
  }

  get records(): readonly object[] {
    return this.learner.records;
  }

  /** Asked for, now or by an earlier process, and not yet evaluated. */
  get pending(): ModelPoint[] {
    return pendingOf(this.entries);
  }

  /** How many of those the learner must hear of before the run can end. */
  get waiting(): number {
    return this.awaited.size;
  }

  /** Calls that an earlier process left unfinished come first. */
  ask(count = 1): ModelPoint[] {
    const points = this.owed.splice(0, count).filter((point) => this.awaited.has(keyOf(point)));
    return points.length < count ? [...points, ...this.askNew(count - points.length)] : points;
  }

  askNew(count: number): ModelPoint[] {
    const asked = this.timed(() => this.learner.ask(count));
    this.wasLastAskEmpty = count > 0 && asked.length === 0;
    for (const point of asked) this.awaited.add(keyOf(point));
    // Even an empty answer may change the learner, so it is journalled unless the run is over.
    if (this.awaited.size === 0) return asked;
    this.append({ asked, count, overhead: this.overhead });
    this.overhead = 0;
    return asked;
  }

  tell(point: ModelPoint, value: ModelValue): void {
    this.timed(() => this.learner.tell(point, value));
  }

  fail(point: ModelPoint, error: unknown): void {
    this.timed(() => this.learner.fail(point, error));
  }

  progress(): Progress {
    return this.learner.progress();
  }

  /** Also saves it. */
  result(interruption?: string): Result {
    const result = this.timed(() => this.learner.result(interruption));
    replaceFile(join(this.path, FILES.result), `${JSON.stringify(result)}\n`);
    const spent = interruption === undefined && this.progress().tolerance === 0 && this.task.name === 'integrate';
    this.outcome = result.converged ? 'converged' : spent ? 'finished' : 'not converged';
    const isOver = interruption === undefined && this.awaited.size === 0 && this.wasLastAskEmpty;
    const terms = isOver && this.outcome !== 'not converged' ? digestOfTerms(this.task, this.settings) : undefined;
    this.saveProgress({ state: this.outcome, stopReason: result.stopReason, terms });
    return result;
  }

  saveProgress(ended?: Snapshot['ended']): void {
    const { overhead } = this;
    const snapshot: Snapshot = { journalled: this.evaluations.length, progress: this.progress(), overhead, ended };
    try {
      replaceFile(join(this.path, FILES.progress), `${encode(snapshot)}\n`);
    } catch {
      // It only saves a replay, and one that is out of date is recognised.
    }
  }

  /** Takes an evaluation that was made elsewhere, unless the learner refuses it. */
  add(evaluation: Evaluated): void {
    if ('value' in evaluation) inform(this, evaluation);
    this.append(evaluation);
    if ('error' in evaluation) inform(this, evaluation);
  }

  /** How the model disagrees with evaluations from elsewhere, if it does and is to be checked. */
  async disagreement(evaluations: readonly Evaluated[]): Promise<string | undefined> {
    return this.rechecking && recheck(evaluations, this.rechecking);
  }

  /** Takes evaluations back. A learner cannot unlearn, so a new one is told the rest. */
  async withdraw(withdrawn: Evaluated[]): Promise<void> {
    this.append({ withdrawn });
    withdrawInPlace(this.entries, this.entries.length - 1);
    const { settings, functions, file } = this.entries.findLast((entry) => 'opened' in entry) as Opened;
    const replayed = await replay(() => this.task.create({ ...this.settings, seed: this.seed }), this.entries);
    this.begin(replayed, { settings, functions, file });
    this.saveProgress();
  }

  /** Drives the learner to its end. */
  async run(
    evaluate: Evaluator<ModelPoint, ModelValue> & Confirmable,
    options: RunOptions<ModelPoint, ModelValue> = {},
  ): Promise<Result> {
    this.saveProgress();
    const earlier = this.evaluations.length;
    // The learner hears even of a value that could not be stored.
    let isAhead = false;
    const driven = drive(this, evaluate, {
      ...options,
      onEvaluation: async (evaluation) => {
        await this.store(evaluation).catch((error) => {
          isAhead = true;
          throw error;
        });
        await options.onEvaluation?.(evaluation);
      },
      onProgress: (progress) => {
        if (!isAhead) this.saveProgress();
        options.onProgress?.(progress);
      },
    });
    try {
      return await driven;
    } catch (error) {
      const numbersAt = (point: ModelPoint): string => String(numbersOf(this.header.names, point));
      const doubtful = new Set((error as { doubtful?: ModelPoint[] }).doubtful?.map(numbersAt));
      const wrong = this.evaluations.slice(earlier).filter(({ point }) => doubtful.has(numbersAt(point)));
      if (wrong.length > 0) await this.withdraw(wrong);
      throw error;
    }
  }

  async close(): Promise<void> {
    this.writer.close();
    await this.lock.release();
  }

  private async store(evaluation: Evaluation<ModelPoint, ModelValue>): Promise<void> {
    const { point, seconds } = evaluation;
    await this.checkModel();
    if ('error' in evaluation) this.append({ point, error: toFailure(evaluation.error), seconds });
    // The learner is about to refuse any other value, and to say why.
    else if (this.task.accepts(evaluation.value)) this.append({ point, value: evaluation.value, seconds });
  }

  private begin({ learner, owed, skippedFrom }: Replayed<Result>, opening: Omit<Opened, 'opened'>): void {
    this.learner = learner;
    this.owed = owed;
    this.awaited = new Set(owed.map(keyOf));
    this.evaluations = evaluationsOf(this.entries);
    this.append({ opened: new Date().toISOString(), ...opening, skippedFrom });
  }

  /** Data may be long, so they are journalled only when they change. */
  private pose(problem: Posed['problem'], onNotice: (text: string) => void): void {
    const before = problemOf(this.entries);
    if (encode(problem) === encode(before)) return;
    // The saved result answers the earlier problem.
    this.saveProgress();
    this.append({ problem });
    if (!before || this.evaluations.length === 0) return;
    const space = this.task.name === 'infer' ? 'The priors have' : 'The measure has';
    const what = encode(problem.space) === encode(before.space) ? 'The likelihood or its data have' : space;
    onNotice(
      `${what} changed. The calls so far are reused, and the new result will replace the old one in ${this.path}.`,
    );
  }

  private async checkModel(): Promise<void> {
    if (!this.print) return;
    await this.print.refresh();
    const edited = Object.values(this.print.changesFrom(storedModel(this.entries))).flat();
    if (edited.length === 0) return;
    throw new SetupError(
      `${edited.join(', ')} changed during the run, which stopped so as not to mix two models. The same command ` +
        'checks whether the old values still hold',
    );
  }

  private append(entry: Entry): void {
    this.lock.check();
    this.writer.append(entry);
    this.entries.push(entry);
    if (!('point' in entry)) return;
    this.evaluations.push(entry);
    this.wasLastAskEmpty = false;
    this.awaited.delete(keyOf(entry.point));
  }

  private timed<Value>(work: () => Value): Value {
    const start = performance.now();
    try {
      return work();
    } finally {
      this.overhead += (performance.now() - start) / 1000;
    }
  }
}
