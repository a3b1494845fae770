// Which points to evaluate next, given a round.
import { selectBatch } from '../active/batch.js';
import { argmax, concatenate, fromRows, type Matrix, matrix, row, stack, vector } from '../numerics/matrix.js';
import { resample } from '../numerics/moments.js';
import type { Random } from '../numerics/random.js';
import type { Method } from './methods.js';
import { quadraticTerms } from './surrogate/model.js';
import type { Data, Purpose } from './ledger.js';
import { rank } from './modelling.js';
import { EXACT, FEWEST_CHECKS } from './stopping.js';
import type { Round } from './round.js';
import { targetOf } from './landscape.js';
import { Ellipsoid } from './sampling/mixture.js';
import { logDensity } from './sampling/particles.js';
import { supportLevel } from './surrogate/region.js';
import { bulkDepth } from './surrogate/warp.js';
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
export function batchSize({ evaluations, assessment, model }: Round, usable: number, tolerance: number): number {
  const size = Math.max(1, Math.floor(evaluations * (K.batch ?? BATCH_SHARE)));
  // Nothing can be certain until the quadratic is fixed, and with one value more it may all be.
  const missing = quadraticTerms(model.space.dimension) + 1 - usable;
  if (missing > 0) return Math.min(missing, Math.max(size, model.space.dimension >> 1));
  return assessment.surrogateError < EXACT * tolerance ? Math.min(size, FEWEST_CHECKS) : size;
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

/** Noise above this sd could be hiding structure that matters. It is tested by this many pairs of close points. */
const SUSPECT_NOISE = 0.05;
const TWINS = 2;
/** How far a twin lies toward a particle: too close for any smooth function to differ. */
const TWIN_STEP = 1e-3;

/** Tells noise from structure that is too fine for the surrogate: only noise makes two close points disagree. */
export function twin({ model, population }: Round, data: Data, random: Random): Choice[] {
  const made = data.records.filter(({ purpose }) => purpose === 'noise').length;
  if (model.surrogate.noise < SUSPECT_NOISE || made >= TWINS) return [];
  return rank(data, 1).order.slice(made + 1, TWINS + 1).map((i) => {
    const toward = row(population.points, random.integer(population.points.rows));
    return { point: row(data.points, i).map((value, k) => value + TWIN_STEP * (toward[k] - value)), purpose: 'noise' };
  });
}

/** The classifier is believed once this many points running, each just beyond its margin, were indeed zero. */
const BEYOND_CHECKS = 2;
/** How far particles are scattered to find such points, in their own sds. */
const BEYOND_STEP = 0.7;

/** Tests the classifier where it would cost most if wrong: at the likeliest point that it shuts out on least evidence. */
export function beyond({ model, population }: Round, data: Data, random: Random): Choice[] {
  const { support, surrogate, space } = model;
  const checks = data.values.filter((_, i) => data.records[i].purpose === 'beyond');
  const passed = checks.length - 1 - checks.findLastIndex((value) => value > -Infinity);
  if (!support || passed >= (K.beyond ?? BEYOND_CHECKS)) return [];
  const shape = Ellipsoid.around(population.points);
  const points = { ...population.points, data: population.points.data.slice() };
  for (let i = 0; i < points.rows; i++) shape.scatter(points, i, BEYOND_STEP, random);
  const [levels, prior, mean] = [supportLevel(support, points), space.logPrior(points), surrogate.mean(points)];
  const gaps = vector(points.rows, () => Infinity);
  for (const i of data.values.keys()) {
    if (data.values[i] > -Infinity && data.records[i].purpose !== 'beyond') continue;
    for (const [j, square] of shape.moved(row(data.points, i), 1).distances(points).entries()) gaps[j] = Math.min(gaps[j], square);
  }
  const scores = vector(points.rows, (i) => (levels[i] < -1 ? prior[i] + mean[i] + points.columns * 0.5 * Math.log(gaps[i]) : -Infinity));
  const best = argmax(scores);
  const matters = mean[best] > Math.max(...population.logLikelihood) - bulkDepth(points.columns);
  return scores[best] > -Infinity && matters ? [{ point: row(points, best), purpose: 'beyond' }] : [];
}
