// The search for modes that the run has not landed on: leads first, and then probes where they rule out most.
import { argmax, fromRows, sum } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import type { Choice } from '../choice.js';
import type { Data } from '../ledger.js';
import type { Round } from '../round.js';
import { bulkDepth } from '../surrogate/warp.js';
import { cover } from './coverage.js';
import { foresee, trilaterate } from './leads.js';
import { type Scene, sceneOf, suppose } from './scene.js';
import { K } from '../knobs.js';

export interface SearchReport {
  /** Evaluations spent on the search alone. */
  readonly evaluations: number;
  /** Of the places and widths that a further mode could have, the share at which it would have shown in the values. */
  readonly coverage: number;
  readonly description: string;
}

export const NOT_SEARCHED: SearchReport = { evaluations: 0, coverage: 0, description: 'not searched for' };

/** At unit effort: the most evaluations, in depths of the bulk, and the share of supposed modes a probe must rule out. */
const BUDGET = 3;
const LEAST_GAIN = 0.03;
/** A second mode makes a third more likely, so the effort is then multiplied by this. */
const SEVERAL_MODES_EFFORT = 3;
/** Two modes are separate if the surrogate falls by this much at one of these shares of the way between them. */
const VALLEY = 2;
const WAY = [0, 0.3, 0.5, 0.7, 1];
/** A lead that the surrogate predicted to this share of its drop counts as so many that came to nothing. */
const SEEN_THROUGH = 0.1;
const SEEN_THROUGH_WEIGHT = 3;

function hasSeveralModes({ landscape, shape, mixture }: Scene): boolean {
  return mixture.some(({ ellipsoid }) => {
    const path = WAY.map((t) => shape.mean.map((start, k) => start + t * (ellipsoid.mean[k] - start)));
    const heights = landscape.surrogate.mean(fromRows(path));
    return Math.min(...heights) < Math.min(heights[0], heights[WAY.length - 1]) - VALLEY;
  });
}

/** The leads that have been followed since one last turned up a stronger hint. */
function fruitlessLeads({ indices, ratios, isHint, top }: Scene, { records, values }: Data): number {
  const strongest = indices[argmax(ratios.map((ratio, j) => (isHint[j] ? -ratio : -Infinity)))];
  const weights = records.map(({ purpose, predicted }, i) => {
    if (purpose !== 'lead' || !predicted) return 0;
    const wasSeenThrough = Math.abs(predicted.mean - values[i]) < SEEN_THROUGH * (top - values[i]);
    return wasSeenThrough ? SEEN_THROUGH_WEIGHT : Number(i > strongest);
  });
  return sum(weights);
}

export function search(round: Round, data: Data, setting: number, random: Random): { report: SearchReport; choices: Choice[] } {
  if (setting === 0) return { report: NOT_SEARCHED, choices: [] };
  const scene = sceneOf(round, data, random);
  const d = data.points.columns;
  const effort = setting * (hasSeveralModes(scene) ? SEVERAL_MODES_EFFORT : 1);
  const evaluations = data.records.filter(({ purpose }) => purpose === 'search' || purpose === 'lead').length;
  const budget = Math.ceil(effort * (K.budget ?? BUDGET) * bulkDepth(d)) - evaluations;
  const supposed = suppose(scene, random);
  // Trilateration needs about d + 1 distances, and the hints supply half of them.
  const isPatient = fruitlessLeads(scene, data) < effort * (1 + d * (K.pat ?? 0.5));
  const lead = budget > 0 ? (foresee(scene, supposed, random) ?? (isPatient ? trilaterate(scene, random) : undefined)) : undefined;
  const { share, probes } = cover(scene, supposed, (K.gain ?? LEAST_GAIN) / effort, lead ? 0 : budget);

  const spent = `${evaluations} evaluation${evaluations === 1 ? '' : 's'} went on the search; raise \`search\` for more`;
  const description = `one at least half as wide as the main mode would have shown at ${Math.floor(100 * share)}% of its possible places (${spent})`;
  if (K.trace) console.log('   search', 'hints', scene.isHint.filter(Boolean).length, 'effort', effort, 'lead', !!lead, 'cov', share, 'probes', probes.length);
  return { report: { evaluations, coverage: share, description }, choices: lead ? [{ point: lead, purpose: 'lead' }] : probes.map((point) => ({ point, purpose: 'search' })) };
}
