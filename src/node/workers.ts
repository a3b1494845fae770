// A model that is a JavaScript module, in worker threads.
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import workerpool from 'workerpool';
import { LostEvaluationError } from '../active/learner.js';
import { checkKeys } from '../numerics/checks.js';
import { CrashError, type Failure, fromFailure, SetupError, toFailure } from './errors.js';
import { type ClosableEvaluator, closable, type EvaluatorOptions, type ModelPoint } from './evaluator.js';
import type { ModelValue } from './output.js';

/** The pool grows to the number of calls under way, so this is only a bound on `concurrency`. */
const MOST_THREADS = 1024;

type Answer = { value: ModelValue } | { failure: Failure } | { unusable: string };

/** What each thread runs. Errors travel as plain data, because cloning one loses its name. */
const TASK = `async (url, point) => {
  console.log = console.info = console.debug = console.error;
  let model, evaluate;
  try {
    const module = await import(url);
    model = module.default ?? module;
    evaluate = typeof model === 'function' ? model : (model.logLikelihood ?? model.f);
    if (typeof evaluate !== 'function') throw new Error('it exports no function, logLikelihood or f');
  } catch (error) {
    return { unusable: String(error) };
  }
  try {
    return { value: await evaluate.call(model, point, { signal: new AbortController().signal }) };
  } catch (error) {
    return { failure: { name: String(error?.name ?? 'Error'), message: String(error?.message ?? error) } };
  }
}`;

/**
 * Calls a module's function in worker threads, one for each call under way. The function is the default export, or
 * the `logLikelihood` or `f` of the default export or of the module. What it logs goes to standard error.
 */
export function workerEvaluator<Value extends ModelValue = number>(
  module: string | URL,
  options: EvaluatorOptions = {},
): ClosableEvaluator<Value> {
  checkKeys('worker options', options, ['timeout']);
  const path = String(module).startsWith('file:') ? fileURLToPath(module) : resolve(String(module));
  const url = pathToFileURL(path).href;
  const pool = workerpool.pool({ workerType: 'thread', maxWorkers: MOST_THREADS });
  // Sent as text, so that no bundler rewrites its import.
  const task = Object.assign(() => {}, { toString: () => TASK });

  async function call(point: ModelPoint, signal: AbortSignal): Promise<ModelValue> {
    const running = pool.exec<(url: string, point: ModelPoint) => unknown>(task, [url, point]);
    signal.addEventListener('abort', () => void running.cancel());
    const answer = (await Promise.resolve(running).catch((cause) => {
      const [how, detail = ''] = toFailure(cause).message.split('\n');
      // A thread that died between calls is no fault of this point.
      if (how === 'Worker is terminated') throw new LostEvaluationError("the model's thread had ended", { cause });
      throw new CrashError(`the model's thread ended: ${how} ${detail.trim()}`.trim(), { cause });
    })) as Answer;
    if ('value' in answer) return answer.value;
    if ('unusable' in answer) throw new SetupError(`cannot use ${path}: ${answer.unusable}`);
    throw fromFailure(answer.failure);
  }

  return closable({
    identity: { files: [path] },
    timeout: options.timeout,
    call,
    release: async () => pool.terminate(true),
  });
}
