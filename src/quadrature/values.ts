// An integrand's values: their checks, and their scaling.

import { isList, show } from '../numerics/checks.js';
import { vector } from '../numerics/matrix.js';
import { timesPowerOfTwo } from './estimate.js';
import { logJacobianOf } from './measures/sides.js';
import { NON_NEGATIVE, type Settings } from './settings.js';
import { outputEntry } from './simulator/outputs.js';
import type { Entry } from './store.js';

/** One integrand's values, as y · 2^exponent with the largest |y| near 1. */
export interface Column {
  readonly y: Float64Array;
  /** log |y|, which is known even where y underflows if the values were given as logarithms. */
  readonly logs: Float64Array;
  readonly exponent: number;
}

export function toColumn(values: ArrayLike<number>, areLogs: boolean): Column {
  const logs = vector(values.length, (i) => (areLogs ? values[i] : Math.log(Math.abs(values[i]))));
  const largest = logs.reduce((most, log) => Math.max(most, log), -Infinity);
  const exponent = largest === -Infinity ? 0 : Math.floor(largest / Math.LN2 + 0.5);
  const shifted = logs.map((log) => log - exponent * Math.LN2);
  const y = areLogs ? shifted.map(Math.exp) : vector(values.length, (i) => timesPowerOfTwo(values[i], -exponent));
  return { y, logs: areLogs ? shifted : y.map((value) => Math.log(Math.abs(value))), exponent };
}

/** Refuses a value that no integrand could mean, and gives the rest as a list. */
function checkValue(name: string, value: unknown, settings: Settings, earlier?: readonly number[]): number[] {
  const list = isList(value);
  const values: unknown[] = list ? Array.from(value) : [value];
  const refuse = (fix: string): never => {
    throw new TypeError(`${name} is ${show(value)}, but ${fix}`);
  };
  if (values.length === 0 || values.some((entry) => typeof entry !== 'number')) {
    refuse('an integrand must return a number, or a list of numbers for several integrands');
  }
  const numbers = values as number[];
  if (!list && Number.isNaN(value)) return numbers;
  const width = (earlier ?? numbers).length;
  if (numbers.length !== width) refuse(`earlier values had ${width} number${width === 1 ? '' : 's'}`);
  const { method, logValues } = settings;
  if (method === 'ratio' && width < 2) refuse("method 'ratio' needs [quantity, …, likelihood]");
  if (method === 'ais' && width > 1) refuse("method 'ais' takes one integrand");
  for (const [j, entry] of numbers.entries()) {
    const weighs = method !== 'ratio' || j === width - 1;
    if (entry === Infinity || (entry === -Infinity && !(logValues && weighs))) {
      refuse(
        'an integrand must be finite, and the integral may diverge here; split the domain at a singularity, or set logValues for a logarithm',
      );
    }
    if (entry < 0 && weighs && !logValues && NON_NEGATIVE.includes(method)) {
      refuse(`method ${show(method)} needs a non-negative integrand; if this is a logarithm, set logValues`);
    }
  }
  return numbers;
}

/** A value that was told, checked against the `earlier` entries. NaN is a failed call. */
export function entryOf(
  name: string,
  point: number[],
  told: unknown,
  settings: Settings,
  earlier: readonly Entry[],
): Entry {
  const first = earlier.find(({ values, output }) => output ?? values);
  if (settings.f) return outputEntry(settings.f, point, told, first?.output?.length);
  const values = checkValue(name, told, settings, first?.values);
  return values.some(Number.isNaN)
    ? { point, failure: { cause: 'NaN', message: 'the value is NaN' } }
    : { point, values };
}

/** Each integrand's values, times any Jacobian. In a ratio only the likelihood, which comes last, is one. */
export function columnsOf(entries: readonly Entry[], { logValues, method, over }: Settings): Column[] {
  const logJacobian = logJacobianOf(over);
  return (entries[0]?.values ?? []).map((_, j, { length }) => {
    const own = entries.map(({ values = [] }) => values[j]);
    if (method === 'ratio' && j < length - 1) return toColumn(own, false);
    if (!logJacobian) return toColumn(own, logValues);
    const logs = own.map((value, i) => (logValues ? value : Math.log(Math.abs(value))) + logJacobian(entries[i].point));
    const column = toColumn(logs, true);
    return { ...column, y: column.y.map((size, i) => (!logValues && own[i] < 0 ? -size : size)) };
  });
}
