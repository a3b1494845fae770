// Text in a figure. With no DOM to measure it, widths are estimated from those of Helvetica.
import { type Attributes, type Content, element, type Markup } from '../markup.js';

export const FONT_SIZE = 12;
export const TICK_SIZE = 10.5;
export const LINE_HEIGHT = 14;

/** Widths in ems, by class of character; the first that matches counts. */
const WIDTHS: readonly (readonly [RegExp, number])[] = [
  [/\p{M}/u, 0],
  [/[ .,:;'!|ijlftI/[\]]/, 0.28],
  [/[r()\-"]/, 0.35],
  [/[mwMW@%…\u2e80-\u{10ffff}]/u, 0.95],
  [/\p{Lu}/u, 0.72],
  [/./su, 0.57],
];

export function textWidth(text: string, size = FONT_SIZE): number {
  let ems = 0;
  for (const character of text) ems += WIDTHS.find(([pattern]) => pattern.test(character))?.[1] ?? 0;
  return ems * size;
}

/** How many of the leading `characters` fit in `width`. */
function fitting(characters: readonly string[], width: number): number {
  let count = 0;
  for (let used = 0; count < characters.length; count++) {
    used += textWidth(characters[count]);
    if (used > width) break;
  }
  return Math.max(1, count);
}

/** At most `most` lines, broken between words where possible. What is left out is from the middle: ends tell names apart. */
export function wrap(text: string, width: number, most: number): string[] {
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  const count = fitting(characters, width);
  if (count >= characters.length) return [characters.join('')];
  if (most === 1) return [`…${characters.slice(-fitting(characters.toReversed(), width - FONT_SIZE)).join('')}`];
  const isBreak = (character: string, i: number): boolean =>
    i > 0 &&
    (/[ _\-/]/.test(characters[i - 1]) || character === ' ' || /\p{Ll}\p{Lu}/u.test(characters[i - 1] + character));
  const between = characters.slice(0, count + 1).findLastIndex(isBreak);
  const at = between > count / 3 ? between : count;
  return [characters.slice(0, at).join('').trimEnd(), ...wrap(characters.slice(at).join(''), width, most - 1)];
}

export const text = (x: number, y: number, content: Content, attributes: Attributes = {}): Markup =>
  element('text', { x, y, ...attributes }, content);

/** 10 to a power, and what follows it on the line. */
export function powerOfTen(exponent: number, after = ''): Content {
  const rise = 4;
  const raised = element('tspan', { dy: -rise, 'font-size': 8 }, String(exponent).replace('-', '−'));
  return ['10', raised, after !== '' && element('tspan', { dy: rise }, after)];
}
