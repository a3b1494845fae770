// Turns a model file and the command line into settings and an evaluator.
import { basename, extname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { RUN_OPTIONS, type RunOptions } from '../active/driver.js';
import { compileLikelihood, type Likelihood } from '../distributions/likelihoods.js';
import { type OpenOptions, RunDirectory } from '../node/directory.js';
import { blaming, SetupError } from '../node/errors.js';
import type { ClosableEvaluator, ExternalOptions, ModelIdentity, ModelPoint, Trace } from '../node/evaluator.js';
import { readText } from '../node/files.js';
import { SOURCE } from '../node/fingerprint.js';
import type { ModelValue } from '../node/output.js';
import { PLACEHOLDER, PROGRAM_OPTIONS, programEvaluator } from '../node/program.js';
import { pick } from '../node/resumable.js';
import { named, type Settings, type Task, taskOf } from '../node/tasks.js';
import { UMBRIDGE_OPTIONS, umbridgeEvaluator } from '../node/umbridge.js';
import { workerEvaluator } from '../node/workers.js';
import { checkFunction, checkInteger, checkKeys, isRecord, show } from '../numerics/checks.js';
import type { Flags } from './arguments.js';
import type { Written } from './settings-file.js';
import { say } from './terminal.js';

type Evaluate = ClosableEvaluator<ModelValue>;

export interface Model {
  file: string;
  task: Task;
  settings: Settings;
  /** Of the numbers that the expensive function gets, in the order of the file. */
  names: string[];
  /** How many numbers a simulator gives, if its likelihood says. */
  outputs?: number;
  runOptions: RunOptions<ModelPoint, ModelValue>;
  /** Absent if the file names no way to call the model, which leaves `ask` and `tell`. It starts nothing until called. */
  evaluate?: Evaluate;
  open(directory?: string, options?: Pick<OpenOptions, 'onlyIfEdited' | 'onlyToRun'>): Promise<RunDirectory>;
}

const MODULE = /\.[cm]?[jt]s$/i;

export const defaultDirectory = (file: string): string => `${basename(file, extname(file))}.run`;

async function importOptions(file: string): Promise<Settings> {
  readText(file);
  const module = await import(pathToFileURL(resolve(file)).href).catch((cause) => {
    // An import's error does not say where the slip is.
    const hint = cause instanceof SyntaxError ? `; \`node --check ${file}\` may show the line` : '';
    throw new SetupError(`${file}: ${cause}${hint}`, { cause });
  });
  if (isRecord(module.default)) return module.default;
  throw new SetupError(`${file} must export its options, as in: export default { parameters, logLikelihood }`);
}

/** The parsers of YAML and of expressions are a third of the command's start-up, so they are loaded only if needed. */
async function readerOf(file: string, isModule: boolean): Promise<() => Written> {
  if (isModule) {
    const options = await importOptions(file);
    return () => ({ options });
  }
  const text = readText(file);
  const { parseSettings } = await import('./settings-file.js');
  return () => parseSettings(text, file);
}

function moduleEvaluator(file: string, options: Settings, task: Task, flags: Flags): Evaluate | undefined {
  const own = options[task.functionKey] as Evaluate | undefined;
  if (own === undefined) return undefined;
  checkFunction(task.functionKey, own);
  if (!own.identity && !flags['main-thread']) return workerEvaluator(file, pick(options, ['timeout']));
  if (options.timeout !== undefined) throw new TypeError('timeout needs worker threads; or give it to the evaluator');
  const identity: ModelIdentity = { ...own.identity, files: [resolve(file), ...(own.identity?.files ?? [])] };
  const call = async (...args: Parameters<Evaluate>) => own.apply(options, args);
  return Object.assign(call, { identity, confirm: own.confirm, close: async () => own.close?.() });
}

/** A word that is wholly a placeholder, but for no parameter, is a typing slip. */
function checkPlaceholders(program: string[], names: string[]): void {
  for (const word of program) {
    for (const [whole, name] of word.matchAll(PLACEHOLDER)) {
      if (word.endsWith(whole) && /^(?:-[^=]*=)?\{\w+(?:\[\d+\])?\}$/.test(word))
        checkKeys('program', { [name]: 0 }, names);
    }
  }
}

function externalEvaluator(
  options: Settings,
  names: string[],
  task: Task,
  common: ExternalOptions,
): Evaluate | undefined {
  if (options.url !== undefined) {
    return umbridgeEvaluator(options.url as string, { ...pick(options, UMBRIDGE_OPTIONS), ...common });
  }
  if (options.program === undefined) return undefined;
  checkPlaceholders(options.program as string[], names);
  const outputs = task.name === 'infer' && !task.simulator ? 1 : undefined;
  return programEvaluator(options.program as string[], { ...pick(options, PROGRAM_OPTIONS), ...common, outputs });
}

/** The model sees named coordinates where the file names them, though the learner has lists. */
function withNames(evaluate: Evaluate, names: string[]): Evaluate {
  const call = (point: ModelPoint, context?: object) => evaluate(named(names, point as number[]), context);
  return Object.assign(call, { identity: evaluate.identity, close: evaluate.close, confirm: evaluate.confirm });
}

/** A module says `simulate`, unless its outputs come by `tell`. In any other file, a cheap function implies one. */
export function taskIn(written: Settings, isModule: boolean): Task {
  const task = 'over' in written || 'f' in written ? 'integrate' : 'infer';
  const cheap = written.logLikelihood ?? written.f;
  if (!isModule && written.nuisance !== undefined && cheap === undefined) {
    throw new TypeError(
      "nuisance needs a logLikelihood of the simulator's output, such as { type: gaussian, observed, sd }",
    );
  }
  const isSplit = typeof cheap === 'object' || (cheap !== undefined && (!isModule || written.nuisance !== undefined));
  return taskOf({ task, simulator: isSplit || written.simulate !== undefined });
}

/** Everything that can be wrong with the file is refused here, before a call is made or a directory is touched. */
export async function loadModel(file: string, flags: Flags, trace?: Trace): Promise<Model> {
  const isModule = MODULE.test(file);
  if (!isModule && SOURCE.test(file)) {
    throw new SetupError(
      `${file} is a program; name it and its parameters in a YAML file like that of \`frugal-bayes init\``,
    );
  }
  const read = await readerOf(file, isModule);
  return blaming(file, () => {
    const { options: written, names: givenNames, order } = read();
    const task = taskIn(written, isModule);
    const external = 'url' in written ? ['url', ...UMBRIDGE_OPTIONS] : ['program', ...PROGRAM_OPTIONS];
    const keys = isModule
      ? ['simulate', task.functionKey, 'timeout', ...RUN_OPTIONS]
      : [...external, 'url', 'concurrency', task.name === 'infer' ? 'logLikelihood' : 'f'];
    if ('url' in written && 'program' in written) throw new TypeError('give either program or url, not both');
    checkKeys('settings', written, [...task.settings, ...keys, 'files']);
    if (flags.slurm && written.program === undefined) throw new TypeError('--slurm needs a file that names a program');

    const { seed, tolerance, concurrency, timeout, 'max-evaluations': maxEvaluations } = flags;
    const overrides = { seed, tolerance, concurrency, timeout, maxEvaluations, slurm: written.slurm || flags.slurm };
    const options = { ...written, ...pick(overrides, Object.keys(overrides)) };
    const settings = pick(options, task.settings);
    task.create(settings);
    checkInteger('concurrency', options.concurrency ?? 1, 1);
    const files = options.files as string[] | undefined;
    if (files !== undefined && !(Array.isArray(files) && files.every((name) => typeof name === 'string'))) {
      throw new TypeError(`files must be a list of file names, not ${show(files)}`);
    }

    const names = givenNames ?? task.describeSpace(settings).names;
    const bare = isModule
      ? moduleEvaluator(file, options, task, flags)
      : externalEvaluator(options, names, task, { order, trace });
    const evaluate = bare && givenNames ? withNames(bare, givenNames) : bare;
    const open = (directory = defaultDirectory(file), more = {}) =>
      RunDirectory.open(directory, task, settings, {
        ...more,
        model: evaluate && { evaluate, identity: evaluate.identity },
        names,
        files: files?.map((name) => resolve(file, '..', name)),
        file: resolve(file),
        sameModel: flags['same-model'],
        forgetFailures: flags['forget-failures'],
        onNotice: say,
      });
    const likelihood = settings.logLikelihood;
    const outputs = typeof likelihood === 'object' ? compileLikelihood(likelihood as Likelihood).length : undefined;
    return {
      file,
      task,
      settings,
      outputs,
      names:
        order?.flatMap((key) =>
          names.filter((name) => name === key || (!order.includes(name) && name.startsWith(`${key}[`))),
        ) ?? names,
      runOptions: pick(options, RUN_OPTIONS),
      evaluate,
      open,
    };
  });
}

export function evaluatorOf({ file, task, evaluate }: Model): Evaluate {
  if (evaluate) return evaluate;
  const missing = MODULE.test(file) ? task.functionKey : 'program or url';
  throw new SetupError(`${file} has no ${missing}; add one, or evaluate elsewhere with \`ask\` and \`tell\``);
}
