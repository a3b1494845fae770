// What people read. Results go to standard output; progress and notices go to standard error.
import type { Progress } from '../active/learner.js';
import { encode } from '../node/journal.js';
import { counted } from '../report/words.js';

/** Milliseconds between progress lines in a log, at least. */
const LOG_INTERVAL = 1000;
const CLEAR_LINE = '\r\x1b[K';

const isLive = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

/** A model's output or a parameter's name must not be able to drive the terminal. */
const printable = (text: string): string => text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]/gu, '\ufffd');

export function say(text: string): void {
  process.stderr.write(`${isLive() ? CLEAR_LINE : ''}${printable(text)}\n`);
}

/** The outcome of a command: `data` under --json, else `text`. */
export function answer(json: boolean | undefined, data: unknown, text: string): void {
  process.stdout.write(`${json ? encode(data) : printable(text)}\n`);
}

const rounded = (number: number, digits: number): string => String(Number(number.toPrecision(digits)));

export function describeProgress(task: string, progress: Partial<Progress>): string {
  const { evaluations = 0, failures = 0, best = Number.NaN, error = Infinity, tolerance = 0 } = progress;
  const parts = [counted(evaluations, 'evaluation'), `${failures} failed`];
  if (!Number.isNaN(best)) parts.push(`${task === 'infer' ? 'best' : 'value'} ${rounded(best, 7)}`);
  parts.push(`error ${Number.isFinite(error) ? rounded(error, 2) : 'unknown'}`);
  return parts.join(', ') + (tolerance > 0 ? ` (tolerance ${rounded(tolerance, 2)})` : '');
}

/** One line that is rewritten on a terminal; plain lines, with the time, in a log. */
export class StatusLine {
  private shownAt = -Infinity;
  private unshown?: string;

  update(text: string): void {
    this.unshown = text;
    if (isLive()) process.stderr.write(CLEAR_LINE + text.slice(0, (process.stderr.columns || Infinity) - 1));
    else if (performance.now() - this.shownAt >= LOG_INTERVAL) this.finish();
  }

  finish(): void {
    if (this.unshown) say(isLive() ? this.unshown : `${new Date().toISOString().slice(0, 19)}Z ${this.unshown}`);
    this.unshown = undefined;
    this.shownAt = performance.now();
  }
}
