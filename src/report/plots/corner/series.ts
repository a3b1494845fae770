// The results that a corner plot shows, and their draws.
import { flatten } from '../../../distributions/layout.js';
import type { AnyPosterior, Posterior } from '../../../inference/result/posterior.js';
import type { DerivedSummary } from '../../../inference/result/run-info.js';
import type { Point } from '../../../inference/space.js';
import { checkFinite, checkInteger, isRecord, show } from '../../../numerics/checks.js';
import type { Attributes } from '../../markup.js';
import { checkPosterior } from '../../results.js';
import { SERIES } from '../../svg/marks.js';
import { type Column, entryOf } from '../parameters.js';

/** Results to overlay, by their labels in the legend. Equally weighted draws from any sampler will do for one. */
export type Overlay = Readonly<
  Record<string, AnyPosterior | readonly Readonly<Record<string, number | readonly number[]>>[]>
>;

export interface Series {
  /** Absent for a result that is not part of an overlay. */
  readonly label?: string;
  readonly posterior?: Posterior;
  readonly names: readonly string[];
  readonly style: Attributes;
  /** How many of the draws are not repeats. */
  readonly distinct: number;
  /** The draws of one of the names. Those of a derived quantity are NaN where it has no value. */
  column(name: string): Float64Array;
}

/** The summaries of the derived quantities that vary, and so can be plotted, by the keys of their draws. */
export const derivedIn = (posterior?: Posterior): Record<string, DerivedSummary> =>
  Object.fromEntries(
    Object.entries(posterior?.derived ?? {}).flatMap(([name, own]) =>
      own.upper95 > own.lower95 ? [[posterior?.columnOf(name), own]] : [],
    ),
  );

const MAX_DRAWS = 1_000_000;
/** Fewer draws than this say nothing of a 95% contour. */
const MIN_DRAWS = 100;

/** A draw beyond the stored ones emulates a simulator's whole output several times. At most this many numbers in all. */
const OUTPUT_NUMBERS = 2e7;

/** The contours of a run that has not converged are rough anyway, and get this share of the draws. */
const UNCONVERGED = 0.25;

/** A draw costs more, and a panel is smaller, the more parameters there are. */
function defaultDraws({ names, derived, records, converged }: Posterior): number {
  const outputs = records.find(({ output }) => output)?.output?.length ?? 1;
  const wanted = Math.min(240_000 / (names.length + Object.keys(derived).length), OUTPUT_NUMBERS / outputs);
  return Math.round(Math.max(4000, Math.min(wanted, 40_000) * (converged ? 1 : UNCONVERGED)));
}

function seriesOf(entry: unknown, style: Attributes, count?: number, label?: string): Series {
  const name = label === undefined ? 'posterior' : show(label);
  if (!Array.isArray(entry)) {
    const posterior = checkPosterior(name, entry);
    const names = [...posterior.names, ...Object.keys(derivedIn(posterior))];
    const columns = posterior.columns(count ?? defaultDraws(posterior));
    const distinct = new Set(columns[names[0]]).size;
    return { label, posterior, names, style, distinct, column: (own) => new Float64Array(columns[own]) };
  }
  checkInteger(`the number of draws in ${name}`, entry.length, MIN_DRAWS);
  if (!isRecord(entry[0]))
    throw new TypeError(`${name} must be a list of draws such as [{ mass: 1.2 }, …], not ${show(entry)}`);
  const draws: Point[] = entry.map((draw) => flatten(draw ?? {}));
  const column = (own: string): Float64Array =>
    Float64Array.from(draws, (draw, i) =>
      Number.isFinite(draw[own]) ? draw[own] : checkFinite(`${name}[${i}].${own}`, draw[own]),
    );
  const names = Object.keys(draws[0]);
  return { label, names, style, distinct: new Set(draws.map((draw) => draw[names[0]])).size, column };
}

export function readSeries(given: unknown, count?: number): Series[] {
  if (count !== undefined) checkInteger('draws', count, MIN_DRAWS, MAX_DRAWS);
  if (Array.isArray(given)) throw new TypeError("give each result a label: cornerPlot({ 'Model A': a, 'Model B': b })");
  const isOverlay = isRecord(given) && Object.getPrototypeOf(given) === Object.prototype && !('format' in given);
  if (!isOverlay) return [seriesOf(given, SERIES[0], count)];
  return overlaid(Object.entries(given), count);
}

export function overlaid(entries: readonly (readonly [label: string, result: unknown])[], count?: number): Series[] {
  checkInteger('the number of results', entries.length, 1, SERIES.length);
  return entries.map(([label, entry], i) => seriesOf(entry, SERIES[i], count, label));
}

export const namesIn = (series: readonly Series[]): string[] => [...new Set(series.flatMap(({ names }) => names))];

/** Absent if the series has no such parameter. */
export function columnOf({ column, names, posterior }: Series, name: string): Column | undefined {
  if (!names.includes(name)) return undefined;
  const prior = entryOf(posterior?.priors, name);
  return { values: column(name), prior, isDerived: posterior !== undefined && !prior };
}
