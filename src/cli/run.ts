// `run` and `integrate`.
import { constants } from 'node:os';
import { isLost } from '../active/driver.js';
import type { Evaluator } from '../active/learner.js';
import { breakdownOf } from '../node/continuation.js';
import { isSetupError, SetupError, toFailure } from '../node/errors.js';
import type { ModelPoint } from '../node/evaluator.js';
import type { ModelValue } from '../node/output.js';
import { show } from '../numerics/checks.js';
import { EXIT, type Flags } from './arguments.js';
import { evaluatorOf, loadModel } from './model.js';
import { publish } from './outputs.js';
import { addRows, readTable } from './tables.js';
import { describeProgress, StatusLine, say } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Milliseconds within which a second signal is the first again, passed on by a launcher such as npx. */
const ECHO = 500;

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
  for (const name of SIGNALS) process.on(name, stop);
  return controller.signal;
}

/** Says when a call is lost, and the first time that one fails in each way. */
function announcing(evaluate: Evaluator<ModelPoint, ModelValue>, stopped: AbortSignal): typeof evaluate {
  const causes = new Set<string>();
  return async (point, context) => {
    try {
      return await evaluate(point, context);
    } catch (error) {
      if (stopped.aborted || context.signal.aborted || isSetupError(error)) throw error;
      const { name, message } = toFailure(error);
      if (isLost(error)) say(`A call was lost, which says nothing of its point: ${message}`);
      else if (!causes.has(name)) say(`First ${name}, at ${show(point)}: ${message}`);
      causes.add(name);
      throw error;
    }
  };
}

export async function runModel(task: 'infer' | 'integrate', file: string, flags: Flags): Promise<number> {
  const model = await loadModel(file, flags);
  if (model.task.name !== task) {
    const [what, command] = task === 'infer' ? ['an integral', 'integrate'] : ['a posterior', 'run'];
    throw new SetupError(`${file} describes ${what}; write: frugal-bayes ${command} ${file}`);
  }
  const evaluate = evaluatorOf(model);
  const rows =
    flags.previous === undefined
      ? undefined
      : readTable(flags.previous, model, flags).filter(({ error }) => !(error && flags['forget-failures']));
  const run = await model.open(flags.out);
  const line = new StatusLine();
  const signal = stopOnSignals();
  try {
    if (rows) addRows(run, model, flags.previous as string, rows, flags);
    line.update(describeProgress(task, run.progress()));
    const result = await run
      .run(announcing(evaluate, signal), {
        ...model.runOptions,
        signal: AbortSignal.any([signal, model.runOptions.signal ?? signal]),
        onProgress(progress) {
          line.update(describeProgress(task, progress));
          model.runOptions.onProgress?.(progress);
        },
      })
      .finally(() => line.finish());
    publish(run.path, result, flags);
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
    await run.close();
    await evaluate.close();
  }
}
