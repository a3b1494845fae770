// Which points to evaluate next, given a round.
import { selectBatch } from '../active/batch.js';
import { argmax, concatenate, fromRows, type Matrix, matrix, row, stack, vector } from '../numerics/matrix.js';
import { resample } from '../numerics/moments.js';
import type { Random } from '../numerics/random.js';
import type { Method } from './methods.js';
import { quadraticTerms } from './surrogate/model.js';
import type { Purpose } from './ledger.js';
import { EXACT, FEWEST_CHECKS } from './stopping.js';
import type { Round } from './round.js';
import { targetOf } from './landscape.js';
import { Ellipsoid } from './sampling/mixture.js';
import { logDensity } from './sampling/particles.js';
import { supportLevel } from './surrogate/region.js';
import { K } from './knobs.js';

export interface Choice {
  /** In working coordinates. */
  readonly point: ArrayLike<number>;
  readonly purpose: Purpose;
}

/** Of this many particles in the classifier's margin, the one nearest its boundary is evaluated. */
const BOUNDARY_TRIES = 6;

/** Points that halve the doubt about where the likelihood falls to zero. */
function onBoundary({ model: { support }, assessment, population }: Round, count: number, random: Random): Choice[] {
  if (!support || count === 0) return [];
  const points = stack(assessment.candidates.points, population.points);
  const levels = supportLevel(support, points);
  const doubtful = random.shuffle(Array.from(levels.keys()).filter((i) => levels[i] < 1));
  const size = Math.min(K.tries ?? BOUNDARY_TRIES, Math.floor(doubtful.length / count));
  return Array.from({ length: size > 0 ? count : 0 }, (_, j) => {
    const group = doubtful.slice(j * size, (j + 1) * size);
    return { point: row(points, group[argmax(group.map((i) => -Math.abs(levels[i])))]), purpose: 'boundary' };
  });
}

/** A climb takes the best of this many steps from the best evaluation, of a length down to this share of the cloud's. */
const CLIMB_TRIES = 48;
const SHORTEST_CLIMB = 0.15;

/** While the run is hot, the peak is worth more than its variance says: steps uphill from the best evaluation. */
function climb({ model, cloud, summit, temperature }: Round, count: number, random: Random): Choice[] {
  if (count === 0) return [];
  const shape = Ellipsoid.around(cloud.points, cloud.weights);
  const target = targetOf(model, 0);
  return Array.from({ length: count }, (): Choice[] => {
    const length = (K.longest ?? 1) * (K.shortest ?? SHORTEST_CLIMB) ** random.uniform();
    const tries = K.ctries ?? CLIMB_TRIES;
    const steps = matrix(tries, summit.length, vector(tries * summit.length, (at) => summit[at % summit.length]));
    for (let i = 0; i < tries; i++) shape.scatter(steps, i, length, random);
    const density = logDensity(target(steps), 1 / temperature);
    const best = argmax(density);
    return density[best] > -Infinity ? [{ point: row(steps, best), purpose: 'climb' }] : [];
  }).flat();
}

/** Batches grow with the run, so that the overhead stays in proportion, and overshoot its end by at most this share. */
const BATCH_SHARE = 0.05;

/** How many points to choose in one round, if only one is wanted now. */
export function batchSize({ evaluations, assessment, model, isExcursion }: Round, usable: number, tolerance: number): number {
  const size = Math.max(1, Math.floor(evaluations * (K.batch ?? BATCH_SHARE)));
  // Nothing can be certain until the quadratic is fixed, and with one value more it may all be.
  const missing = quadraticTerms(model.space.dimension) + 1 - usable;
  if (missing > 0) return Math.min(missing, Math.max(size, model.space.dimension >> 1));
  return isExcursion || assessment.surrogateError < EXACT * tolerance ? Math.min(size, FEWEST_CHECKS) : size;
}

/** Up to `count` points, given those `pending`. */
export function choose(round: Round, { acquisition, anneals }: Method, count: number, underWay: Matrix, random: Random): Choice[] {
  const { assessment, temperature, model } = round;
  const { candidates, levels, surrogateError, boundaryError } = assessment;
  const share = temperature > 1 ? Math.min(0.3, assessment.doubt) : boundaryError / (boundaryError + surrogateError) || 0;
  const boundary = onBoundary(round, Math.min(count, Math.floor(count * (surrogateError < 1e-4 && assessment.doubt > 0.07 ? 1 : Math.min(K.bshare ?? 0.75, share)) + random.uniform())), random);

  const climbs = anneals && temperature > 1 ? climb(round, Math.min(count - boundary.length, Math.floor(count * (K.climb ?? 0.4) + random.uniform())), random) : [];
  const pending = climbs.length > 0 ? stack(underWay, fromRows(climbs.map(({ point }) => point))) : underWay;

  const m = levels.length;
  const points = stack(candidates.points, pending);
  const covariance = pending.rows === 0 ? { ...assessment.covariance, data: assessment.covariance.data.slice() } : model.surrogate.covariance(points);
  if (pending.rows > 0) for (let at = 0; at < covariance.data.length; at++) covariance.data[at] /= temperature ** 2;
  const none = new Float64Array(pending.rows);
  const logPosterior = concatenate(logDensity(candidates, 1 / temperature), none);
  const noise = vector(points.rows, () => (model.surrogate.typicalNoise / temperature) ** 2);
  const view = { covariance, noise, logPosterior, weights: concatenate(assessment.hopefulWeights, none), dimension: points.columns };
  const taken = Array.from(none, (_, j) => m + j);

  const score = (): Float64Array => {
    const scores = Float64Array.from(acquisition(view));
    if (scores.length !== points.rows) throw new RangeError(`acquisition gave ${scores.length} scores for ${points.rows} candidates`);
    return scores.map((value, j) => (levels[j] > 0 ? value : -Infinity));
  };
  const chosen = selectBatch(view, score, count - boundary.length - climbs.length, taken);
  // If no candidate has a score, a draw from the mass is the best that can be done.
  if (chosen.length + boundary.length + climbs.length === 0) chosen.push(resample(assessment.weights, 1, random.uniform())[0]);
  return [...climbs, ...boundary, ...chosen.map((j): Choice => ({ point: row(points, j), purpose: 'learn' }))];
}

