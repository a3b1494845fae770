import {
  checkChoice,
  checkInteger,
  checkKeys,
  checkNonNegative,
  checkPositive,
  isList,
  isRecord,
  show,
} from '../numerics/checks.js';
import { FAMILIES } from './families.js';
import type { Hyperparameter, HyperparameterRule, Kernel } from './family.js';

/** The most levels of sums and products. */
const MAX_DEPTH = 16;
/** The most entries in any list of a kernel. */
const MAX_ENTRIES = 1024;

const frozen = (value: unknown): unknown => (Array.isArray(value) ? Object.freeze(value.map(frozen)) : value);

export function checkHyperparameter(name: string, value: unknown, mayBeZero: boolean): Hyperparameter {
  if (typeof value === 'number') return (mayBeZero ? checkNonNegative : checkPositive)(name, value);
  if (!isRecord(value)) {
    throw new TypeError(`${name} must be a number to fix it, or {} or { start } to fit it, not ${show(value)}`);
  }
  checkKeys(name, value, ['start']);
  return Object.freeze(value.start === undefined ? {} : { start: checkPositive(`${name}.start`, value.start) });
}

/** A frozen copy of a list that is not empty, with each entry checked. */
function checkList<Entry>(
  name: string,
  value: unknown,
  checkEntry: (name: string, entry: unknown) => Entry,
): readonly Entry[] {
  if (!isList(value) || value.length === 0) {
    throw new TypeError(`${name} must be a list with at least one entry, not ${show(value)}`);
  }
  if (value.length > MAX_ENTRIES) throw new RangeError(`${name} is past the limit of ${MAX_ENTRIES} entries`);
  return Object.freeze(Array.from(value, (entry, i) => checkEntry(`${name}[${i}]`, entry)));
}

function checkByRule(name: string, value: unknown, { role, list }: HyperparameterRule): unknown {
  const checkOne = (label: string, entry: unknown) =>
    checkHyperparameter(label, entry, role === 'variance' || role === 'weight');
  if (list === 'given' || (list && isList(value))) return checkList(name, value, checkOne);
  return value === undefined ? undefined : checkOne(name, value);
}

function checkCoordinates(name: string, value: unknown): readonly number[] {
  const coordinates = checkList(name, value, (label, entry) => checkInteger(label, entry, 0));
  if (new Set(coordinates).size === coordinates.length) return coordinates;
  throw new RangeError(`${name} must name each coordinate once, not ${show(value)}`);
}

/** A frozen copy of a kernel, from `kernels` or from JSON, with every option checked. */
export function checkKernel(name: string, value: unknown, depth = 0): Kernel {
  if (!isRecord(value)) throw new TypeError(`${name} must be a kernel such as kernels.matern52(), not ${show(value)}`);
  const { type: given, ...options } = value;
  const type = checkChoice(`${name}.type`, given, [...Object.keys(FAMILIES), 'sum', 'product']);
  if (type === 'sum' || type === 'product') {
    checkKeys(name, options, ['parts']);
    if (depth === MAX_DEPTH) throw new RangeError(`sums and products are nested past the limit of ${MAX_DEPTH} levels`);
    const parts = checkList(`${name}.parts`, options.parts, (label, part) => checkKernel(label, part, depth + 1));
    return Object.freeze({ type, parts });
  }
  const { hyperparameters, settings = {} } = FAMILIES[type];
  checkKeys(name, options, [...Object.keys({ ...hyperparameters, ...settings }), 'isotropic', 'coordinates']);
  const { isotropic, coordinates } = options;
  const checked: Record<string, unknown> = { type };
  for (const [key, check] of Object.entries(settings)) checked[key] = frozen(check(`${name}.${key}`, options[key]));
  for (const [key, rule] of Object.entries(hyperparameters)) {
    checked[key] = checkByRule(`${name}.${key}`, options[key], rule);
    if (isotropic === true && rule.list === 'coordinates' && isList(options[key])) {
      throw new TypeError(`${name}.${key} is a list, but the kernel is isotropic; give one value, or drop isotropic`);
    }
  }
  if (isotropic !== undefined) checked.isotropic = checkChoice(`${name}.isotropic`, isotropic, [true, false]);
  if (coordinates !== undefined) checked.coordinates = checkCoordinates(`${name}.coordinates`, coordinates);
  return Object.freeze(Object.fromEntries(Object.entries(checked).filter(([, kept]) => kept !== undefined))) as Kernel;
}

/** The kernel of a family with the options that a user gave. */
export function makeKernel(type: string, options: object = {}): Kernel {
  const name = `kernels.${type}`;
  if (!isRecord(options)) throw new TypeError(`${name} takes an object such as { variance: 1 }, not ${show(options)}`);
  return checkKernel(name, { ...options, type });
}
