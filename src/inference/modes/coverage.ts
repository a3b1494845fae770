// Where to probe the prior for a mode that nothing hints at. A mode's tail sets a floor under the log likelihood, so a low
// value rules out a ball of places for one. The shape supposed here only places the probes; no claim rests on it.
import type { Gaussian } from '../../numerics/gaussian.js';
import { argmax, clamp, type Matrix, mapEntries, row, selectRows, vector } from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { average, descending, indicesWhere, quantile } from '../../numerics/statistics.js';
import { mainComponent, widened } from '../../sampling/mixture.js';
import { priorPoints } from '../acquisition/initial-design.js';
import { type Data, peakOf, rank } from '../data.js';
import type { Mode } from '../parts.js';
import { decisionValues } from '../surrogate/classifier.js';
import { bulkDepth, SEARCH, temperingMargin } from '../tuning.js';
import { gaussianDrops } from './seeds.js';

/** Modes are supposed at this many places, and the probe is the best of so many. */
const PLACES = 512;
const TRIES = 48;

/** Modes as high as the best value, at these places, of this shape, and log-uniform in width down to `narrowest` times it. No drop counts as more than `deepest`. */
function supposedModes(places: Matrix, shape: Gaussian, narrowest: number, data: Data, deepest = Infinity) {
  const [z, evaluated] = [shape.whiten(places), shape.whiten(data.points)];
  const { drops } = rank(data, 1);
  /** Lowers each place's squared width of the narrowest mode that would have shown, given a drop at a whitened point. */
  const lower = (squares: Float64Array, at: Float64Array, drop: number): Float64Array => {
    // A zero is taken as a value at the edge of the bulk, which is all that a mode's own support need reach.
    const reach = 2 * (drop < Infinity ? clamp(drop, 1, deepest) : bulkDepth(at.length));
    for (let j = 0; j < z.rows; j++) {
      let square = 0;
      for (let k = 0; k < at.length; k++) square += (z.data[j * at.length + k] - at[k]) ** 2;
      if (square < reach * squares[j]) squares[j] = square / reach;
    }
    return squares;
  };
  const shareOf = (square: number): number => clamp(Math.log(square) / (2 * Math.log(narrowest)), 0, 1);
  const squares = vector(places.rows, () => 1);
  for (const i of [...data.finite, ...data.zeros]) lower(squares, row(evaluated, i), drops[i]);
  const shown = squares.map(shareOf);
  /** What a drop at place j would add to the mean share. Its own place is left out, as it stands for no volume. */
  const gainAt = (j: number, drop: number): number => {
    const after = lower(squares.slice(), row(z, j), drop);
    let gain = 0;
    for (let i = 0; i < z.rows; i++) if (i !== j && after[i] < squares[i]) gain += shareOf(after[i]) - shown[i];
    return gain / places.rows;
  };
  return { shown, gainAt };
}

/** The places, each with some coordinates of the mode's peak for its own, where the prior allows that. */
function aliasesOf({ fit, data }: Mode, places: Matrix, random: Random): Matrix {
  const peak = peakOf(data);
  const aliases = mapEntries(places, (x, k) => (random.uniform() < SEARCH.sharedShare ? peak[k] : x));
  const prior = fit.density.space.logPrior(aliases);
  const allowed = indicesWhere(aliases.rows, (j) => prior[j] > -Infinity);
  return selectRows(aliases, allowed);
}

/** The share of the supposed modes that would have shown, and the probe that would add most to that. */
export function coverageOf(main: Mode, modes: readonly Mode[], data: Data) {
  const { space, classifier, surrogate } = main.fit.density;
  // The particles' Gaussian overstates a curved mode, or several, so a component of the proposal may be the better guide.
  const part = mainComponent(widened(main.fit.proposal, temperingMargin(space.dimension) ** -0.5));
  const shape = part.logVolume < main.gaussian.logVolume - 1 ? part : main.gaussian;
  // The same places every time, so that two coverages can be compared.
  const random = new Random(0);
  const anywhere = priorPoints(space, PLACES, random);
  const overall = supposedModes(anywhere, shape, SEARCH.narrowest, data);

  // A probe is expected to fall as far short of a Gaussian's drop as the farthest evaluations did.
  const [expected, { drops }] = [gaussianDrops(modes, data.points), rank(data, 1)];
  const farthest = descending(expected)
    .filter((i) => drops[i] < Infinity)
    .slice(0, 2 * bulkDepth(space.dimension));
  const shortfall = Math.min(
    1,
    quantile(
      Float64Array.from(farthest, (i) => drops[i] / expected[i]),
      0.5,
    ) ?? 1,
  );
  // Nor is a drop expected to be less than where the likelihood has levelled off.
  const level =
    quantile(
      drops.filter((drop, i) => expected[i] > SEARCH.unexplained * Math.max(drop, 1)),
      0.5,
    ) ?? 0;
  // If the likelihood levels off, a value shows only a mode close by, and just the likeliest can be sought: aliases, which
  // are as wide as the main mode and share some of its coordinates. A far deeper value is then on a wall that is
  // steeper than any Gaussian, and rules out no more than the others.
  const isBounded = shortfall < 1 / SEARCH.unexplained && level > bulkDepth(space.dimension);
  const places = isBounded ? aliasesOf(main, anywhere, random) : anywhere;
  const { shown, gainAt } = isBounded ? supposedModes(places, shape, SEARCH.narrowestAlias, data, 2 * level) : overall;

  const decisions = classifier && decisionValues(classifier, places);
  const atPlaces = surrogate.isExact
    ? surrogate.mean(places).map((mean) => data.best - mean)
    : gaussianDrops(modes, places).map((drop) => Math.max(shortfall * drop, Math.min(drop, level)));
  const tries = descending(shown.map((share) => -share)).slice(0, TRIES);
  const gains = tries.map((j) => gainAt(j, decisions && decisions[j] < 0 ? Infinity : atPlaces[j]));
  const best = argmax(gains);
  return {
    ...{ isBounded, coverage: average(overall.shown) || 0, covered: average(shown) },
    ...{ gain: gains[best] ?? 0, probe: row(places, tries[best] ?? 0) },
  };
}
