// A model that is a program in any language, here or through Slurm.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LostEvaluationError } from '../active/learner.js';
import { checkChoice, checkInteger, checkKeys, checkPositive, isRecord, show } from '../numerics/checks.js';
import { Child } from './child.js';
import { Conversation, type Habits, type Reply } from './conversation.js';
import { OutputError, SetupError, TimeoutError } from './errors.js';
import {
  type ClosableEvaluator,
  closable,
  type ExternalOptions,
  entriesOf,
  type ModelPoint,
  parametersOf,
} from './evaluator.js';
import { SOURCE } from './fingerprint.js';
import type { ModelValue } from './output.js';
import type { Valued } from './recheck.js';
import { findShift } from './shifts.js';
import {
  errorOf,
  FROM_SLURM,
  judgeProgram,
  judgeSrun,
  MOST_KILLS,
  notStarted,
  wasTakenAway,
  withErrors,
} from './verdict.js';

export interface ProgramOptions extends ExternalOptions {
  /** Keeps each process running between calls: a line in, a line out. */
  persistent?: boolean;
  /** How the point is written on standard input: as JSON (the default), or as numbers between spaces. */
  input?: 'json' | 'numbers';
  /** Runs each process through `srun`: `true`, or a list of further options for it. */
  slurm?: boolean | readonly string[];
  cwd?: string;
  /** Variables to add to the environment. */
  env?: Readonly<Record<string, string>>;
  /** How many numbers a value has, so that other lines of numbers are chatter. By default, as many as the first. */
  outputs?: number;
}

export const PROGRAM_OPTIONS = ['persistent', 'input', 'slurm', 'cwd', 'env', 'timeout'] as const;
export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** Characters of its output that a message quotes. */
const QUOTED_OUTPUT = 100;
/** Milliseconds to hold back a crash. A scheduler signals every process of a job, and ours may be a little later. */
const SHUTDOWN_LAG = 100;
/** An answer left in an output buffer would never arrive. */
const UNBUFFERED = { PYTHONUNBUFFERED: '1', GFORTRAN_UNBUFFERED_PRECONNECTED: 'y' };
/** One task with only the resources that it asks for, so that calls share an allocation. */
const SRUN = ['srun', '--nodes=1', '--ntasks=1', '--exact'];

const isWords = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((word) => typeof word === 'string');

function checkProgram(command: readonly string[], options: ProgramOptions): void {
  if (!isWords(command) || !command[0]) {
    throw new TypeError(`the program must be a list of words, such as ["python3", "model.py"], not ${show(command)}`);
  }
  checkKeys('program options', options, [...PROGRAM_OPTIONS, 'outputs', 'order', 'trace']);
  const { persistent = false, input = 'json', slurm = false, cwd = '.', timeout } = options;
  checkChoice('persistent', persistent, [true, false]);
  checkChoice('input', input, ['json', 'numbers']);
  if (timeout !== undefined) checkPositive('timeout', timeout);
  checkInteger('outputs', options.outputs ?? 1, 1);
  if (options.env !== undefined && !isRecord(options.env))
    throw new TypeError(`env must map names to text, not ${show(options.env)}`);
  if (!existsSync(cwd)) throw new RangeError(`cwd: there is no directory ${show(cwd)}`);
  if (typeof slurm !== 'boolean' && !isWords(slurm)) {
    throw new TypeError(`slurm must be true or a list of options, such as ["--cpus-per-task=4"], not ${show(slurm)}`);
  }
  if (timeout && (slurm ? persistent : basename(command[0]) === 'srun')) {
    throw new RangeError("timeout would count the wait in Slurm's queue; use the slurm setting, without persistent");
  }
}

function requestOf(point: ModelPoint, { input, order }: ProgramOptions): string {
  if (input === 'numbers')
    return entriesOf(point, order)
      .map(([, value]) => value)
      .join(' ');
  if (Array.isArray(point)) return JSON.stringify(point);
  return `{${parametersOf(point, order).map((entry) => entry.map((part) => JSON.stringify(part)).join(':'))}}`;
}

/** The program itself, if it is given by its path, and the scripts among its arguments. */
const codeIn = (command: readonly string[], cwd: string): string[] =>
  command
    .filter((word, index) => SOURCE.test(word) || (index === 0 && word.includes('/')))
    .map((word) => resolve(cwd, word))
    .filter((path) => existsSync(path));

function unreadable(output: string, stderr: string, isNamed: boolean): OutputError {
  const rule = isNamed
    ? 'the program must print @reply, its request as it came, = and a value'
    : "the last line of the program's output must be its value alone";
  return new OutputError(
    withErrors(`${rule}, but the output ended ${show(output.trimEnd().slice(-QUOTED_OUTPUT))}`, stderr),
  );
}

/**
 * Runs `command`, never through a shell. The point goes to its standard input as a line of JSON, and into any
 * `{name}` in its arguments. It prints `@reply`, that line, `=` and the value; or the value alone, as its last line.
 */
export function programEvaluator<Value extends ModelValue = number>(
  command: readonly string[],
  options: ProgramOptions = {},
): ClosableEvaluator<Value> {
  checkProgram(command, options);
  const { persistent, input, slurm, timeout, trace } = options;
  const cwd = resolve(options.cwd ?? '.');
  const env = { ...(persistent && UNBUFFERED), ...process.env, ...options.env };
  // Under Slurm the clock runs on the node, so that time in the queue does not count.
  const clock = timeout ? ['timeout', '--kill-after=10', String(timeout)] : [];
  const launcher = slurm ? [...SRUN, ...(slurm === true ? [] : slurm), ...clock] : [];
  const executable = launcher[0] ?? command[0];
  const viaSrun = basename(executable) === 'srun';
  const habits: Habits = { length: options.outputs, slowest: 0 };
  const idle: Conversation[] = [];
  /** The persistent processes whose values are yet to be counted. */
  const uncounted = new Set<Conversation>();
  /** Those that ended before their values could be counted, each with the point that it failed at, if any. */
  const cutShort = new Map<Conversation, ModelPoint[]>();
  /** The first value that the program gave, which was counted. */
  let first: Valued | undefined;
  let checking: Promise<void> | undefined;
  const closing = new AbortController();
  let hasStarted = false;
  /** A process that is asked nothing, and so costs no call. It shows what the program does when its input closes. */
  let trial: { talk: Conversation; code: Promise<number | null | undefined> } | undefined;

  /** Once it has worked, a failure to start is taken to be passing: a busy machine, a file system that is away. */
  const cannotStart = (cause: Error): Error =>
    notStarted(executable, cause, hasStarted ? LostEvaluationError : SetupError);

  function start(point: ModelPoint, tracing?: typeof trace): Conversation {
    const values = new Map(entriesOf(point));
    const fill = (whole: string, name: string): string => {
      if (persistent && values.has(name)) {
        throw new SetupError(`a persistent program reads its points from standard input; remove ${whole}`);
      }
      return String(values.get(name) ?? whole);
    };
    const words = [...launcher, command[0], ...command.slice(1).map((word) => word.replace(PLACEHOLDER, fill))];
    tracing?.('command', JSON.stringify(words));
    try {
      return new Conversation(
        new Child(words, { cwd, env, notable: viaSrun ? FROM_SLURM : undefined }),
        habits,
        tracing,
      );
    } catch (error) {
      throw cannotStart(error as Error);
    }
  }

  /** The exit code of that process: null if it had to be stopped, and undefined if it printed a value. */
  async function codeOnClosing(patience: number): Promise<number | null | undefined> {
    if (trial) return trial.code;
    const talk = start([]);
    void talk.child.retire(patience);
    trial = { talk, code: talk.ended().then(({ code }) => (talk.hasPrintedValue ? undefined : code)) };
    return trial.code;
  }

  const neverEnds = (patience: number): Promise<boolean> =>
    codeOnClosing(patience).then(
      (code) => code === null,
      () => false,
    );

  /** After one value too many, there is no telling which points got another's. */
  function strayNumber(sign: string): SetupError {
    const valued = [...uncounted, ...cutShort.keys()].flatMap(({ unconfirmed }) => unconfirmed);
    const doubtful = [...valued.map(({ point }) => point), ...[...cutShort.values()].flat()];
    const loss = valued.length > 0 ? `, so its last ${valued.length} may belong to other points and are withdrawn` : '';
    const fix = 'Print other numbers to standard error, or answer with: @reply REQUEST = VALUE';
    return Object.defineProperty(new SetupError(`${sign}${loss}. ${fix}`), 'doubtful', { value: doubtful });
  }

  function checkCounts(): void {
    for (const { surplus } of uncounted) if (surplus) throw strayNumber(surplus);
  }

  /** For a process that has ended. `failed` holds the point that it was given and did not answer. */
  function dismiss(talk: Conversation, isCounted: boolean, failed: ModelPoint[] = []): void {
    uncounted.delete(talk);
    if (!isCounted && talk.unconfirmed.length > 0) cutShort.set(talk, failed);
  }

  async function isCounted(talk: Conversation): Promise<boolean> {
    return talk.unconfirmed.length > 0 && talk.isCounted((await talk.ended()).code, await trial?.code);
  }

  async function checkCutShort(given = closing.signal): Promise<void> {
    const signal = AbortSignal.any([given, closing.signal]);
    for (const talk of cutShort.keys()) {
      const shift = await findShift(talk.unconfirmed, first as Valued, counted, signal);
      if (signal.aborted) return;
      if (shift) throw strayNumber(`the program seems to have printed a stray number before it ended (${shift})`);
      cutShort.delete(talk);
    }
  }

  async function exchange(
    talk: Conversation,
    point: ModelPoint,
    signal: AbortSignal,
    manner: { patient: boolean; isLast: boolean },
  ): Promise<Reply> {
    const { child } = talk;
    const request = requestOf(point, options);
    const stop = (): void => void child.stop();
    signal.addEventListener('abort', stop);
    child.hold(true);
    child.forgetErrors();
    if (persistent) uncounted.add(talk);
    const reply = await (persistent ? talk.ask(request, point, { ...manner, neverEnds }) : talk.askOnce(request));
    signal.removeEventListener('abort', stop);
    trace?.('stderr', child.stderr);
    if (signal.aborted) {
      // What a program prints on being told to stop is not its answer.
      dismiss(talk, false, [point]);
      const { stderr, output } = await talk.ended();
      const printed = output.trim() ? `; its output ended ${show(output.trimEnd().slice(-QUOTED_OUTPUT))}` : '';
      if (signal.reason instanceof TimeoutError)
        signal.reason.message = withErrors(signal.reason.message + printed, stderr);
      throw signal.reason;
    }
    if (viaSrun && ('value' in reply || reply.code === 0) && wasTakenAway(child.stderr)) {
      dismiss(talk, false);
      return { ...(await child.stop()), code: null, output: '' };
    }
    if (child.running) {
      child.hold(false);
      idle.push(talk);
    }
    // Numbers before a crash may be the chatter of a program that names its replies.
    if ('value' in reply || reply.code === 0 || talk.unconfirmed.length > 0) checkCounts();
    if (!child.running) dismiss(talk, await isCounted(talk), 'value' in reply ? [] : [point]);
    return reply;
  }

  /** If `isLast`, it gets a process of its own, whose values are counted at once. */
  async function call(point: ModelPoint, signal: AbortSignal, isLast = false): Promise<ModelValue> {
    for (let kills = 0, patient = false; ; ) {
      signal.throwIfAborted();
      const used = isLast ? undefined : idle.pop();
      if (used && !(used.isOpen && used.child.running)) {
        await retire(used);
        continue;
      }
      if (used?.surplus) {
        idle.push(used);
        checkCounts();
      }
      const talk = used ?? start(point, trace);
      const begun = performance.now();
      const reply = await exchange(talk, point, signal, { patient, isLast });
      if ('error' in reply && reply.error) throw cannotStart(reply.error);
      hasStarted = true;
      if ('value' in reply) return reply.value;
      // Some programs end with an error at the end of their input, as Python's input() does.
      if (reply.candidate !== undefined && reply.code !== null && !talk.isOpen) {
        const code = await codeOnClosing(talk.patience + performance.now() - begun);
        if (code === reply.code) return talk.accept(reply.candidate);
      }
      // A persistent program may retire between calls, or drop its work when its input closes.
      if (reply.code === 0 && (talk.wasHurried ? !reply.output.trim() : used && !talk.child.running)) {
        patient ||= talk.wasHurried;
        continue;
      }
      const verdict = viaSrun ? judgeSrun(reply, timeout !== undefined) : judgeProgram(reply);
      if (verdict.kind === 'killed' && ++kills < MOST_KILLS) continue;
      await sleep(SHUTDOWN_LAG);
      if (reply.code === 0) throw unreadable(reply.output, reply.stderr, habits.replies === 'named');
      throw errorOf(verdict, 'the program', reply.stderr);
    }
  }

  /** One that is a value ahead is still working on its last point, and must have the time to show it. */
  async function retire(talk: Conversation): Promise<void> {
    talk.child.hold(true);
    talk.close();
    void talk.child.retire(talk.unconfirmed.length > 0 ? talk.patience : undefined);
    await talk.ended();
    if (!talk.surplus) dismiss(talk, await isCounted(talk));
  }

  async function release(): Promise<void> {
    await Promise.all([...idle.splice(0).map(retire), trial?.talk.child.stop()]);
  }

  async function confirm(signal?: AbortSignal): Promise<void> {
    if (habits.replies !== 'bare') return;
    await release();
    checkCounts();
    await checkCutShort(signal);
  }

  const identity = {
    facts: { program: command, env: options.env ?? {}, input: input ?? 'json' },
    files: codeIn(command, cwd),
    cwd,
  };
  const parts = { identity, timeout: slurm ? undefined : timeout };
  const counted = closable<ModelValue>({ ...parts, call: (point, signal) => call(point, signal, true) });
  const ordinary = closable<Value>({ ...parts, call, release });

  // The check comes before a call, and not within it, since each has its own timeout. One slot makes it for all.
  async function evaluate(point: ModelPoint, context: { signal?: AbortSignal } = {}): Promise<Value> {
    if (cutShort.size > 0 && !checking) {
      checking = checkCutShort(context.signal);
      await checking.finally(() => (checking = undefined));
    }
    const value = await ordinary(point, context);
    first ??= { point, value, seconds: 0 };
    return value;
  }

  async function close(): Promise<void> {
    closing.abort();
    await Promise.all([counted.close(), checking?.catch(() => {})]);
    await ordinary.close();
  }

  return Object.assign(evaluate, { identity, confirm, close });
}
