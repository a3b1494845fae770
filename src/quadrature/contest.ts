// Kernels compete by their evidence. Those far behind sit out until there are many more data.
import type { Measure } from '../distributions/measures.js';
import type { Data } from './belief.js';
import type { Surrogate } from './cubature.js';
import { type Family, type Fit, Hyperposterior } from './fit.js';
import { type Lens, plainLens, stretchedLens, turnedLens } from './lenses.js';

export interface Entrant {
  readonly name: string;
  readonly family: Family;
  readonly view: 'plain' | 'stretched' | 'turned';
}

export interface Entry {
  readonly entrant: Entrant;
  readonly lens: Lens;
  readonly fit: Fit;
  /** The fitted mean, in the chart's coordinates. */
  readonly mean: Surrogate;
  /** The log evidence, less the price of any fitted axes. */
  readonly score: number;
}

/** An entrant's last fit, and how far its score was then behind the best. */
export interface Standing extends Entry {
  readonly deficit: number;
  /** The power of two that the values were in. */
  readonly exponent: number;
}

/** An entrant this far behind sits out until the data double, or quadruple if it lost this much for each node. */
const MARGIN = 8;
const HOPELESS = 0.5;
/** Likelihood evaluations in a first search, and in one that starts from the last stage's answer. */
const COLD_SEARCH = 20;
const WARM_SEARCH = 8;
/** The log evidence that a fitted direction must win for each of its free angles. */
const ANGLE_PRICE = 2;

/** Past this many nodes a fit is slow and the ranking has settled, so only the contenders go on. */
const SETTLED = 512;

/** A fall in the log evidence for each node that is more than chance. */
const UPSET = 0.5;

const perNode = ({ score, fit }: Entry, exponent: number): number => score / fit.process.x.rows - exponent * Math.LN2;

function sitsOut({ deficit, fit }: Standing, n: number): boolean {
  if (n > SETTLED) return deficit > MARGIN;
  const then = fit.process.x.rows;
  return deficit > MARGIN && n < then * (deficit > HOPELESS * then ? 4 : 2);
}

/** The standings given values `y` at `x`, in the order of the entrants. Plain ones must come before turned ones. */
export function compete(
  entrants: readonly Entrant[],
  measure: Measure,
  { x, y, exponent }: Omit<Data, 'logs'>,
  earlier: readonly (Standing | undefined)[] = [],
): (Standing | undefined)[] {
  let leader: Entry | undefined;
  const enter = (entrant: Entrant, lens: Lens, last?: Entry): Entry => {
    const posterior = new Hyperposterior(entrant.family, lens.map(x), y, 2 ** exponent);
    const fit = posterior.mode(last?.fit.theta, last ? WARM_SEARCH : COLD_SEARCH);
    const price = entrant.view === 'turned' ? ANGLE_PRICE * (x.columns - 1) : 0;
    return { entrant, lens, fit, mean: (points) => fit.process.mean(lens.map(points)), score: fit.evidence - price };
  };
  const fixedLens = ({ view }: Entrant) => (view === 'plain' ? plainLens : stretchedLens)(measure);
  // The best entrant on plain axes always goes on, as the others are checked against it.
  const anchor = ranking(earlier).find(({ entrant }) => entrant.view === 'plain');
  const renewed = anchor && enter(anchor.entrant, anchor.lens, anchor);
  // Evidence for each node rises as nodes are added. If it falls, they have shown something new, and all start afresh.
  const upset = anchor && renewed && perNode(renewed, exponent) < perNode(anchor, anchor.exponent) - UPSET;
  const entries = entrants.map((entrant, m) => {
    const last = upset && earlier[m] !== anchor ? undefined : earlier[m];
    if (last && last !== anchor && sitsOut(last, x.rows)) return undefined;
    let entry: Entry;
    if (entrant.view === 'turned') {
      const guide = last?.deficit === 0 ? last : (leader ?? earlier.find((standing) => standing?.deficit === 0));
      if (!guide || x.rows < 2 * (x.columns + 2)) return undefined;
      entry = enter(entrant, turnedLens(measure, guide.mean, x), last);
      // A fit along nearly the right axes has much better gradients, so one that is in the running is turned again.
      if (entry.score > (leader?.score ?? -Infinity) - MARGIN) {
        const again = enter(entrant, turnedLens(measure, entry.mean, x), entry);
        if (again.score > entry.score) entry = again;
      }
    } else entry = (last === anchor && renewed) || enter(entrant, fixedLens(entrant), last);
    if (!leader || entry.score > leader.score) leader = entry;
    return entry;
  });
  const best = leader?.score ?? 0;
  return entries.map((entry, m) => (entry ? { ...entry, deficit: best - entry.score, exponent } : earlier[m]));
}

/** The standings of the latest stage, the best first. */
export function ranking(standings: readonly (Standing | undefined)[]): Standing[] {
  const size = (standing?: Standing) => standing?.fit.process.x.rows ?? 0;
  const n = Math.max(1, ...standings.map(size));
  return standings
    .filter((standing): standing is Standing => size(standing) === n)
    .sort((a, b) => a.deficit - b.deficit);
}
