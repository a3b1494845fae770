// `infer` and `integrate` with a run directory.

import { RUN_OPTIONS } from '../active/driver.js';
import type { Evaluator } from '../active/learner.js';
import type { NamesOf, Parameters } from '../distributions/parameters.js';
import type { InferOptions, ScalarOptions, SimulatorOptions } from '../inference/infer.js';
import type { Posterior } from '../inference/result/posterior.js';
import type { Stating } from '../inference/settings.js';
import { checkFunction, checkKeys, show } from '../numerics/checks.js';
import type { IntegrateOptions, IntegrateSimulatorOptions } from '../quadrature/integrate.js';
import type { Integral } from '../quadrature/result.js';
import type { Result } from '../report/results.js';
import { RunDirectory } from './directory.js';
import type { ClosableEvaluator, ModelPoint } from './evaluator.js';
import type { ModelValue } from './output.js';
import { type Settings, type Task, taskOf } from './tasks.js';

export interface DirectoryOptions {
  /** Where the journal is kept. Giving the same directory again resumes the run. */
  directory: string;
  /** Files that the values depend on. The run will not resume if one has changed. */
  files?: readonly string[];
  /** Resumes on your word that the old values still hold, without the call that checks it. */
  sameModel?: boolean;
  /** Forgets the failed calls so far, whose cause was not in their points and has been mended. */
  forgetFailures?: boolean;
  /** Hears of resuming, waiting for a lock and the like. */
  onNotice?: (text: string) => void;
}

export const pick = (options: Settings, names: readonly string[]): Settings =>
  Object.fromEntries(Object.entries(options).filter(([name, value]) => names.includes(name) && value !== undefined));

async function runInDirectory(name: Task['name'], options: Settings & DirectoryOptions): Promise<Result> {
  const task = taskOf({ task: name, simulator: options?.simulate !== undefined });
  const own = ['directory', 'files', 'sameModel', 'forgetFailures', 'onNotice'];
  checkKeys('options', options, ['simulate', task.functionKey, ...task.settings, ...RUN_OPTIONS, ...own]);
  const { directory, files, sameModel, forgetFailures, onNotice } = options;
  if (typeof directory !== 'string') throw new TypeError(`directory must be a path, not ${show(directory)}`);
  const evaluate = options[task.functionKey] as Evaluator<ModelPoint, ModelValue> & Partial<ClosableEvaluator>;
  checkFunction(task.functionKey, evaluate);
  const identity = evaluate.identity ?? { source: String(evaluate) };
  const run = await RunDirectory.open(directory, task, pick(options, task.settings), {
    model: { evaluate, identity },
    onlyToRun: true,
    signal: options.signal as AbortSignal | undefined,
    files,
    sameModel,
    forgetFailures,
    onNotice,
  });
  try {
    return await run.run(evaluate, pick(options, RUN_OPTIONS));
  } finally {
    await run.close();
  }
}

/** `infer`, with every evaluation stored in `directory` before it is used. */
export function resumableInfer<Given extends Parameters | string = string>(
  options: Stating<Given, SimulatorOptions<NoInfer<NamesOf<Given>>>> & DirectoryOptions,
): Promise<Posterior<NamesOf<Given>>>;
export function resumableInfer<Given extends Parameters | string = string>(
  options: Stating<Given, ScalarOptions<NoInfer<NamesOf<Given>>>> & DirectoryOptions,
): Promise<Posterior<NamesOf<Given>>>;
export function resumableInfer<Given extends Parameters | string = string>(
  options: Stating<Given, InferOptions<NoInfer<NamesOf<Given>>>> & DirectoryOptions,
): Promise<Posterior<NamesOf<Given>>>;
export function resumableInfer(options: object): Promise<Result> {
  return runInDirectory('infer', options as never);
}

/** `integrate`, with every evaluation stored in `directory` before it is used. */
export function resumableIntegrate(options: IntegrateOptions & DirectoryOptions): Promise<Integral>;
export function resumableIntegrate(options: IntegrateSimulatorOptions & DirectoryOptions): Promise<Integral>;
export function resumableIntegrate(options: object): Promise<Result> {
  return runInDirectory('integrate', options as never);
}
