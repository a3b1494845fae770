// The requests of one client. They may overlap: a model can itself start a run.
import { drive } from '../../active/driver.js';
import type { Evaluator, Progress } from '../../active/learner.js';
import { type OpenOptions, RunDirectory } from '../../node/directory.js';
import { type Failure, fromFailure, SetupError, toFailure } from '../../node/errors.js';
import type { ModelPoint } from '../../node/evaluator.js';
import type { ModelValue } from '../../node/output.js';
import type { AnyLearner } from '../../node/replay.js';
import { readResult } from '../../node/status.js';
import { checkChoice, checkInteger } from '../../numerics/checks.js';
import {
  compare,
  comparisonReport,
  comparisonText,
  type Result,
  type Runs,
  resultFromJSON,
} from '../../report/index.js';
import { describeProgress } from '../terminal.js';
import { type Problem, readProblem, type Statement, wholePoint } from './problem.js';
import { factsOf, query } from './results.js';

/** Milliseconds between descriptions of a run's progress. One for each call would cost more than a quick call does. */
const PROGRESS_INTERVAL = 100;

/** `target` is the `id` of an earlier request, and stands for what that started or made. */
export interface Request extends Statement, Pick<OpenOptions, 'files' | 'sameModel' | 'forgetFailures'> {
  id: number;
  method: string;
  target: number;
  directory?: string;
  /** The text of the client's function. */
  source?: string;
  concurrency?: number;
  /** Whether to send the progress after every call, beside its description now and then. */
  eachProgress?: boolean;
  /** The request whose result or learner holds earlier evaluations. */
  after?: number;
  count?: number;
  point: ModelPoint;
  value: ModelValue;
  error?: Failure;
  call: number;
  name: string;
  args?: unknown[];
  json: string;
  runs: [name: string, target: number][];
  title?: string;
}

interface Opened {
  problem: Problem;
  learner: AnyLearner<Result>;
}

export class Session {
  private readonly results = new Map<number, Result>();
  private readonly learners = new Map<number, Opened>();
  private readonly runs = new Map<number, AbortController>();
  /** What settles each call that the client has yet to answer. */
  private readonly calls = new Map<number, (answer: Request) => void>();
  private callsMade = 0;
  private readonly unanswered = new Set<Promise<void>>();

  private readonly methods: Record<string, (request: Request) => unknown> = {
    run: (request) => this.run(request),
    answer: (request) => this.calls.get(request.call)?.(request),
    abort: ({ target }) => this.runs.get(target)?.abort(),
    open: async (request) => {
      const opened = await this.open(request, this.problemOf(request));
      this.learners.set(request.id, opened);
      return opened.learner.seed;
    },
    ask: ({ target, count }) => {
      const { problem, learner } = this.learnerAt(target);
      return learner.ask(checkInteger('count', count ?? 1, 0)).map(problem.toClient);
    },
    tell: (request) => this.tell(request),
    progress: ({ target }) => this.learnerAt(target).learner.progress(),
    result: ({ id, target }) => this.keep(id, this.learnerAt(target).learner.result()),
    load: async ({ id, directory, json }) =>
      this.keep(id, directory === undefined ? resultFromJSON(JSON.parse(json)) : await readResult(directory)),
    query: ({ target, name, args = [] }) => query(this.resultAt(target), name, args),
    compare: ({ runs, name, title }) => {
      const named = new Map(runs.map(([label, target]) => [label, this.resultAt(target)])) as Runs;
      if (name === 'html') return comparisonReport(named, { title });
      return { ...compare(named), text: comparisonText(named) };
    },
    release: ({ target }) => this.release(target),
  };

  constructor(private readonly send: (message: object) => void) {}

  /** A request with an `id` gets one last message, which has a `result` or an `error`. */
  receive(request: Request): void {
    const answered = this.respond(request).finally(() => this.unanswered.delete(answered));
    this.unanswered.add(answered);
  }

  /** Stops every run, so that each directory is left whole and unlocked. */
  async close(): Promise<void> {
    for (const run of this.runs.values()) run.abort();
    await Promise.all(this.unanswered);
    await Promise.all([...this.learners.keys()].map((target) => this.release(target)));
  }

  private async respond(request: Request): Promise<void> {
    const { id, method } = request;
    try {
      const result = await this.methods[checkChoice('method', method, Object.keys(this.methods))](request);
      if (id !== undefined) this.send({ id, result: result ?? null });
    } catch (error) {
      this.send({ id, error: toFailure(error), records: (error as { records?: unknown }).records });
    }
  }

  private problemOf(request: Request): Problem {
    const { after } = request;
    const earlier = after === undefined ? undefined : (this.learners.get(after)?.learner ?? this.resultAt(after));
    return readProblem(request, earlier);
  }

  private async open(request: Request, problem: Problem, more: OpenOptions = {}): Promise<Opened> {
    const { id, directory, files, sameModel, forgetFailures } = request;
    const { task, settings, names } = problem;
    if (directory === undefined) return { problem, learner: task.create(settings) };
    // A notebook's cell that is run again has not yet let go of the learner that it made before.
    for (const [target, { learner }] of this.learners)
      if (learner instanceof RunDirectory && learner.path === directory) await this.release(target);
    const onNotice = (notice: string): void => this.send({ id, notice });
    const options = { ...more, names, files, sameModel, forgetFailures, onNotice };
    return { problem, learner: await RunDirectory.open(directory, task, settings, options) };
  }

  private async run(request: Request): Promise<object> {
    const { id, source } = request;
    const concurrency = checkInteger('concurrency', request.concurrency ?? 1, 1);
    const problem = this.problemOf(request);
    const evaluate = this.evaluatorFor(id, problem);
    const controller = new AbortController();
    const { signal } = controller;
    let clock: NodeJS.Timeout | undefined;
    this.runs.set(id, controller);
    try {
      const { learner } = await this.open(request, problem, {
        model: { evaluate, identity: { source } },
        signal,
        onlyToRun: true,
      });
      const onProgress = request.eachProgress ? (progress: Progress) => this.send({ id, progress }) : undefined;
      const options = { concurrency, signal, onProgress };
      let shown = '';
      const show = (): void => {
        const text = describeProgress(problem.task.name, learner.progress());
        if (text !== shown) this.send({ id, text });
        shown = text;
      };
      show();
      clock = setInterval(show, PROGRESS_INTERVAL);
      const result = await (learner instanceof RunDirectory
        ? learner.run(evaluate, options).finally(() => learner.close())
        : drive(learner, evaluate, options));
      show();
      return this.keep(id, result);
    } finally {
      clearInterval(clock);
      this.runs.delete(id);
    }
  }

  private evaluatorFor(id: number, { toClient, readValue }: Problem): Evaluator<ModelPoint, ModelValue> {
    return (point, { signal }) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const call = this.callsMade++;
        const settle = ({ value, error }: Partial<Request>): void => {
          this.calls.delete(call);
          signal.removeEventListener('abort', abandon);
          if (error) reject(fromFailure(error));
          else resolve(readValue(value));
        };
        const abandon = (): void => settle({ error: toFailure(signal.reason) });
        signal.addEventListener('abort', abandon);
        this.calls.set(call, settle);
        this.send({ id, call, point: toClient(point) });
      });
  }

  private tell({ target, point: given, value, error }: Request): void {
    const { problem, learner } = this.learnerAt(target);
    const point = problem.fromClient(given);
    if (!(learner instanceof RunDirectory)) {
      if (error) learner.fail(point, fromFailure(error));
      else learner.tell(point, problem.readValue(value));
      return;
    }
    const whole = wholePoint(problem, learner.header.names, point);
    learner.add(error ? { point: whole, error } : { point: whole, value: problem.readValue(value) });
    learner.saveProgress();
  }

  private keep(id: number, result: Result): object {
    this.results.set(id, result);
    return factsOf(result);
  }

  private async release(target: number): Promise<void> {
    const { learner } = this.learners.get(target) ?? {};
    this.learners.delete(target);
    this.results.delete(target);
    if (learner instanceof RunDirectory) await learner.close();
  }

  private learnerAt(target: number): Opened {
    const opened = this.learners.get(target);
    if (opened) return opened;
    throw new SetupError('this learner was closed, or its directory was opened again; use the newer one');
  }

  private resultAt(target: number): Result {
    const result = this.results.get(target);
    if (result) return result;
    throw new SetupError(`request ${target} holds no result or open learner`);
  }
}
