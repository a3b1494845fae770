// All that a run directory needs to know of `infer` and `integrate`.
import { elementName, flatten, type Layout, type Point, valueIn } from '../distributions/layout.js';
import { checkMeasure, dimensionOf, measureToJSON } from '../distributions/measures.js';
import { parameterFromJSON, parameterToJSON, readParameters } from '../distributions/parameters.js';
import { InferenceLearner } from '../inference/learner.js';
import { INFERENCE_SETTINGS } from '../inference/settings.js';
import { isList, isRecord } from '../numerics/checks.js';
import { QuadratureLearner } from '../quadrature/learner.js';
import { QUADRATURE_SETTINGS } from '../quadrature/settings.js';
import type { Result } from '../report/results.js';
import { coordinateName, type ModelPoint } from './evaluator.js';
import type { Header } from './journal.js';
import type { ModelValue } from './output.js';
import type { AnyLearner } from './replay.js';

export type Settings = Record<string, unknown>;

export interface Task {
  name: Header['task'];
  /** Whether the expensive function gives an output, to which a cheap function is applied. */
  simulator: boolean;
  /** The options that hold the expensive function, and where it is defined. */
  functionKey: string;
  spaceKey: string;
  /** The options that the learner takes. */
  settings: readonly string[];
  create(settings: Settings): AnyLearner<Result>;
  /** The names of the numbers that the expensive function gets, and the priors or measure. */
  describeSpace(settings: Settings): Pick<Header, 'names' | 'space'>;
  restoreSpace(json: unknown): unknown;
  /** The point that the expensive function gets, from its numbers in the order of `names`. */
  pointOf(names: readonly string[], numbers: readonly number[], settings: Settings): ModelPoint;
  /** Those of its numbers that are fixed. */
  fixedIn(settings: Settings): Readonly<Record<string, number>>;
  /** Whether a value is of the right kind to be kept. */
  accepts(value: unknown): boolean;
}

export const mapValues = <To>(record: unknown, map: (name: string, value: unknown) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record as object).map(([name, value]) => [name, map(name, value)]));

export const named = (names: readonly string[], numbers: readonly number[]): Record<string, number> =>
  Object.fromEntries(names.map((name, index) => [name, numbers[index]]));

export const numbersOf = (names: readonly string[], point: ModelPoint): number[] =>
  Array.isArray(point) ? point : names.map((name) => valueIn(point as Point, name));

/** The numbers in a value, without its extras. */
export function coreOf(value: unknown): unknown[] {
  const core = isRecord(value) ? (value.output ?? value.logLikelihood) : value;
  return isList(core) ? Array.from(core) : [core];
}

/** Whether JSON can hold it. */
export const isData = (value: unknown): boolean => {
  if (isList(value)) return Array.from(value).every(isData);
  if (!isRecord(value)) return typeof value !== 'function';
  return Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every(isData);
};

const isNumber = (value: unknown): boolean => typeof value === 'number';

/** The same learner, hearing each value as `read` gives it. */
function reading(learner: AnyLearner<Result>, read: (value: ModelValue) => ModelValue): AnyLearner<Result> {
  const tell = learner.tell.bind(learner);
  return Object.assign(learner, { tell: (point: ModelPoint, value: ModelValue) => tell(point, read(value)) });
}

function refuseOutput(value: ModelValue): ModelValue {
  if (!isList(value)) return value;
  throw new TypeError(
    `the model gave ${value.length} numbers for one log likelihood; if they are a simulator's output, state their ` +
      'likelihood. In a model file, for residuals divided by their sd, that is: logLikelihood: gaussian',
  );
}

/** Programs, servers and tables give a list of one number as that number. */
function toOutput(value: ModelValue, { logLikelihood }: Settings): ModelValue {
  if (typeof value !== 'number') return value;
  // Residuals may be any number, so nothing else would show that this is a log likelihood, or the last of many lines.
  const takesAny = isRecord(logLikelihood) && !logLikelihood.observed && !logLikelihood.outputs;
  if (!takesAny || !Number.isFinite(value)) return [value];
  throw new TypeError(
    `the model gave the one number ${value}, not a list of residuals; give them all on one line, or a lone one as {"output": [${value}]}`,
  );
}

const inputsOf = ({ parameters, nuisance = [] }: Settings): Layout =>
  readParameters(parameters).layout.without(nuisance as string[]);

const INFER: Task = {
  name: 'infer',
  simulator: false,
  functionKey: 'logLikelihood',
  spaceKey: 'parameters',
  settings: INFERENCE_SETTINGS.filter((name) => name !== 'logLikelihood'),
  create: (settings) => reading(new InferenceLearner(settings as never) as never, refuseOutput),
  describeSpace: (settings) => ({
    names: Object.keys(flatten(Object.fromEntries(inputsOf(settings).templates))),
    space: mapValues(settings.parameters, parameterToJSON),
  }),
  restoreSpace: (json) => mapValues(json, parameterFromJSON),
  pointOf(names, numbers, settings) {
    const flat = named(names, numbers);
    return mapValues(Object.fromEntries(inputsOf(settings).templates), (key, template) =>
      Array.isArray(template) ? template.map((_, index) => flat[elementName(key, index)]) : flat[key],
    );
  },
  fixedIn: (settings) => inputsOf(settings).fixed,
  accepts: (value) => {
    const core = isRecord(value) ? value.logLikelihood : value;
    return isNumber(core) && core !== Infinity;
  },
};

const INTEGRATE: Task = {
  name: 'integrate',
  simulator: false,
  functionKey: 'f',
  spaceKey: 'over',
  settings: QUADRATURE_SETTINGS,
  create: (settings) => new QuadratureLearner(settings as never) as never,
  describeSpace({ over }) {
    const measure = checkMeasure('over', over);
    const names = Array.from({ length: dimensionOf(measure) ?? 0 }, (_, index) => coordinateName(index));
    return { names, space: measureToJSON(measure) };
  },
  restoreSpace: (json) => checkMeasure('over', json),
  pointOf: (_, numbers) => [...numbers],
  fixedIn: () => ({}),
  accepts: (value) => !isRecord(value) && coreOf(value).every(isNumber),
};

/** The same task with `simulate` as its expensive function, and its usual one as a setting of the learner. */
const withSimulator = (task: Task, Learner: new (settings: never) => unknown): Task => ({
  ...task,
  simulator: true,
  functionKey: 'simulate',
  settings: [...task.settings, task.functionKey],
  create(settings) {
    if (settings[task.functionKey] === undefined) {
      throw new TypeError(`simulate needs a cheap ${task.functionKey} of its output beside it`);
    }
    return reading(new Learner(settings as never) as never, (value) => toOutput(value, settings));
  },
  accepts: (value) => (!isRecord(value) || isList(value.output)) && coreOf(value).every(isNumber),
});

export const TASKS: Record<Header['task'], Task> = { infer: INFER, integrate: INTEGRATE };
const SIMULATOR_TASKS: typeof TASKS = {
  infer: withSimulator(INFER, InferenceLearner),
  integrate: withSimulator(INTEGRATE, QuadratureLearner),
};

export const taskOf = ({ task, simulator }: { task: Header['task']; simulator?: boolean }): Task =>
  (simulator ? SIMULATOR_TASKS : TASKS)[task];
