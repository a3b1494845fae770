// Cools particles on a surrogate, as far as its accuracy allows.
import type { Gaussian } from '../../numerics/gaussian.js';
import { type Matrix, row, selectRows, vector } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { quantile } from '../../numerics/statistics.js';
import { NO_VOLUME } from '../../sampling/importance.js';
import { blended, type Mixture, mainComponent } from '../../sampling/mixture.js';
import { fitProposal, joined, type Population, Sampler } from '../../sampling/smc.js';
import { type Data, peakOf, rank } from '../data.js';
import { boundaryFraction, MARGIN, type SurrogatePosterior, targetOf } from '../surrogate/density.js';
import { bulkDepth, DEPTH, isOn, quadraticTerms, TEMPERING, TRUST_REGION, temperingMargin } from '../tuning.js';

export const PROPOSAL_COMPONENTS = 5;
/** A proposal is fitted to the particles of up to so many iterations at one temperature. */
const POOLED = 3;
/** The surrogate's sd is looked at on so many particles. */
const PROBES = 48;
/** Absorbs the rounding in a product of a temperature and its inverse. */
const NEARLY_ONE = 1 - 1e-9;

/** A mixture, and the particles that it was fitted to. */
export interface Proposal {
  readonly mixture: Mixture;
  readonly populations: readonly Population[];
}

/** Population Monte Carlo (Cappé et al., 2008): a thin curved ridge takes more components than one population can fix. */
export function adapted(before: Proposal | undefined, hot: Population, random: Random): Proposal {
  const alike = before && before.mixture.length > 2 ? before.populations.filter(({ beta }) => beta === hot.beta) : [];
  const populations = [...alike, hot].slice(-POOLED);
  const most = PROPOSAL_COMPONENTS + 4 * (populations.length - 1);
  const warm = alike.length > 0 ? before?.mixture : undefined;
  return { populations, mixture: fitProposal(joined(populations), hot.beta, most, random, warm) };
}

/** Adds a component at each good evaluation that the proposal would miss, so that no mass is lost or ignored. */
export function covering(proposal: Mixture, data: Data, temperature: number): Mixture {
  const { drops, order } = rank(data, temperature);
  const depth = bulkDepth(data.points.columns);
  const good = selectRows(data.points, isOn('covering') ? order.filter((i) => drops[i] < depth) : []);
  const nearest = vector(good.rows, () => Infinity);
  for (const { gaussian } of proposal) gaussian.lowerToDistances(nearest, good);
  const added: Gaussian[] = [];
  for (let i = 0; i < good.rows && added.length < PROPOSAL_COMPONENTS; i++) {
    if (nearest[i] < DEPTH.near * depth) continue;
    added.push(mainComponent(proposal).moved(row(good, i), Math.SQRT1_2));
    added[added.length - 1].lowerToDistances(nearest, good);
  }
  const extra = added.map((gaussian) => ({ weight: 1 / added.length, gaussian }));
  return blended(proposal, extra, added.length / (added.length + PROPOSAL_COMPONENTS));
}

/** Particles at `beta`: the usual number, and two more for each moment that they estimate. */
export function firstPopulation(sampler: Sampler, proposal: Mixture, best: Float64Array, beta: number): Population {
  const count = TEMPERING.particles + 2 * quadraticTerms(best.length);
  let population = sampler.start(proposal, beta, count);
  // The best evaluation has mass, so a narrow enough proposal around it finds some.
  for (let width = 0.1; !population; width /= 10) {
    if (width < Number.EPSILON) throw new RangeError(NO_VOLUME);
    population = sampler.start([{ weight: 1, gaussian: mainComponent(proposal).moved(best, width) }], beta, count);
  }
  return population;
}

/** The surrogate's sd at the first of some points that are in random order. */
export const sdsAt = ({ surrogate }: SurrogatePosterior, points: Matrix): Float64Array =>
  surrogate.predict(selectRows(points, [...Array(Math.min(PROBES, points.rows)).keys()])).sd;

export interface Cooled {
  readonly populations: readonly Population[];
  /** Whether the surrogate's sd is below the temperature at most of the last particles. */
  readonly isAccurate: boolean;
  /** The share of them that lie past the edge of the trust region. */
  readonly pressure: number;
}

/** The largest inverse temperature that may be reached. `dataBeta` is the one at which the evaluations are typical. */
function maxBeta({ isAccurate, pressure }: Omit<Cooled, 'populations'>, currentBeta: number, dataBeta: number): number {
  // Tempering against the trust region's edge would collapse the particles.
  if (pressure >= TRUST_REGION.pressed) return isAccurate ? currentBeta : 0;
  return Math.min(isAccurate ? 1 : dataBeta, TEMPERING.maxCooling * currentBeta);
}

/** Starts a little above `temperature`. An inaccurate surrogate is still cooled to `hottest`, or a wild one would stay hot. */
export function cool(
  density: SurrogatePosterior,
  data: Data,
  { mixture, populations: pooled }: Proposal,
  { temperature, hottest }: { temperature: number; hottest: number },
  random: Random,
): Cooled {
  const margin = temperingMargin(data.points.columns);
  const proposal = covering(mixture, data, temperature);
  const guide = pooled.length > 1 && mixture.length > 1 ? proposal : undefined;
  // Particles run to the outer edge of the classifier's margin, so that what is in doubt there can be measured.
  const sampler = new Sampler(targetOf(density, -MARGIN), random, TEMPERING.moves, guide);
  const populations = [firstPopulation(sampler, proposal, peakOf(data, temperature), 1 / (temperature * margin))];
  for (;;) {
    const last = populations[populations.length - 1];
    const sd = sdsAt(density, last.points);
    const isAccurate = quantile(sd, TEMPERING.accurateShare) * last.beta < 1;
    const state = { isAccurate, pressure: boundaryFraction(density, last.points) };
    const limit = maxBeta(state, 1 / temperature, 1 / hottest);
    if (last.beta === limit || (limit < 1 && last.beta > limit * NEARLY_ONE)) {
      const hot = populations.findLastIndex(({ beta }) => beta * margin * NEARLY_ONE <= last.beta);
      return { populations: populations.slice(Math.max(0, hot)), ...state };
    }
    populations.push(sampler.cool(last, limit));
  }
}
