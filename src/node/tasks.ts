// All that a run directory needs to know of `infer` and `integrate`.
import { checkMeasure, dimensionOf, measureToJSON } from '../distributions/measures.js';
import { priorFromJSON, priorToJSON, toPrior } from '../distributions/priors.js';
import { InferenceLearner } from '../inference/learner.js';
import { INFERENCE_SETTINGS } from '../inference/settings.js';
import { isList, isRecord } from '../numerics/checks.js';
import { QuadratureLearner } from '../quadrature/learner.js';
import { QUADRATURE_SETTINGS } from '../quadrature/settings.js';
import type { Result } from '../report/results.js';
import { coordinateName, type ModelPoint } from './evaluator.js';
import type { Header } from './journal.js';
import type { AnyLearner } from './replay.js';

export type Settings = Record<string, unknown>;

export interface Task {
  name: Header['task'];
  /** The options that hold the function, and where it is defined. */
  functionKey: string;
  spaceKey: string;
  settings: readonly string[];
  create(settings: Settings): AnyLearner<Result>;
  describeSpace(space: unknown): Pick<Header, 'names' | 'space'>;
  restoreSpace(json: unknown): unknown;
  pointOf(names: readonly string[], numbers: readonly number[]): ModelPoint;
  /** Whether a value is of the right kind to be kept. */
  accepts(value: unknown): boolean;
}

export const mapValues = <To>(record: unknown, map: (name: string, value: unknown) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record as object).map(([name, value]) => [name, map(name, value)]));

export const named = (names: readonly string[], numbers: readonly number[]): Record<string, number> =>
  Object.fromEntries(names.map((name, index) => [name, numbers[index]]));

export const numbersOf = (names: readonly string[], point: ModelPoint): number[] =>
  Array.isArray(point) ? point : names.map((name) => (point as Record<string, number>)[name]);

/** The numbers in a value, without its extras. */
export const coreOf = (value: unknown): unknown[] =>
  isList(value) ? Array.from(value) : [isRecord(value) ? value.logLikelihood : value];

export const TASKS: Record<Header['task'], Task> = {
  infer: {
    name: 'infer',
    functionKey: 'logLikelihood',
    spaceKey: 'parameters',
    settings: INFERENCE_SETTINGS,
    create: (settings) => new InferenceLearner(settings as never) as never,
    describeSpace: (parameters) => ({
      names: Object.keys(parameters as object),
      space: mapValues(parameters, (name, prior) => priorToJSON(toPrior(name, prior))),
    }),
    restoreSpace: (json) => mapValues(json, priorFromJSON),
    pointOf: named,
    accepts: (value) => !isList(value) && coreOf(value).every((x) => typeof x === 'number' && x !== Infinity),
  },
  integrate: {
    name: 'integrate',
    functionKey: 'f',
    spaceKey: 'over',
    settings: QUADRATURE_SETTINGS,
    create: (settings) => new QuadratureLearner(settings as never) as never,
    describeSpace(over) {
      const measure = checkMeasure('over', over);
      const names = Array.from({ length: dimensionOf(measure) ?? 0 }, (_, index) => coordinateName(index));
      return { names, space: measureToJSON(measure) };
    },
    restoreSpace: (json) => checkMeasure('over', json),
    pointOf: (_, numbers) => [...numbers],
    accepts: (value) => !isRecord(value) && coreOf(value).every((x) => typeof x === 'number'),
  },
};
