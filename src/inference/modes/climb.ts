// A climb is an ordinary fit of a mode, from a seed, in the Voronoi cell of its best point among the known peaks.
import { fromRows, type Matrix, row, selectRows, toRows } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { indicesWhere } from '../../numerics/statistics.js';
import { drawMixture } from '../../sampling/mixture.js';
import { peakOf, rank, restricted } from '../data.js';
import { ownersOf } from '../surrogate/density.js';
import { bulkDepth, DEPTH, SEARCH, slackOf, TEMPERING } from '../tuning.js';
import { imagesOf } from './images.js';
import { measure } from './measure.js';
import { isFar, priorMetric, type Seed } from './seeds.js';
import type { Climb, SearchContext, SearchState, SearchStep } from './state.js';

/** The first points lie this share of the way to the nearest peak. */
const FIRST_STEP = 0.2;

/** The data without the hill-valley tests, which lie between two basins and belong to neither. */
export function withoutHalfways({ data, indexOf }: SearchContext, { halfways }: SearchState) {
  const tests = new Set([...halfways.values()].map(indexOf));
  return restricted(data, (i) => !tests.has(i));
}

/** A seed as high as a mode is taken to have the shape of the main one, or of the one that it is an image of. */
export function startClimb(context: SearchContext, state: SearchState, seed: Seed, random: Random): SearchStep {
  const { space, data, inputs, main, metric, indexOf } = context;
  const centre = row(data.points, seed.index);
  const image = state.images.find(({ choice }) => indexOf(choice) === seed.index);
  const isHigh = data.values[seed.index] > data.best - bulkDepth(space.dimension);
  const gap = Math.sqrt(metric.moved(seed.peak, 1).distances(fromRows([centre]))[0] / inputs.length);
  const wide = priorMetric(space, [...centre.keys()]).moved(centre, FIRST_STEP * gap);
  const shape = [{ weight: 1, gaussian: isHigh ? main.gaussian.moved(centre, 1) : wide }];
  const draws =
    image && isHigh
      ? imagesOf(space, image.symmetry, image.of.population.points)
      : drawMixture(shape, TEMPERING.particles, random);
  const prior = space.logPrior(draws);
  const points = selectRows(
    draws,
    indicesWhere(draws.rows, (i) => prior[i] > -Infinity),
  );
  const tried = { ...state, climbed: [...state.climbed, seed.index] };
  if (points.rows <= 2 * space.dimension) return { state: tried };
  const climb = {
    seed,
    began: data.values.length,
    guess: { particles: { points }, temperature: isHigh ? 1 : undefined },
  };
  const first = toRows(points).slice(0, inputs.length + 1);
  return {
    state: { ...tried, climb, climbs: state.climbs + 1 },
    probes: first.map((point) => ({ point, purpose: 'lead' })),
  };
}

export function continueClimb(context: SearchContext, state: SearchState, climb: Climb, random: Random): SearchStep {
  const { space, data, modes, main, metric } = context;
  const depth = bulkDepth(space.dimension);
  const centre = climb.mode ? peakOf(climb.mode.data) : row(data.points, climb.seed.index);
  const cell = {
    own: 0,
    gaussians: [centre, ...modes.map((mode) => peakOf(mode.data))].map((peak) => metric.moved(peak, 1)),
  };
  const owners = ownersOf(cell.gaussians, data.points);
  // Around an outlier, the older values are the known modes' tails and say nothing of its own.
  const counts = (i: number): boolean => !climb.seed.isSign || i >= climb.began || i === climb.seed.index;
  const own = restricted(withoutHalfways(context, state), (i) => owners[i] === 0 && counts(i));
  const [top] = rank(own, 1).order;
  const ended = {
    ...state,
    climb: undefined,
    inVain: state.inVain + data.values.length - climb.began,
    climbed: [...state.climbed, ...own.finite.filter((i) => i >= climb.began)],
  };
  // It has joined a known basin if it has reached a better evaluation that was already linked to one, or a known mode.
  const isLinked = top === undefined || (top < climb.began && top !== climb.seed.index);
  const isKnown = (at: Matrix): boolean =>
    !isFar(modes, at) &&
    modes.some(({ fit }) => fit.density.surrogate.mean(at)[0] > data.values[top] - slackOf(fit.density.surrogate));
  if (isLinked || isKnown(selectRows(data.points, [top]))) return { state: ended };

  const within = { space, data: own, cell };
  const mode = measure(climb.mode?.fit.next(within, random) ?? context.fitter(climb.guess, within, random), own);
  const { temperature, isSettled, missing } = mode.fit;
  const drop = data.best - own.best;
  const isHeavy = mode.population.logMass > main.population.logMass + Math.log(SEARCH.negligible);
  if (temperature === 1 && isHeavy && (isSettled || drop < depth / 2))
    return { state: { ...ended, inVain: state.inVain, scout: undefined }, found: mode };
  const isHopeless = temperature === 1 ? isSettled : drop > DEPTH.cliff * depth * temperature && missing === 0;
  const isOverdue = data.values.length - climb.began > context.firstClimb + SEARCH.inVain * depth && drop > depth;
  if (isHopeless || isOverdue) return { state: { ...ended, deadEnds: [...state.deadEnds, peakOf(mode.data)] } };
  return { state: { ...state, climb: { ...climb, mode } } };
}
