// `run` and `integrate`.
import { constants } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { faultOf, isLost, isSetupError, kindOf } from '../active/failures.js';
import type { Evaluator } from '../active/learner.js';
import { breakdownOf } from '../node/continuation.js';
import type { RunDirectory } from '../node/directory.js';
import { SetupError, toFailure } from '../node/errors.js';
import type { ModelPoint } from '../node/evaluator.js';
import type { ModelValue } from '../node/output.js';
import { coreOf } from '../node/tasks.js';
import { show } from '../numerics/checks.js';
import { EXIT, type Flags } from './arguments.js';
import { applyMerge, planMerge } from './merge.js';
import { evaluatorOf, loadModel, type Model } from './model.js';
import { publish } from './outputs.js';
import { readTable, type TableFile } from './tables.js';
import { describeProgress, StatusLine, say } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Milliseconds within which a second signal is the first again, passed on by a launcher such as npx. */
const ECHO = 500;

/** Kinds of failure that are announced; the result counts them all. */
const MOST_ANNOUNCED = 20;

/** Aborts on the first signal, with the shell's exit code for it as the reason. A second one kills. */
function stopOnSignals(): AbortSignal {
  const controller = new AbortController();
  let first = Infinity;
  const stop = (name: (typeof SIGNALS)[number]): void => {
    if (performance.now() - first > ECHO) process.kill(process.pid, 'SIGKILL');
    if (controller.signal.aborted) return;
    first = performance.now();
    controller.abort(128 + constants.signals[name]);
  };
  // Node undoes what `nohup` sets, so it is known by its other work: it leaves no terminal to hang up.
  const hasTerminal = [0, 1, 2].some(isatty);
  for (const name of SIGNALS) process.on(name, name === 'SIGHUP' && !hasTerminal ? () => {} : stop);
  return controller.signal;
}

/**
 * Ctrl-C also ends what a model in this thread has started, and Node hears of it only after the call. Two turns of
 * the event loop are sure to have a poll for signals between them.
 */
const hearSignals = (): Promise<void> => nextTurn().then(() => nextTurn());

/** Says when a call is lost, and the first time that one fails in each way. */
function announcing(evaluate: Evaluator<ModelPoint, ModelValue>, stopped: AbortSignal): typeof evaluate {
  const kinds = new Set<string>();
  return async (point, context) => {
    try {
      const value = await evaluate(point, context);
      if (coreOf(value).every(Number.isFinite)) return value;
      await hearSignals();
      stopped.throwIfAborted();
      return value;
    } catch (error) {
      await hearSignals();
      if (stopped.aborted || context.signal.aborted || isSetupError(error)) throw error;
      const fault = faultOf(error);
      if (!kinds.has(kindOf(fault)) && kinds.size < MOST_ANNOUNCED) {
        const news = isLost(error)
          ? 'A call was lost, which says nothing of its point'
          : `First ${fault.cause}, at ${show(point)}`;
        say(`${news}: ${fault.message}`);
        kinds.add(kindOf(fault));
      }
      throw error;
    }
  };
}

async function addPrevious(run: RunDirectory, model: Model, table: TableFile, flags: Flags): Promise<void> {
  const rows = table.rows.filter(({ error }) => !(error && flags['forget-failures']));
  const merge = planMerge(run, model, { ...table, rows }, flags);
  const disagreement = await run.disagreement(merge.fresh);
  if (!disagreement) return applyMerge(run, merge);
  throw new SetupError(
    `cannot use ${table.path}: the model has changed (${disagreement}), so its old values may be wrong. Leave out ` +
      '--previous; or, if the difference does not matter, add --same-model',
  );
}

export async function runModel(task: 'infer' | 'integrate', file: string, flags: Flags): Promise<number> {
  const model = await loadModel(file, flags);
  if (model.task.name !== task) {
    const [what, command] = task === 'infer' ? ['an integral', 'integrate'] : ['a posterior', 'run'];
    throw new SetupError(`${file} describes ${what}; write: frugal-bayes ${command} ${file}`);
  }
  const evaluate = evaluatorOf(model);
  const table = flags.previous === undefined ? undefined : readTable(flags.previous, model, flags);
  try {
    const run = await model.open(flags.out, { onlyToRun: !table });
    try {
      if (table) await addPrevious(run, model, table, flags);
      return await runToEnd(run, model, flags);
    } finally {
      await run.close();
    }
  } finally {
    await evaluate.close();
  }
}

async function runToEnd(run: RunDirectory, model: Model, flags: Flags): Promise<number> {
  const [task, evaluate] = [model.task.name, evaluatorOf(model)];
  const line = new StatusLine();
  // The time that earlier processes took is not known.
  const start = run.evaluations.some(({ seconds }) => seconds !== undefined) ? undefined : performance.now();
  const signal = stopOnSignals();
  try {
    line.update(describeProgress(task, run.progress()));
    const result = await run
      .run(Object.assign(announcing(evaluate, signal), { confirm: evaluate.confirm }), {
        ...model.runOptions,
        signal: AbortSignal.any([signal, model.runOptions.signal ?? signal]),
        onProgress(progress) {
          line.update(describeProgress(task, progress));
          model.runOptions.onProgress?.(progress);
        },
      })
      .finally(() => line.finish());
    const slots = model.runOptions.concurrency ?? 1;
    publish(run.path, result, flags, start && (slots * (performance.now() - start)) / 1000);
    return signal.reason ?? (run.outcome === 'not converged' ? EXIT.notConverged : EXIT.done);
  } catch (error) {
    if (!signal.aborted) throw error;
    say(`No result yet: ${toFailure(error).message}`);
    return signal.reason;
  } finally {
    if (run.outcome !== 'converged' && breakdownOf(run.evaluations)) {
      say('The run ended in failed calls. Once their cause is mended, the same command forgets them and goes on.');
    }
    if (signal.aborted) say(`Stopped. Every finished evaluation is in ${run.path}; the same command resumes.`);
  }
}
