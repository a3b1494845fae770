// An axis: its range, its ticks and its label.
import { extent } from 'd3-array';
import { scaleLinear, scaleLog } from 'd3-scale';
import type { Content } from '../markup.js';
import { typeset } from '../words.js';
import { powerOfTen, TICK_SIZE, textWidth, wrap } from './text.js';

export type Range = readonly [number, number];

export interface Axis {
  readonly label: string;
  readonly range: Range;
  readonly log?: boolean;
  /** Only whole numbers get a tick. */
  readonly counts?: boolean;
}

export type Scale = (value: number) => number;

export interface Tick {
  readonly value: number;
  readonly label: Content;
  readonly width: number;
}

/** An axis laid along a length. */
export interface Ruler {
  /** From 0 at the start of the range. */
  readonly scale: Scale;
  readonly ticks: readonly Tick[];
  /** The lines of its label; the last gives the factor and offset of the ticks, if they have any. */
  readonly lines: readonly Content[];
  readonly label: string;
}

/** Ticks that would need more digits than this are written from an offset, or with a common factor. */
const MOST_DIGITS = 4;
/** An axis shorter than this has room for fewer digits. */
const NARROW = 120;
const MOST_LINES = 3;
/** The spacing at which ticks are first tried, and the least room between their labels. */
const TICK_SPACING = 34;
const TICK_GAP = 9;
/** A range is never narrower than this share of its ends, which is near the precision of a number. */
const NARROWEST = 1e-14;

/** The range of the finite `values`, wider by `margin` of its width at each end. It is never empty. */
export function rangeOf(values: Iterable<number>, margin = 0.05): Range {
  const [lower = 0, upper = 1] = extent([...values].filter(Number.isFinite));
  const size = Math.max(Math.abs(lower), Math.abs(upper));
  const room =
    lower === upper ? size / 10 || 1 : Math.max(margin * (upper - lower), NARROWEST * size - (upper - lower));
  return [lower - room, upper + room];
}

/** The same for a logarithmic axis, which spans a factor of ten at least. */
export function logRangeOf(values: readonly number[]): Range {
  const [lower, upper] = rangeOf(values.map(Math.log10));
  const room = Math.max(0, 1 - (upper - lower)) / 2;
  return [10 ** (lower - room), 10 ** (upper + room)];
}

const decade = (value: number): number => Math.floor(Math.log10(Math.abs(value)) + 1e-9);
const tick = (value: number, label: string): Tick => ({ value, label, width: textWidth(label, TICK_SIZE) });

interface Marks {
  readonly ticks: readonly Tick[];
  readonly note?: Content;
}

function linearMarks({ range, counts }: Axis, count: number, length: number): Marks {
  const values = scaleLinear(range, [0, 1])
    .ticks(count)
    .filter((value) => !counts || Number.isInteger(value));
  if (values.length === 0) return { ticks: [] };
  const place = decade(values.length > 1 ? values[1] - values[0] : (range[1] - range[0]) / 2);
  const largest = (offset: number): number =>
    decade(Math.max(10 ** place, ...values.map((value) => Math.abs(value - offset))));
  // The offset is the roundest number near the ticks.
  const unit = 10 ** (place + 2);
  const offset =
    largest(0) - place < (length < NARROW ? MOST_DIGITS - 1 : MOST_DIGITS + 1)
      ? 0
      : Number((Math.round(values[0] / unit) * unit).toPrecision(15));
  const power = largest(offset) > MOST_DIGITS || place < -MOST_DIGITS + 1 ? largest(offset) : 0;
  const write = (value: number): string => ((value - offset) / 10 ** power).toFixed(Math.max(0, power - place));
  const ticks = values.map((value) => tick(value, Number(write(value)) === 0 ? '0' : typeset(write(value))));
  const shortest = [String(Math.abs(offset)), Math.abs(offset).toExponential()].reduce((a, b) =>
    b.length + 3 < a.length ? b : a,
  );
  const shift = offset === 0 ? '' : `${offset > 0 ? '+' : '−'}${typeset(shortest)}`;
  if (power !== 0) return { ticks, note: ['×', powerOfTen(power, shift && ` ${shift}`)] };
  return { ticks, note: shift || undefined };
}

function logMarks({ range: [lower, upper] }: Axis, count: number): Marks {
  const [first, last] = [decade(lower), decade(upper)];
  const stride = Math.max(1, Math.ceil(Math.log10(upper / lower) / count - 0.25));
  const isPlain = first >= -3 && last <= 4;
  const perDecade = count / Math.log10(upper / lower);
  const digits = perDecade >= 3 ? [1, 2, 5] : perDecade >= 2 ? [1, 3] : [1];
  const ticks: Tick[] = [];
  for (let power = stride * Math.ceil(first / stride); power <= last; power += stride) {
    for (const digit of digits) {
      const value = Number(`${digit}e${power}`);
      const lead = digit > 1 ? `${digit}×` : '';
      const raised = { ...tick(value, `${lead}10${power}`), label: [lead, powerOfTen(power)] };
      if (value >= lower && value <= upper) ticks.push(isPlain ? tick(value, String(value)) : raised);
    }
  }
  return { ticks };
}

/**
 * Lays out an axis with as many ticks as have room. On a horizontal one, `overhang` is how far their labels may reach
 * past its ends.
 */
export function ruler(axis: Axis, length: number, direction: 'x' | 'y', overhang = Infinity): Ruler {
  const scale = (axis.log ? scaleLog : scaleLinear)(axis.range, [0, length]);
  const half = ({ width }: Tick): number => (direction === 'x' ? width : TICK_SIZE) / 2;
  const isInside = (mark: Tick): boolean =>
    Math.abs(scale(mark.value) - length / 2) + half(mark) <= length / 2 + overhang;
  const isClear = (mark: Tick, i: number, all: readonly Tick[]): boolean =>
    i === 0 || scale(mark.value) - scale(all[i - 1].value) >= half(mark) + half(all[i - 1]) + TICK_GAP;
  const most = Math.min(6, Math.max(4, Math.round(length / TICK_SPACING)));
  const marksFor = (count: number): Marks => {
    const { ticks, note } = (axis.log ? logMarks : linearMarks)(axis, count, length);
    return { ticks: ticks.filter(isInside), note };
  };
  const fewer = Array.from({ length: most }, (_, i) => marksFor(most - i));
  // Where no round spacing gives two ticks with room between them, the two outermost of a finer one serve.
  const outermost = Array.from({ length: 3 * most }, (_, i) => marksFor(i + 2)).map(({ ticks, note }) => ({
    ticks: ticks.filter((_, i) => i === 0 || i === ticks.length - 1),
    note,
  }));
  const { ticks, note } =
    [...fewer, ...outermost].find(({ ticks }) => ticks.length > 1 && ticks.every(isClear)) ?? fewer[0];
  return { scale, ticks, label: axis.label, lines: [...wrap(axis.label, length, MOST_LINES), ...(note ? [note] : [])] };
}
