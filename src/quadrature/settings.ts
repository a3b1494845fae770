// What a user can ask of an integration, and its checks.
import {
  checkMeasure,
  dimensionOf,
  isUnbounded,
  type Measure,
  type MeasureJSON,
  massOf,
} from '../distributions/measures.js';
import { checkKernel } from '../kernels/check.js';
import type { Kernel } from '../kernels/family.js';
import {
  checkChoice,
  checkFunction,
  checkInteger,
  checkKeys,
  checkNonNegative,
  checkPositive,
  isRecord,
  show,
} from '../numerics/checks.js';
import { drawSeed } from '../numerics/random.js';
import type { Noise } from './models/hyperparameters.js';
import type { OutputIntegrand } from './simulator/outputs.js';

const MODELLED = ['nodes', 'batchSize'] as const;
const LINEAR = [...MODELLED, 'kernel', 'noise', 'marginalise'] as const;

/** Each method, and the settings that it takes beyond those that all do. */
const METHOD_SETTINGS = {
  auto: [...MODELLED, 'noise'],
  bmc: LINEAR,
  'bayes-hermite': [...LINEAR, 'trend'],
  'wsabi-l': [...MODELLED, 'kernel'],
  'wsabi-m': [...MODELLED, 'kernel'],
  bbq: [...MODELLED, 'kernel', 'marginalise'],
  ratio: [...MODELLED, 'kernel'],
  'monte-carlo': [],
  sobol: ['replicates'],
  ais: ['temperatures'],
  emulator: ['batchSize'],
} as const;

export type MethodName = keyof typeof METHOD_SETTINGS;

export interface QuadratureSettings {
  /** The measure, from `measures` or as JSON. */
  over: Measure | MeasureJSON;
  /** Default 128, or 1,024 with a tolerance. Without a tolerance it is spent in full. */
  maxEvaluations?: number;
  /** Stop when half the 95% interval is within `absolute`, or `relative` times the value. A number is absolute. */
  tolerance?: number | { absolute?: number; relative?: number };
  /** If absent, one is drawn and reported. */
  seed?: number;
  /** Makes the expensive function a simulator, which returns a list of numbers. This is then the integrand. */
  f?: OutputIntegrand;
  /** Default 'auto', and 'emulator' for a simulator. */
  method?: MethodName;
  /** The function returns the logarithm of a non-negative integrand. */
  logValues?: boolean;
  /** The standard deviation of the noise in each value, or 'fit'. Default 0. */
  noise?: Noise;
  /** In the coordinates of the points. By default, a fitted squared exponential. */
  kernel?: Kernel;
  /** The degree of the polynomial trend. Default 0, an unknown constant. */
  trend?: number;
  /** Widen the interval for the uncertainty of the hyperparameters, by the marginal GP. */
  marginalise?: boolean;
  /** Chosen by the model, Sobol points, or independent draws. Default 'active', but 'random' for 'bmc'. */
  nodes?: 'active' | 'sobol' | 'random';
  /** Evaluations between refits of the model; 1 chooses each node singly. By default batches grow with the run. */
  batchSize?: number;
  /** How many scrambled Sobol sequences share the budget. Default 8. */
  replicates?: number;
  /** Evaluations in each annealing run. By default, about the square root of the budget. */
  temperatures?: number;
  /** Evaluations of the same function: a result, an error or learner with `records`, or a list. They count in the budget. */
  previous?:
    | readonly { point: ArrayLike<number>; value: number | ArrayLike<number> }[]
    | { readonly records: readonly object[] }
    | { readonly nodes: readonly unknown[]; readonly values: readonly unknown[] };
}

const COMMON = ['over', 'maxEvaluations', 'tolerance', 'seed', 'method', 'logValues', 'previous'] as const;
const SPECIFIC = [...LINEAR, 'trend', 'replicates', 'temperatures'] as const;
export const QUADRATURE_SETTINGS = [...COMMON, ...SPECIFIC] as const;

/** Checked, with the defaults filled in. */
export interface Settings
  extends Required<Omit<QuadratureSettings, 'tolerance' | 'kernel' | 'batchSize' | 'previous' | 'f'>> {
  over: Measure;
  f?: OutputIntegrand;
  tolerance?: { absolute: number; relative: number };
  kernel?: Kernel;
  batchSize?: number;
}

/** The settings that a result reports: all but the measure, and those that its method has no use for. */
export type PlainSettings = Readonly<
  Omit<QuadratureSettings, 'over' | 'previous' | 'f'> & Pick<Settings, 'maxEvaluations' | 'tolerance'>
>;

/** Every evaluation is kept, and a million take a few hundred megabytes. */
export const MAX_EVALUATIONS = 1_000_000;
/** Monomials of a higher degree are too nearly dependent to fit. */
const MAX_TREND = 8;

function checkTolerance(value: unknown): Settings['tolerance'] {
  if (value === undefined) return undefined;
  if (!isRecord(value)) return { absolute: checkPositive('tolerance', value), relative: 0 };
  checkKeys('tolerance', value, ['absolute', 'relative']);
  const absolute = checkNonNegative('tolerance.absolute', value.absolute ?? 0);
  const relative = checkNonNegative('tolerance.relative', value.relative ?? 0);
  if (absolute > 0 || relative > 0) return { absolute, relative };
  throw new RangeError(`tolerance needs an absolute or a relative part above 0, not ${show(value)}`);
}

/** Past these, the emulator learns too little from the calls, or takes many minutes. */
const MOST_SIMULATED = { dimensions: 50, evaluations: 1024 };

function checkSimulated(settings: Settings): Settings {
  const { f, over, method, logValues, maxEvaluations } = settings;
  if (f === undefined && method !== 'emulator') return settings;
  if (f === undefined) throw new TypeError("method 'emulator' needs simulate, and an f of its output");
  checkFunction('f', f);
  if (method !== 'emulator') throw new TypeError(`method ${show(method)} has no use for a simulator; drop method`);
  if (logValues) throw new TypeError('logValues has no meaning with a simulator; let f return the value itself');
  if (isUnbounded(over)) throw new RangeError('over: a simulator needs a distribution of its inputs, or a finite box');
  checkInteger('with a simulator, the dimension of over', dimensionOf(over) ?? 1, 1, MOST_SIMULATED.dimensions);
  checkInteger('with a simulator, maxEvaluations', maxEvaluations, 1, MOST_SIMULATED.evaluations);
  return settings;
}

export function checkSettings(given: QuadratureSettings): Settings {
  checkKeys('settings', given, ['f', ...QUADRATURE_SETTINGS]);
  const over = checkMeasure('over', given.over);
  if (!(massOf(over) > 0 && massOf(over) < Infinity)) {
    throw new RangeError(`over: the volume of this box rounds to ${massOf(over)}; use measures.uniform for the mean`);
  }
  const stray = isUnbounded(over) && (['kernel', 'noise'] as const).find((key) => given[key]);
  if (stray) throw new RangeError(`${stray} has no meaning on an infinite box; drop it, or give finite bounds`);
  return checkSimulated({ over, f: given.f, ...checkPlainSettings(given) });
}

const takes = (method: MethodName, key: string) => (METHOD_SETTINGS[method] as readonly string[]).includes(key);

export function plainOf(settings: Omit<Settings, 'over'>): PlainSettings {
  const unused: string[] = ['over', 'f', ...SPECIFIC.filter((key) => !takes(settings.method, key))];
  const entries = Object.entries(settings).filter(([key, value]) => value !== undefined && !unused.includes(key));
  return Object.fromEntries(entries) as PlainSettings;
}

export function checkPlainSettings(given: Omit<QuadratureSettings, 'over'>): Omit<Settings, 'over'> {
  const names = Object.keys(METHOD_SETTINGS) as MethodName[];
  const usual = given.f ? 'emulator' : given.kernel || given.trend ? 'bayes-hermite' : 'auto';
  const method = checkChoice('method', given.method ?? usual, names);
  const stray = SPECIFIC.find((key) => given[key] !== undefined && !takes(method, key));
  if (stray) {
    const users = names.filter((name) => takes(name, stray)).map(show);
    throw new TypeError(`${stray} has no meaning for method ${show(method)}; drop it, or use ${users.join(' or ')}`);
  }
  const tolerance = checkTolerance(given.tolerance);
  const budget = checkInteger('maxEvaluations', given.maxEvaluations ?? (tolerance ? 1024 : 128), 1, MAX_EVALUATIONS);
  const logValues = checkChoice('logValues', given.logValues ?? false, [true, false]);
  if (typeof given.noise === 'string') checkChoice('noise', given.noise, ['fit']);
  const noise = given.noise === 'fit' ? 'fit' : checkNonNegative('noise', given.noise ?? 0);
  if (logValues && noise !== 0) throw new TypeError('noise is that of plain values; drop either noise or logValues');
  const nodes = given.nodes ?? (method === 'bmc' ? 'random' : 'active');
  return {
    method,
    tolerance,
    logValues,
    noise,
    maxEvaluations: budget,
    seed: checkInteger('seed', given.seed ?? drawSeed(), 0),
    kernel: given.kernel === undefined ? undefined : checkKernel('kernel', given.kernel),
    trend: checkInteger('trend', given.trend ?? 0, 0, MAX_TREND),
    marginalise: checkChoice('marginalise', given.marginalise ?? false, [true, false]),
    nodes: checkChoice('nodes', nodes, ['active', 'sobol', 'random'] as const),
    batchSize: given.batchSize === undefined ? undefined : checkInteger('batchSize', given.batchSize, 1),
    replicates: checkInteger('replicates', given.replicates ?? 8, 2, 1024),
    temperatures: checkInteger('temperatures', given.temperatures ?? Math.ceil(Math.sqrt(budget)), 1),
  };
}

/** Refuses a measure that gives no points of its own. */
export function checkCanSample({ over }: Settings): number {
  const dimension = dimensionOf(over);
  if (dimension !== undefined && over.kind !== 'moments') return dimension;
  throw new TypeError(`over: no points can be drawn from a ${over.kind} measure; give yours to integrateData`);
}

export const NON_NEGATIVE: readonly MethodName[] = ['wsabi-l', 'wsabi-m', 'bbq', 'ratio', 'ais'];
