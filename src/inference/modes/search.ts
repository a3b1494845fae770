// The search for further modes. It takes the first of its stages that has anything to do, until none has.
import { fromRows, row, sum } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { peakOf, restricted } from '../data.js';
import type { Choice } from '../parts.js';
import { ownersOf } from '../surrogate/density.js';
import { bulkDepth, DEPTH, isOn, quadraticTerms, SEARCH } from '../tuning.js';
import { hasPlateau } from '../validation/plateau.js';
import { continueClimb, startClimb, withoutHalfways } from './climb.js';
import { coverageOf } from './coverage.js';
import { frontierProbes } from './frontier.js';
import { imagesOf, symmetriesOf } from './images.js';
import { scanProbes } from './scans.js';
import { isFar, ridgesOf, type Seed, seedsOf } from './seeds.js';
import type { SearchContext, SearchState, SearchStep } from './state.js';

/** Gives the next step, which may only change the state, or undefined if the stage has nothing to do. */
export type SearchStage = (context: SearchContext, state: SearchState, random: Random) => SearchStep | undefined;

/** One call at each image of a known mode, unless the surrogate can tell what is there. */
export const imageStage: SearchStage = ({ space, modes, inputs, effort }, state) => {
  if (state.imaged >= modes.length || !isOn('images')) return undefined;
  const seen = new Set<string>();
  // An exact fit rules out a true image, but not a narrower mode there. In a plane, probes are spent on those anyway.
  const seeksNarrow = inputs.length <= 2 && modes[0].fit.density.surrogate.isExact;
  const images = modes.slice(state.imaged).flatMap((of) => {
    const open = symmetriesOf(space, inputs).flatMap((symmetry) => {
      const image = imagesOf(space, symmetry, fromRows([peakOf(of.data)]));
      const isNew = !seen.has(String(image.data)) && seen.add(String(image.data));
      const isOpen = isNew && space.logPrior(image)[0] > -Infinity && isFar(modes, image);
      if (!isOpen || (!seeksNarrow && of.fit.density.surrogate.extrapolatesTo(image))) return [];
      return [{ choice: { point: image.data, purpose: 'search' as const }, symmetry, of }];
    });
    return open.slice(0, Math.ceil(effort * bulkDepth(inputs.length)));
  });
  return {
    state: { ...state, imaged: modes.length, images: [...state.images, ...images] },
    probes: images.map(({ choice }) => choice),
  };
};

/** Climbs from a seed that stands out, or that a valley parts from its peak. The others get the hill-valley test. */
export const seedStage: SearchStage = (context, state, random) => {
  const { space, data, modes, main, metric, inputs, effort, indexOf } = context;
  const { surrogate } = main.fit.density;
  // Where there are several modes there are often more.
  const isEager = context.known > 1 && state.climbs < effort * SEARCH.severalModes * context.known;
  const peaks = [...modes.map((mode) => peakOf(mode.data)), ...state.deadEnds];
  const seeds = seedsOf(modes, peaks, withoutHalfways(context, state), metric, isEager).filter(
    ({ index }) => !state.climbed.includes(index),
  );
  const midway = ({ index, peak }: Seed): Float64Array => space.between(row(data.points, index), peak, 0.5);
  /** The hill-valley test costs no call where the surrogate can tell its outcome, and does not underrate the seed. */
  const isUphill = (seed: Seed): boolean => {
    const [at, value] = [midway(seed), data.values[seed.index]];
    if (!surrogate.extrapolatesTo(fromRows([at]))) return false;
    const [between, own] = surrogate.mean(fromRows([at, row(data.points, seed.index)]));
    return between > value && own > value - 1 - SEARCH.underrated * (data.best - value);
  };
  const sign = seeds.find((seed) => {
    const { index, isSign } = seed;
    const halfway = state.halfways.get(index);
    const level = data.values[(halfway && indexOf(halfway)) ?? -1];
    return (isSign && !isUphill(seed)) || level < data.values[index] - 1 - DEPTH.trusted * surrogate.noiseSd;
  });
  // A rugged likelihood has no end of signs, so climbs may waste only so many calls. A seed as high as a mode is no waste.
  const depth = bulkDepth(inputs.length);
  const isAffordable = state.inVain < effort * (context.firstClimb + SEARCH.inVain * depth) * modes.length;
  if (sign && (isAffordable || data.values[sign.index] > data.best - depth))
    return startClimb(context, state, sign, random);

  const seed = seeds.find(({ index }) => !state.halfways.has(index));
  if (!seed || !isOn('valleys')) return undefined;
  const allowance =
    effort * modes.length * (inputs.length + 1) + SEARCH.valleyShare * (state.alongRidges + state.covered.length);
  if ((state.halfways.size >= allowance || !isAffordable) && data.values[seed.index] < data.best - depth)
    return undefined;
  const choice: Choice = { point: midway(seed), purpose: 'search' };
  const probes = space.logPrior(fromRows([choice.point]))[0] > -Infinity && !isUphill(seed) ? [choice] : [];
  return { state: { ...state, halfways: new Map([...state.halfways, [seed.index, choice]]) }, probes };
};

/** The calls that a search may make with no sign of a mode: more, the harder the known ones were to reach and to learn. */
function allowanceOf(
  { data, inputs, effort, firstClimb, designSize }: SearchContext,
  { evaluations }: SearchState,
): number {
  const forShape = data.values.length - evaluations - SEARCH.smoothPeak * quadraticTerms(inputs.length);
  return (
    effort *
    Math.min(1, SEARCH.ridgeInputs / inputs.length) *
    (SEARCH.climbShare * Math.max(0, firstClimb - designSize) + SEARCH.shapeShare * Math.max(0, forShape))
  );
}

/** A copy of the main mode that learns from the search's probes, so that the mode itself stays as it is. */
function scoutOf({ space, data, main }: SearchContext, { scout }: SearchState) {
  const { cell } = main.fit.density;
  const owners = cell && ownersOf(cell.gaussians, data.points);
  const own = restricted(data, (i) => owners?.[i] === cell?.own);
  const isCurrent = !scout || scout.data.values.length === data.values.length;
  return { fit: isCurrent ? (scout ?? main).fit : scout.fit.extended({ space, data: own, cell }), data: own };
}

/** Scans the axes through the main mode, until a scan has nothing to probe or has had a few calls for each parameter. */
export const scanStage: SearchStage = (context, state) => {
  const { main, inputs, effort } = context;
  if (!isOn('scans') || state.hasScanned || state.alongAxes >= effort * 2 * bulkDepth(inputs.length)) return undefined;
  const scout = scoutOf(context, state);
  const probes = scanProbes(scout.fit.density, peakOf(main.data), inputs);
  const alongAxes = state.alongAxes + probes.length;
  return {
    state: { ...state, scout: alongAxes > 0 ? scout : state.scout, alongAxes, hasScanned: probes.length === 0 },
    probes,
  };
};

/** Follows the main mode's ridges, down to `saddle` nats and one for each parameter. The `fewest` calls are always allowed,
 * and with a `recent` share of the evaluations to judge by, ridges are pursued from their tips for as long as one is open. */
export const ridgeStage =
  ({ saddle, fewest = 0, recent = 0 }: { saddle: number; fewest?: number; recent?: number }): SearchStage =>
  (context, state, random) => {
    const { data, modes, main, metric, inputs, effort } = context;
    if (!isOn('frontier') || main.fit.density.surrogate.isExact) return undefined;
    const n = data.values.length;
    // With more parameters, the tails of any skewed mode look like open ridges.
    const { tips = [], isOpen } =
      recent > 0 && inputs.length <= SEARCH.ridgeInputs
        ? ridgesOf(modes, data, saddle + inputs.length, Math.min(state.alongRidges, recent * n))
        : {};
    const allowance = Math.max(allowanceOf(context, state) - bulkDepth(inputs.length), effort * fewest);
    if (state.alongRidges >= allowance && !isOpen) return undefined;
    const scout = scoutOf(context, state);
    const probes = frontierProbes(
      scout.fit.density,
      scout.data,
      tips,
      metric,
      saddle,
      Math.ceil(SEARCH.batchShare * n),
      random,
    );
    return probes.length > 0
      ? { state: { ...state, scout, alongRidges: state.alongRidges + probes.length }, probes }
      : undefined;
  };

/** Probes the prior, for as long as a probe rules out enough places for its cost. */
export const priorStage: SearchStage = ({ data, modes, main, known, effort }, state) => {
  const { coverage, covered, gain, probe, isBounded } = coverageOf(main, modes, data);
  const d = data.points.columns;
  // A further mode is likelier if there are several peaks already. Aliases are sought hard if the parameters are few
  // enough, unless a plateau has had the prior covered.
  const peaks = known + Math.min(1, state.deadEnds.length);
  const odds = effort * peaks ** 2 * (isBounded && d < SEARCH.coverable && !hasPlateau(data) ? SEARCH.aliasOdds : 1);
  // A probe is expected to add little more than the last few did.
  const window = Math.ceil(2 * Math.sqrt(odds));
  const history = [...state.covered, covered];
  const added = history.map((share, j) => Math.abs(share - history[j - 1])).slice(-window);
  // The first share has none before it, so until the window is full the sum is NaN, and sets no bound.
  const rate = Math.min(gain, (2 * sum(added)) / window || Infinity);
  const allowance = Math.sqrt(odds) * Math.max(SEARCH.fewestProbes, (data.values.length - state.evaluations) / 2);
  const price = SEARCH.coverageGain * Math.min(d, SEARCH.coverable) ** 2;
  if (!(isOn('coverage') && state.covered.length < allowance && rate * odds > price))
    return { state: { ...state, coverage }, isLast: true };
  return {
    state: { ...state, coverage, covered: history },
    probes: [{ point: probe, purpose: 'search' }],
  };
};

export function advanceSearch(
  stages: readonly SearchStage[],
  context: SearchContext,
  before: SearchState,
  random: Random,
): SearchStep {
  for (let state = before; ; ) {
    let step = state.climb && continueClimb(context, state, state.climb, random);
    for (const stage of stages) step ??= stage(context, state, random);
    if (!step) return { state };
    if (step.probes?.length || step.found || step.state.climb || step.isLast) return step;
    state = step.state;
  }
}
