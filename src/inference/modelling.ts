// From evaluations to a landscape, at a given temperature and in the frame of a given cloud.
import { argmax, type Matrix, row, selectRows, stack, concatenate, vector } from '../numerics/matrix.js';
import type { Landscape } from './landscape.js';
import type { Data } from './ledger.js';
import type { Space } from './space.js';
import { type Fitted, refit } from './surrogate/contest.js';
import { carry } from './surrogate/fitting.js';
import { type Cloud, type Frame, frameOf } from './surrogate/frame.js';
import { observe, quadraticTerms, THETA, type Training } from './surrogate/model.js';
import { learnSupport, reachOf, type Support, whiten } from './surrogate/region.js';
import { type Scaling, Surrogate } from './surrogate/surrogate.js';
import { bulkDepth } from './surrogate/warp.js';
import { K } from './knobs.js';

export interface Model extends Landscape {
  readonly fitted: Fitted;
  /** How many evaluations there were at the last fit of the hyperparameters, and how many the surrogate has seen. */
  readonly fittedAt: number;
  readonly seen: number;
}

export interface Situation {
  readonly space: Space;
  readonly data: Data;
  readonly cloud: Cloud;
  readonly temperature: number;
  /** The radius of the reach. */
  readonly radius: number;
  readonly stale?: boolean;
}

/** Each evaluation's drop in tempered log posterior below the best, and the finite ones from the best down. */
export function rank({ values, logPrior }: Data, temperature: number): { drops: Float64Array; order: number[] } {
  const top = values[argmax(values)];
  const density = vector(values.length, (i) => (values[i] - top) / temperature + logPrior[i]);
  const peak = density[argmax(density)];
  const drops = density.map((value) => peak - value);
  return { drops, order: Array.from(drops.keys()).filter((i) => drops[i] < Infinity).sort((a, b) => drops[a] - drops[b]) };
}

/** Depths, in units of the bulk's: values count fully down to the first; points anchor the reach down to the second. */
const FULL_WEIGHT_DEPTH = 2;
const ANCHOR_DEPTH = 3;
/** A value deeper than this, where the surrogate has mass, is one that it cannot follow: a cliff. */
const CLIFF_DEPTH = 5;

export function trainingOf(data: Data, indices: readonly number[], drops: Float64Array, { reference, temperature }: Scaling): Training {
  const full = (K.full ?? FULL_WEIGHT_DEPTH) * bulkDepth(data.points.columns);
  return {
    points: selectRows(data.points, indices),
    heights: Float64Array.from(indices, (i) => (data.values[i] - reference) / temperature),
    declared: Float64Array.from(indices, (i) => data.variances[i] / temperature ** 2),
    remoteness: Float64Array.from(indices, (i) => Math.max(0, drops[i] - full) ** 3),
  };
}

/** Points with no other within a quarter of the radius: the same reach, for less work. */
function thin(frame: Frame, points: Matrix, radius: number): Matrix {
  const z = whiten(frame, points);
  const kept: number[] = [];
  const isNear = (a: Float64Array, b: Float64Array): boolean => a.reduce((total, value, k) => total + (value - b[k]) ** 2, 0) < (radius / 2.5) ** 2;
  for (let i = 0; i < z.rows; i++) if (!kept.some((j) => isNear(row(z, i), row(z, j)))) kept.push(i);
  return selectRows(points, kept);
}

/** The boundary between the evaluations that `excluded` marks and the other finite ones. */
export function supportOf(frame: Frame, data: Data, excluded: (i: number) => boolean, ignored: (i: number) => boolean = () => false): Support | undefined {
  const allowed = Array.from(data.values.keys()).filter((i) => data.logPrior[i] > -Infinity);
  const outside = allowed.filter(excluded);
  return outside.length > 0 ? learnSupport(frame, data.points, allowed.filter((i) => !excluded(i) && !ignored(i)), outside) : undefined;
}

/** Up to this many evaluations, every round refits; then refits come each time their number grows by REFIT_GROWTH. */
const ALWAYS_REFIT = 40;
const REFIT_GROWTH = 0.1;
/** Past this many, refits grow rarer still. */
const CHEAP_FIT = 200;
/** A value this many sd from its prediction brings the next refit forward. */
const SURPRISE = 5;

function learnSurrogate(previous: Model | undefined, { space, data, cloud, temperature, stale }: Situation, drops: Float64Array, order: number[]): Omit<Model, 'space'> {
  const n = data.values.length;
  const d = space.dimension;
  const needed = quadraticTerms(d);
  const surprised = order.some((i) => {
    const { predicted } = data.records[i];
    return i >= (previous?.seen ?? 0) && predicted && Math.abs(data.values[i] - predicted.mean) * Math.sqrt(predicted.inflation) > SURPRISE * predicted.sd;
  });
  const growth = n / (previous?.fittedAt ?? 0) - 1;
  const usualGrowth = REFIT_GROWTH * Math.max(1, Math.sqrt(n / CHEAP_FIT));
  const mayFixQuadratic = previous && previous.surrogate.training.points.rows <= needed + 1 && order.length > needed;
  const isDue = !previous || n <= ALWAYS_REFIT || mayFixQuadratic || growth >= usualGrowth || ((stale || surprised) && (n < CHEAP_FIT || growth >= usualGrowth / 2));
  if (!isDue && previous.surrogate.scaling.temperature === temperature && previous.seen < n) {
    // Between fits, new points are appended to the factor in O(n²) each.
    const { shape, scaling, training: old, gp } = previous.surrogate;
    const added = trainingOf(data, order.filter((i) => i >= previous.seen), drops, scaling);
    const training = {
      points: stack(old.points, added.points),
      heights: concatenate(old.heights, added.heights),
      declared: concatenate(old.declared, added.declared),
      remoteness: concatenate(old.remoteness, added.remoteness),
    };
    return { ...previous, seen: n, surrogate: new Surrogate(shape, scaling, training, gp.extend(observe(shape, added))) };
  }
  const scaling = { reference: data.values[order[0]], temperature };
  // Points whose discount has grown past the depth of the bulk teach nothing, and only slow the fit.
  const discount = previous ? Math.exp(previous.fitted.shape.theta[THETA.discount]) : 0;
  const useful = order.filter((i, place) => place < 1.5 * needed + 10 || discount * drops[i] ** 1.5 < (K.drop ?? 3) * bulkDepth(d));
  const problem = { space, cloud, training: trainingOf(data, useful, drops, scaling) };
  const fitted = isDue ? refit(previous?.fitted, problem) : { ...previous.fitted, shape: carry(previous.fitted.shape, problem) };
  return { fitted, fittedAt: isDue ? n : previous.fittedAt, seen: n, surrogate: new Surrogate(fitted.shape, scaling, problem.training) };
}

export function buildModel(previous: Model | undefined, situation: Situation): Model {
  const { space, data, cloud, temperature, radius } = situation;
  const { drops, order } = rank(data, temperature);
  const learned = learnSurrogate(previous, situation, drops, order);
  const depth = bulkDepth(space.dimension);
  const frame = frameOf(cloud);
  const anchors = order.filter((i, place) => place === 0 || drops[i] < ANCHOR_DEPTH * depth);
  const reach = reachOf(frame, thin(frame, selectRows(data.points, anchors), radius), radius);

  const isDeep = (i: number): boolean => drops[i] > CLIFF_DEPTH * depth;
  const deep = order.filter(isDeep);
  const predicted = learned.surrogate.mean(selectRows(data.points, deep));
  const cliffs = new Set(deep.filter((i, j) => drops[i] - (predicted[j] - data.values[i]) / temperature < (K.cliff ?? 1.5) * depth));
  const support = supportOf(frame, data, (i) => data.values[i] === -Infinity || cliffs.has(i), (i) => cliffs.size > 0 && isDeep(i));
  return { ...learned, space, reach, support };
}
