// From evaluations to a surrogate posterior, at a given temperature and whitened by given particles.

import { selectRows } from '../../../numerics/matrix.js';
import { type Data, rank } from '../../data.js';
import type { FitContext } from '../../parts.js';
import { bulkDepth, DEPTH, isOn, quadraticTerms } from '../../tuning.js';
import { classifierOf } from '../classifier.js';
import type { SurrogatePosterior } from '../density.js';
import { UnionOfBalls } from '../trust-region.js';
import { type WeightedPoints, whiteningOf } from '../whitening.js';
import { THETA, type Training, thinned } from './model.js';
import { type Fitted, refit } from './model-selection.js';
import { noiseBias } from './noise-bias.js';
import { reparameterise } from './optimise.js';
import { QuadraticGp, type Scaling } from './quadratic-gp.js';

export interface Model {
  readonly density: SurrogatePosterior;
  readonly gp: QuadraticGp;
  readonly fitted: Fitted;
  readonly bias?: ReturnType<typeof noiseBias>;
  /** How many values there were at the last fit of the hyperparameters. */
  readonly fittedAt: number;
  /** How many evaluations it has seen, and the indices of its values among them. */
  readonly seen: number;
  readonly finite: readonly number[];
}

interface Context extends FitContext {
  readonly particles: WeightedPoints;
  readonly temperature: number;
  /** Of the trust region, over the root of the bulk's depth. */
  readonly radius: number;
  /** Whether the particles have moved so far that the hyperparameters no longer suit them. */
  readonly isStale: boolean;
}

function trainingOf(
  data: Data,
  indices: readonly number[],
  drops: Float64Array,
  { reference, temperature }: Scaling,
  bias?: Model['bias'],
): Training {
  const points = selectRows(data.points, indices);
  const shifts = bias?.(points);
  const full = DEPTH.near * bulkDepth(data.points.columns);
  return {
    points,
    values: Float64Array.from(
      indices,
      (i, j) => (data.values[i] + data.biasShare * (shifts?.[j] ?? 0) - reference) / temperature,
    ),
    noiseVariance: Float64Array.from(indices, (i) => ((data.records[i].sd ?? 0) / temperature) ** 2),
    shapingNoise: Float64Array.from(indices, (i) => Math.max(0, drops[i] - full) ** 3),
  };
}

/** Up to this many values, every iteration refits; then refits come each time their number grows by REFIT_GROWTH. */
const ALWAYS_REFIT = 40;
const REFIT_GROWTH = 0.1;
/** Past this many, refits grow rarer still. */
const CHEAP_FIT = 200;
/** A value this many sd from its prediction brings the next refit forward. */
const SURPRISE = 5;

function isRefitDue({ fittedAt, seen, gp }: Model, { data, isStale }: Context): boolean {
  const n = data.finite.length;
  const needed = quadraticTerms(data.points.columns);
  const mayBeExact = gp.training.points.rows <= needed + 1 && n > needed;
  const isSurprised = data.finite.some((i) => {
    const { predicted } = data.records[i];
    return (
      i >= seen &&
      predicted &&
      Math.abs(data.values[i] - predicted.mean) * Math.sqrt(predicted.inflation) > SURPRISE * predicted.sd
    );
  });
  const usual = REFIT_GROWTH * Math.max(1, Math.sqrt(n / CHEAP_FIT));
  const soonest = n < CHEAP_FIT ? 0 : usual / 2;
  return n <= ALWAYS_REFIT || mayBeExact || Math.abs(n / fittedAt - 1) >= (isStale || isSurprised ? soonest : usual);
}

/** A value whose shaping noise has grown to the trusted depth teaches nothing. The scale is taken as at most this. */
const STEEPEST_SHAPING = 0.01;
/** The best are always kept: this many times those that fix the quadratic, and some more. */
const KEPT = { times: 1.5, more: 10 };

function learn(
  previous: Model | undefined,
  context: Context,
  drops: Float64Array,
  order: readonly number[],
): Omit<Model, 'density'> {
  const { space, data, particles, temperature } = context;
  const d = space.dimension;
  const counts = { seen: data.values.length, finite: data.finite };
  const isDue = !previous || isRefitDue(previous, context);
  if (!isDue && previous.gp.scaling.temperature === temperature) {
    const fresh = data.finite.slice(previous.finite.length);
    const isExtension = fresh.length > 0 && previous.finite.every((i, j) => data.finite[j] === i);
    if (isExtension)
      return {
        ...previous,
        ...counts,
        gp: previous.gp.extend(trainingOf(data, fresh, drops, previous.gp.scaling, previous.bias)),
      };
  }
  const scaling = { reference: data.values[order[0]], temperature };
  const shaping =
    previous && isOn('dropUseless')
      ? Math.min(STEEPEST_SHAPING, Math.exp(previous.fitted.hyper.theta[THETA.shaping]))
      : 0;
  const isUseful = (i: number, place: number): boolean =>
    place < KEPT.times * quadraticTerms(d) + KEPT.more || shaping * drops[i] ** 1.5 < DEPTH.trusted * bulkDepth(d);
  const bias = previous && temperature === 1 && isOn('noiseBias') ? noiseBias(previous.gp) : undefined;
  const problem = { space, particles, training: trainingOf(data, order.filter(isUseful), drops, scaling, bias) };
  const fitted = isDue
    ? refit(previous?.fitted, { ...problem, training: thinned(problem.training) })
    : { ...previous.fitted, hyper: reparameterise(previous.fitted.hyper, problem) };
  const gp = new QuadraticGp(fitted.hyper, scaling, problem.training);
  return { ...counts, fitted, gp, bias, fittedAt: isDue ? data.finite.length : previous.fittedAt };
}

export function fitQuadraticGp(previous: Model | undefined, context: Context): Model {
  const { space, data, cell, particles, temperature, radius } = context;
  const { drops, order } = rank(data, temperature);
  const learned = learn(previous, context, drops, order);
  const depth = bulkDepth(space.dimension);
  const whitening = whiteningOf(particles);
  const centres = selectRows(
    data.points,
    order.filter((i) => drops[i] < DEPTH.trusted * depth),
  );
  const trustRegion = UnionOfBalls.around(whitening, centres, radius * Math.sqrt(depth));

  const deep = order.filter((i) => drops[i] > DEPTH.cliff * depth);

  // A deep value where the surrogate has mass is past a cliff, which the classifier must follow in its place.
  const predicted = learned.gp.mean(selectRows(data.points, deep));
  const cliffs = deep.filter(
    (i, j) => isOn('cliffs') && drops[i] - (predicted[j] - data.values[i]) / temperature < DEPTH.mass * depth,
  );
  const inside = cliffs.length > 0 ? order.slice(0, -deep.length) : order;
  const classifier = classifierOf(whitening, data.points, inside, [...data.zeros, ...cliffs]);
  // Unless it is exact, a quadratic gets far above the best value only by extrapolating wildly.
  const ceiling =
    learned.gp.isExact || !isOn('ceiling')
      ? undefined
      : { level: data.best + (depth * temperature) / 2, scale: temperature };
  return { ...learned, density: { space, surrogate: learned.gp, trustRegion, classifier, cell, ceiling } };
}
