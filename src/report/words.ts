// Numbers and quantities as a reader sees them.
import { withError } from '../numerics/format.js';

/** With a true minus sign, and exponents without a plus. */
export const typeset = (text: string): string =>
  text.replaceAll('-', '−').replaceAll('e+', 'e').replaceAll('Infinity', '∞');

/** Numbers written to the same last place, the one that `error` leaves meaningful, with one power of ten for all. */
export function alike(values: readonly number[], error: number): { digits: string[]; power: number } {
  const largest = Math.max(0, ...values.filter(Number.isFinite).map(Math.abs));
  const [, decimals = '', exponent = '0'] = /^\d+(?:\.(\d+))?(?:e(.+))?$/.exec(withError(largest, error)) ?? [];
  // A large number that is known to its units needs no power.
  const isWhole = Number(exponent) > 0 && decimals.length >= Number(exponent);
  const [power, places] = isWhole ? [0, decimals.length - Number(exponent)] : [Number(exponent), decimals.length];
  const write = (value: number): string => (value / 10 ** power).toFixed(places).replace(/^-(?=[0.]*$)/, '');
  return { digits: values.map((value) => (Number.isNaN(value) ? 'unknown' : typeset(write(value)))), power };
}

/** The same, with the power written after each. */
export function rounded(values: readonly number[], error: number): string[] {
  const { digits, power } = alike(values, error);
  return digits.map((text, i) => (power === 0 || !Number.isFinite(values[i]) ? text : text + typeset(`e${power}`)));
}

export function estimateText({ value, sd }: { readonly value: number; readonly sd: number }): string {
  return Number.isNaN(value) ? 'unknown' : rounded([value, sd], sd).join('\u00a0±\u00a0');
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, '')}.`;

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
  ['ms', 1e-3],
] as const;

/** In the largest unit that fits. */
export function duration(seconds: number): string {
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? UNITS[UNITS.length - 1];
  const count = seconds / length;
  return `${count < 10 ? Number(count.toPrecision(2)) : Math.round(count)} ${unit}`;
}
