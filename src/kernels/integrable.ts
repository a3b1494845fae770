// Families whose integrals have closed forms. Formulas are in assembly/kernels/separable.ts and integrable.ts.

import { checkBounds, checkCovariance } from '../distributions/measures-checks.js';
import { cholesky } from '../linalg/cholesky.js';
import { checkChoice, checkInteger, checkPoints } from '../numerics/checks.js';
import { fromRows, toRows, vector } from '../numerics/matrix.js';
import type { Program } from '../wasm/kernels.js';
import type { Family } from './family.js';
import { compositeProgram, type Leaf, leafProgram } from './program.js';
import { LENGTHSCALE, VARIANCE } from './standard.js';

export type Bounds = readonly (readonly [number, number])[];
/** Matérn's smoothness. The limit is the squared exponential. */
export type Smoothness = 0.5 | 1.5 | 2.5 | 'infinite';

/** Each family's options, with a number, or a full list of numbers, for each hyperparameter. */
export interface Values {
  readonly variance: number;
  readonly lengthscale: readonly number[];
  readonly weight: readonly number[];
  readonly offset: number;
  readonly nu: Smoothness;
  readonly order: number;
  readonly alpha: number;
  readonly degree: number;
  readonly constant: number;
  readonly bounds?: Bounds;
  readonly coefficients: readonly number[];
  readonly amplitudes: readonly number[];
  readonly frequencies: readonly number[][];
  readonly metric: readonly number[][];
}

/** By order: φ(r) = (1 − r)^power times the polynomial with these coefficients. */
export const WENDLAND = [
  { power: 1, coefficients: [1] },
  { power: 3, coefficients: [1, 3] },
  { power: 5, coefficients: [1, 5, 8] },
];
/** B₂, B₄ and B₆, from the constant term up. */
const BERNOULLI = [
  [1 / 6, -1, 1],
  [-1 / 30, 0, 1, -2, 1],
  [1 / 42, 0, -0.5, 0, 2.5, -3, 1],
];
/** Past this, powers of a coordinate swamp double precision. */
const MAX_DEGREE = 16;

const WEIGHT = { role: 'weight', list: 'coordinates' } as const;
const TERMS = { role: 'variance', list: 'given' } as const;
const nu = (name: string, value: unknown = 2.5) => checkChoice(name, value, [0.5, 1.5, 2.5, 'infinite']);
const bounds = (name: string, value: unknown) => (value === undefined ? undefined : checkBounds(name, value));

function checkSize(name: string, found: number, needed: number): void {
  if (found !== needed) throw new RangeError(`kernel.${name} has ${found} entries but needs ${needed}`);
}

const level = (variance: number): Program => leafProgram({ kind: 'constant', variance });
const onePlus = (term: Program): Program => compositeProgram('sum', [level(1), term]);
const product = (variance: number, factors: Program[]): Program =>
  compositeProgram('product', [level(variance), ...factors]);
const unscaled = (columns: readonly number[]) => ({ columns, lengthscales: columns.map(() => 1) });
const single = (column: number, lengthscale: number, leaf: Omit<Leaf, 'variance'>, variance = 1): Program =>
  leafProgram({ ...leaf, variance, columns: [column], lengthscales: [lengthscale] });
const shapeOf = (smoothness: Smoothness): number => (smoothness === 'infinite' ? Infinity : smoothness);

/** The box that a kernel is defined on: the unit cube unless it has `bounds`. */
export function boxOf(values: Pick<Values, 'bounds'>, dimension: number): Bounds {
  checkSize('bounds', values.bounds?.length ?? dimension, dimension);
  return values.bounds ?? Array.from({ length: dimension }, () => [0, 1]);
}

export const productMatern: Family<Values> = {
  hyperparameters: { variance: VARIANCE, lengthscale: LENGTHSCALE, offset: { role: 'weight', default: 0 } },
  settings: { nu },
  build: ({ variance, lengthscale, offset, nu }, columns) =>
    leafProgram({ kind: 'separable', variance, shape: shapeOf(nu), offset, lengthscales: lengthscale, columns }),
};

export const weightedMatern: Family<Values> = {
  hyperparameters: { variance: VARIANCE, lengthscale: LENGTHSCALE, weight: WEIGHT },
  settings: { nu },
  build: ({ variance, lengthscale, weight, nu }, columns) =>
    product(
      variance,
      columns.map((c, k) => onePlus(single(c, lengthscale[k], { kind: 'separable', shape: shapeOf(nu) }, weight[k]))),
    ),
};

export const wendland: Family<Values> = {
  hyperparameters: { variance: VARIANCE, lengthscale: LENGTHSCALE },
  settings: { order: (name, value = 1) => checkInteger(name, value, 0, WENDLAND.length - 1) },
  build({ variance, lengthscale, order }, columns) {
    const leaf = { kind: 'wendland', shape: WENDLAND[order].power, extras: WENDLAND[order].coefficients } as const;
    const factors = columns.map((c, k) => single(c, lengthscale[k], leaf));
    return product(variance, factors);
  },
};

export const korobov: Family<Values> = {
  hyperparameters: { variance: VARIANCE, weight: WEIGHT },
  settings: { alpha: (name, value = 2) => checkInteger(name, value, 1, BERNOULLI.length), bounds },
  build(values, columns) {
    // ω = (−1)^(α+1) (2π)^(2α) B_2α/(2α)!
    let scale = (-1) ** (values.alpha + 1);
    for (let j = 1; j <= 2 * values.alpha; j++) scale *= (2 * Math.PI) / j;
    const leaf = { kind: 'korobov', extras: BERNOULLI[values.alpha - 1].map((b) => scale * b) } as const;
    const box = boxOf(values, columns.length);
    const factors = box.map(([lower, upper], k) => onePlus(single(columns[k], upper - lower, leaf, values.weight[k])));
    return product(values.variance, factors);
  },
};

export const spline: Family<Values> = {
  hyperparameters: { variance: VARIANCE },
  settings: { order: (name, value = 1) => checkInteger(name, value, 0, 1), bounds },
  build: (values, columns) =>
    product(
      values.variance,
      boxOf(values, columns.length).map(([lower, upper], k) =>
        single(columns[k], upper - lower, { kind: 'spline', shape: values.order, offset: lower }),
      ),
    ),
};

export const productPolynomial: Family<Values> = {
  hyperparameters: { variance: VARIANCE, offset: { role: 'weight', default: 1 } },
  settings: { degree: (name, value = 2) => checkInteger(name, value, 1, MAX_DEGREE) },
  build: ({ variance, degree, offset }, columns) =>
    product(
      variance,
      columns.map((c) => single(c, 1, { kind: 'polynomial', shape: degree, offset })),
    ),
};

export const trigonometric: Family<Values> = {
  hyperparameters: { amplitudes: TERMS },
  settings: { frequencies: (name, value) => toRows(checkPoints(name, value)) },
  build({ amplitudes, frequencies }, columns) {
    checkSize('frequencies', frequencies.length, amplitudes.length);
    checkSize('frequencies[0]', frequencies[0].length, columns.length);
    const term = (variance: number, j: number) =>
      leafProgram({ kind: 'cosine', variance, extras: frequencies[j], ...unscaled(columns) });
    return compositeProgram('sum', amplitudes.map(term));
  },
};

export const gegenbauer: Family<Values> = {
  hyperparameters: { coefficients: TERMS },
  build: ({ coefficients }, columns) =>
    compositeProgram(
      'sum',
      coefficients.map((variance, shape) => leafProgram({ kind: 'gegenbauer', variance, shape, ...unscaled(columns) })),
    ),
};

export const sphereDistance: Family<Values> = {
  hyperparameters: { variance: VARIANCE },
  build: ({ variance }, columns) => leafProgram({ kind: 'sphereDistance', variance, ...unscaled(columns) }),
};

export const metricSquaredExponential: Family<Values> = {
  hyperparameters: { variance: VARIANCE },
  settings: { metric: (name, value) => checkCovariance(name, value) },
  build({ variance, metric }, columns) {
    const d = columns.length;
    checkSize('metric', metric.length, d);
    const identity = vector(d * d, (i) => (i % (d + 1) === 0 ? 1 : 0));
    const extras = cholesky(fromRows(metric).data, d).solveLower(identity, d);
    return leafProgram({ kind: 'metric', variance, extras, ...unscaled(columns) });
  },
};

export const stein: Family<Values> = {
  hyperparameters: {
    variance: VARIANCE,
    lengthscale: { role: 'length', list: 'given' },
    constant: { role: 'variance', default: 0 },
  },
  build({ variance, lengthscale: lengthscales, constant }, columns) {
    const d = lengthscales.length;
    if (columns.length !== 2 * d) {
      throw new RangeError(`a Stein kernel with ${d} lengthscales reads ${d} coordinates and then their ${d} scores`);
    }
    const inputs = { lengthscales, columns: columns.slice(0, d), extras: columns.slice(d) };
    return compositeProgram('sum', [level(constant), leafProgram({ kind: 'stein', variance, ...inputs })]);
  },
};
