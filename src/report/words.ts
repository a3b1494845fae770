// Numbers and quantities as a reader sees them.
import { withError } from '../numerics/format.js';

/** With a true minus sign, and exponents without a plus. */
export const typeset = (text: string): string =>
  text.replaceAll('-', '−').replaceAll('e+', 'e').replaceAll('Infinity', '∞');

/** To the digits that `error` leaves meaningful. */
export const rounded = (value: number, error: number): string =>
  Number.isNaN(value) ? 'unknown' : typeset(withError(value, error));

export function estimateText({ value, sd }: { readonly value: number; readonly sd: number }): string {
  return Number.isNaN(value) ? 'unknown' : `${rounded(value, sd)} ± ${rounded(sd, sd)}`;
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, '')}.`;

const UNITS = [
  ['days', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
  ['ms', 1e-3],
] as const;

/** In the largest unit of which there are at least two. */
export function duration(seconds: number): string {
  const [unit, length] = UNITS.find(([, length]) => seconds >= 2 * length) ?? UNITS[UNITS.length - 1];
  const count = seconds / length;
  return `${count < 10 ? Number(count.toPrecision(2)) : Math.round(count)} ${unit}`;
}
