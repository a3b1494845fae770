// A model that is a program in any language, here or through Slurm.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LostEvaluationError } from '../active/learner.js';
import { checkChoice, checkKeys, checkPositive, show } from '../numerics/checks.js';
import { Child, type Ending } from './child.js';
import { CrashError, codeOf, OutputError, SetupError, TimeoutError } from './errors.js';
import {
  type ClosableEvaluator,
  closable,
  type EvaluatorOptions,
  entriesOf,
  type ModelPoint,
  type Trace,
} from './evaluator.js';
import { LINE_END, type ModelValue, parseOutput, parseValue } from './output.js';
import { judgeProgram, judgeSrun, wasTakenAway } from './verdict.js';

export interface ProgramOptions extends EvaluatorOptions {
  /** Keeps each process running between calls: a line in, a line out. */
  persistent?: boolean;
  /** How the point is written on standard input: as JSON (the default), or as numbers between spaces. */
  input?: 'json' | 'numbers';
  /** Runs each process through `srun`: `true`, or a list of further options for it. */
  slurm?: boolean | readonly string[];
  cwd?: string;
  /** Variables to add to the environment. */
  env?: Readonly<Record<string, string>>;
  trace?: Trace;
}

export const PROGRAM_OPTIONS = ['persistent', 'input', 'slurm', 'cwd', 'env', 'timeout'] as const;
export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** Characters kept of the end of standard output, and how many of them a message quotes. */
const KEPT_OUTPUT = 1 << 20;
const QUOTED_OUTPUT = 200;
/** SIGKILLs at one point after which it is the model's doing. */
const MOST_KILLS = 3;
/** Milliseconds to hold back a crash. A scheduler signals every process of a job, and ours may be a little later. */
const SHUTDOWN_LAG = 100;
/** An answer left in an output buffer would never arrive. */
const UNBUFFERED = { PYTHONUNBUFFERED: '1', GFORTRAN_UNBUFFERED_PRECONNECTED: 'y' };
/** One task with only the resources that it asks for, so that calls share an allocation. */
const SRUN = ['srun', '--nodes=1', '--ntasks=1', '--exact'];
const ERRORS = { crash: CrashError, timeout: TimeoutError, lost: LostEvaluationError, setup: SetupError };

const isWords = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((word) => typeof word === 'string');

const withErrors = (message: string, stderr: string): string =>
  stderr.trim() ? `${message}; its standard error ended:\n${stderr.trim()}` : message;

function checkProgram(command: readonly string[], options: ProgramOptions): void {
  if (!isWords(command) || !command[0]) {
    throw new TypeError(`the program must be a list of words, such as ["python3", "model.py"], not ${show(command)}`);
  }
  checkKeys('program options', options, [...PROGRAM_OPTIONS, 'trace']);
  const { persistent = false, input = 'json', slurm = false, cwd = '.', timeout } = options;
  checkChoice('persistent', persistent, [true, false]);
  checkChoice('input', input, ['json', 'numbers']);
  if (timeout !== undefined) checkPositive('timeout', timeout);
  if (!existsSync(cwd)) throw new RangeError(`cwd: there is no directory ${show(cwd)}`);
  if (typeof slurm !== 'boolean' && !isWords(slurm)) {
    throw new TypeError(`slurm must be true or a list of options, such as ["--cpus-per-task=4"], not ${show(slurm)}`);
  }
  if (timeout && (slurm ? persistent : basename(command[0]) === 'srun')) {
    throw new RangeError("timeout would count the wait in Slurm's queue; use the slurm setting, without persistent");
  }
}

/** What came of giving a process a point: its value, or how it ended without one. */
type Reply = { value: ModelValue } | (Ending & { output: string });

async function askOnce(child: Child, line: string, trace?: Trace): Promise<Reply> {
  let output = '';
  child.onOutput = (text) => {
    output = (output + text).slice(-KEPT_OUTPUT);
    trace?.('stdout', text);
  };
  child.write(line);
  child.endInput();
  const ending = await child.ended;
  const value = ending.code === 0 ? parseOutput(output) : undefined;
  return value === undefined ? { ...ending, output } : { value };
}

/** Takes the first line that is a value. `onSurplus` hears of any more, which would pass for the next point's. */
function askAgain(child: Child, line: string, onSurplus: (line: string) => void, trace?: Trace): Promise<Reply> {
  return new Promise((answer) => {
    let unfinished = '';
    let output = '';
    let answered = false;
    child.onOutput = (text) => {
      trace?.('stdout', text);
      output = (output + text).slice(-QUOTED_OUTPUT);
      const lines = (unfinished + text).split(LINE_END);
      unfinished = (lines.pop() as string).slice(-KEPT_OUTPUT);
      for (const finished of lines) {
        const value = parseValue(finished);
        if (value === undefined) continue;
        if (answered) onSurplus(finished);
        answered = true;
        answer({ value });
      }
    };
    void child.ended.then((ending) => answer({ ...ending, output }));
    child.write(line);
  });
}

/**
 * Runs `command`, never through a shell. The point goes to its standard input as a line of JSON, and into any
 * `{name}` in its arguments. The value is the last line of its standard output.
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
  const idle: Child[] = [];
  let hasStarted = false;
  let surplus: string | undefined;

  function start(point: ModelPoint): Child {
    const values = new Map(entriesOf(point));
    const fill = (whole: string, name: string): string => {
      if (persistent && values.has(name)) {
        throw new SetupError(`a persistent program reads its points from standard input; remove ${whole}`);
      }
      return String(values.get(name) ?? whole);
    };
    const words = [...launcher, command[0], ...command.slice(1).map((word) => word.replace(PLACEHOLDER, fill))];
    trace?.('command', JSON.stringify(words));
    try {
      return new Child(words, { cwd, env });
    } catch (error) {
      throw notStarted(error as Error);
    }
  }

  /** Once it has worked, a failure to start is taken to be passing: a busy machine, a file system that is away. */
  function notStarted(cause: Error): Error {
    const reasons: Record<string, string> = { ENOENT: 'it was not found', EACCES: 'it is not executable' };
    const message = `cannot start ${show(executable)}: ${reasons[codeOf(cause) ?? ''] ?? cause.message}`;
    return new (hasStarted ? LostEvaluationError : SetupError)(message, { cause });
  }

  async function exchange(child: Child, point: ModelPoint, signal: AbortSignal): Promise<Reply> {
    const line = `${input === 'numbers' ? Object.values(point).join(' ') : JSON.stringify(point)}\n`;
    const stop = (): void => void child.stop();
    signal.addEventListener('abort', stop);
    child.hold(true);
    child.stderr = '';
    trace?.('stdin', line);
    const reply = await (persistent
      ? askAgain(child, line, (text) => (surplus = text), trace)
      : askOnce(child, line, trace));
    signal.removeEventListener('abort', stop);
    trace?.('stderr', child.stderr);
    if (signal.aborted) {
      // What a program prints on being told to stop is not its answer.
      const { stderr } = await child.ended;
      if (signal.reason instanceof TimeoutError) signal.reason.message = withErrors(signal.reason.message, stderr);
      throw signal.reason;
    }
    if (viaSrun && ('value' in reply || reply.code === 0) && wasTakenAway(child.stderr)) {
      return { ...(await child.stop()), code: null, output: '' };
    }
    if (child.running) {
      child.hold(false);
      idle.push(child);
    }
    if (surplus === undefined) return reply;
    throw new SetupError(`the program gave a second value (${surplus}) for one point; print other numbers to stderr`);
  }

  async function call(point: ModelPoint, signal: AbortSignal): Promise<ModelValue> {
    for (let kills = 0; ; ) {
      signal.throwIfAborted();
      const used = idle.pop();
      if (used && !used.running) continue;
      const reply = await exchange(used ?? start(point), point, signal);
      if ('error' in reply && reply.error) throw notStarted(reply.error);
      hasStarted = true;
      if ('value' in reply) return reply.value;
      // A persistent program may retire between calls.
      if (reply.code === 0 && used) continue;
      const { kind, reason } = viaSrun ? judgeSrun(reply, timeout !== undefined) : judgeProgram(reply);
      if (kind === 'killed' && ++kills < MOST_KILLS) continue;
      await sleep(SHUTDOWN_LAG);
      if (reply.code === 0) {
        const output = show(reply.output.trimEnd().slice(-QUOTED_OUTPUT / 2));
        const message = `the last line of the program's output must be its value alone, but the output ended ${output}`;
        throw new OutputError(withErrors(message, reply.stderr));
      }
      const doubt = kind === 'killed' ? ` ${kills} times at this point, probably for lack of memory` : '';
      throw new ERRORS[kind === 'killed' ? 'crash' : kind](withErrors(`the program ${reason}${doubt}`, reply.stderr));
    }
  }

  async function retire(child: Child): Promise<void> {
    if (!child.running) return;
    child.hold(true);
    await child.retire();
  }

  return closable({
    identity: { facts: { program: command, env: options.env ?? {}, input: input ?? 'json' }, mentions: command, cwd },
    timeout: slurm ? undefined : timeout,
    call,
    release: () => Promise.all(idle.splice(0).map(retire)),
  });
}
