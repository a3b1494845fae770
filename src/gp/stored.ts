// A fitted model as plain JSON. It holds the data and the hyperparameters; the factor is rebuilt from those.
import { checkFinite, checkKeys, checkNonNegative, checkPositive, isRecord, show } from '../numerics/checks.js';
import { toRows } from '../numerics/matrix.js';
import { checkProblem, freeNames, type GaussianProcessOptions, type Problem } from './problem.js';
import type { Fit } from './regression.js';

const FORMAT = 'frugal-bayes/gaussian-process';
const VERSION = 1;

export interface StoredGaussianProcess {
  readonly format: typeof FORMAT;
  readonly version: typeof VERSION;
  /** What `fit` was given, with any observations added since. */
  readonly options: GaussianProcessOptions;
  readonly mean: number;
  readonly fitted: Readonly<Record<string, number>>;
  /** For the marginal GP: vectors whose outer products sum to the covariance of the log hyperparameters. */
  readonly directions: readonly Readonly<Record<string, number>>[];
  readonly jitter: number;
}

export const byName = (names: readonly string[], values: ArrayLike<number>): Record<string, number> =>
  Object.fromEntries(names.map((name, i) => [name, values[i]]));

export function store(problem: Problem, { mean, values, directions }: Fit, jitter: number): StoredGaussianProcess {
  const { x, y, compiled, noise, method } = problem;
  const names = freeNames(problem);
  return {
    format: FORMAT,
    version: VERSION,
    options: {
      x: toRows(x),
      y: Array.from(y),
      kernel: compiled.kernel,
      noise: noise instanceof Float64Array ? Array.from(noise) : noise,
      ...(problem.mean === undefined ? {} : { mean }),
      method,
    },
    mean,
    fitted: byName(names, values),
    directions: directions.map((direction) => byName(names, direction)),
    jitter,
  };
}

export function restore(stored: unknown): { problem: Problem; fit: Fit; jitter: number } {
  if (!isRecord(stored) || stored.format !== FORMAT) {
    const fix = typeof stored === 'string' ? '; call JSON.parse on the text first' : '';
    throw new TypeError(`fromJSON needs the object that toJSON made, not ${show(stored)}${fix}`);
  }
  if (stored.version !== VERSION) {
    throw new RangeError(`this model has version ${show(stored.version)}, not ${VERSION}; update frugal-bayes`);
  }
  checkKeys('the stored model', stored, ['format', 'version', 'options', 'mean', 'fitted', 'directions', 'jitter']);
  const problem = checkProblem(stored.options);
  // A default taken in place of a lost option would silently give another model.
  const lost = ['kernel', 'noise', 'method'].find(
    (key) => (stored.options as Record<string, unknown>)[key] === undefined,
  );
  if (lost) throw new TypeError(`options.${lost} is missing from the stored model`);

  const names = freeNames(problem);
  const read = (name: string, record: unknown, check: typeof checkFinite): Float64Array => {
    checkKeys(name, record, names);
    return Float64Array.from(names, (key) => check(`${name}.${key}`, (record as Record<string, unknown>)[key]));
  };
  const count = problem.method === 'marginal' ? names.length : 0;
  if (!Array.isArray(stored.directions) || stored.directions.length !== count) {
    throw new TypeError(`directions must be a list of ${count} objects, not ${show(stored.directions)}`);
  }
  const fit = {
    mean: checkFinite('mean', stored.mean),
    values: read('fitted', stored.fitted, checkPositive),
    directions: Array.from(stored.directions, (direction, j) => read(`directions[${j}]`, direction, checkFinite)),
  };
  if ((problem.mean ?? fit.mean) !== fit.mean) {
    throw new RangeError(`mean is ${fit.mean}, but options.mean fixes it at ${problem.mean}`);
  }
  return { problem, fit, jitter: checkNonNegative('jitter', stored.jitter) };
}
