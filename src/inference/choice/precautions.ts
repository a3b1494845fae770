// Evaluations made once the stopping rule is met, to catch what the surrogate's own error bars cannot see.
import { argmax, matrix, row, selectRows, stack, sum, vector } from '../../numerics/matrix.js';
import { moments, resample } from '../../numerics/moments.js';
import type { Random } from '../../numerics/random.js';
import { type Data, rank } from '../data.js';
import type { Round } from '../round/round.js';
import { Ellipsoid } from '../sampling/mixture.js';
import type { WeightedSample } from '../sampling/sample.js';
import { NEARLY } from '../stopping.js';
import { featuresOf, lengthscalesOf } from '../surrogate/model.js';
import { supportLevel } from '../surrogate/region.js';
import { bulkDepth } from '../surrogate/warp.js';
import type { Choice } from './choice.js';

/** Noise above this sd could be hiding structure that matters. It is tested by this many pairs of close points. */
const SUSPECT_NOISE = 0.05;
const TWINS = 2;
/** How far a twin lies toward a particle: too close for any smooth function to differ. */
const TWIN_STEP = 1e-3;

/** Tells noise from structure that is too fine for the surrogate: only noise makes two close points disagree. */
export function twin({ model, population }: Round, data: Data, random: Random): Choice[] {
  const made = data.records.filter(({ purpose }) => purpose === 'noise').length;
  if (model.surrogate.noise < SUSPECT_NOISE || made >= TWINS) return [];
  return rank(data, 1)
    .order.slice(made + 1, TWINS + 1)
    .map((i) => {
      const toward = row(population.points, random.integer(population.points.rows));
      return {
        point: row(data.points, i).map((value, k) => value + TWIN_STEP * (toward[k] - value)),
        purpose: 'noise',
      };
    });
}

/** The classifier is believed after this many right answers running: for one flat wall, and for each dimension else. */
const FLAT_CHECKS = 5;
const CURVED_CHECKS = 3;
/** How far particles are scattered to find points beyond the boundary, in their own sds. */
const BEYOND_STEP = 0.7;
/** Points within it are taken from this share of the particles, those nearest to it. */
const NEAR_SHARE = 0.3;

/**
 * A narrow margin shows only that the boundary is pinned down somewhere, and elsewhere it may curve. So the classifier
 * is tested from either side in turn, where it would cost most if wrong and it has least evidence.
 */
export function boundaryCheck({ model, population }: Round, data: Data, random: Random): Choice[] {
  const { support, surrogate, space } = model;
  if (!support) return [];
  const d = space.dimension;
  const checks = Array.from(data.values.keys()).filter((i) =>
    ['beyond', 'within'].includes(data.records[i].purpose ?? ''),
  );
  const lastMiss = checks.findLastIndex((i) => (data.records[i].purpose === 'beyond') === data.values[i] > -Infinity);
  const passed = checks.length - 1 - lastMiss;
  const isFlat = support.length === 1 && support[0].lengthscale === 0;
  if (passed >= (isFlat ? FLAT_CHECKS : CURVED_CHECKS * d)) return [];

  const shape = Ellipsoid.around(population.points);
  const scattered = { ...population.points, data: population.points.data.slice() };
  for (let i = 0; i < scattered.rows; i++) shape.scatter(scattered, i, BEYOND_STEP, random);
  const mean = surrogate.mean(scattered);
  const floor = Math.max(...population.logLikelihood) - bulkDepth(d);
  const [prior, outerLevels] = [space.logPrior(scattered), supportLevel(support, scattered)];
  const isBeyond = (i: number): boolean => outerLevels[i] < -1 && prior[i] > -Infinity && mean[i] > floor;
  // A boundary with no mass beyond it cuts nothing off.
  if (!mean.some((_, i) => isBeyond(i))) return [];

  const purpose = passed % 2 === 0 ? 'within' : 'beyond';
  const points = purpose === 'within' ? population.points : scattered;
  const levels = purpose === 'within' ? supportLevel(support, points) : outerLevels;
  const near = levels.filter((level) => level > 1).sort();
  const limit = near[Math.floor(NEAR_SHARE * near.length)];
  const gaps = vector(points.rows, () => Infinity);
  for (const [i, value] of data.values.entries()) {
    if (value > -Infinity === (purpose === 'within'))
      shape.moved(row(data.points, i), 1).lowerToDistances(gaps, points);
  }
  // The density, times the volume of the ball in which no value of the expected kind has been seen.
  const density = purpose === 'within' ? population.logLikelihood : mean;
  const isEligible = (i: number): boolean => (purpose === 'within' ? levels[i] > 1 && levels[i] <= limit : isBeyond(i));
  const scores = vector(points.rows, (i) => (isEligible(i) ? density[i] + (d / 2) * Math.log(gaps[i]) : -Infinity));
  const best = argmax(scores);
  return scores[best] > -Infinity ? [{ point: row(points, best), purpose }] : [];
}

/** A ridge's end is the mean of this many outermost particles. */
const END_PARTICLES = 6;
/** It must not lie more than this far above its prediction, as measured within this last share of the run. */
const RIDGE_SLACK = 0.6;
const RECENT = 0.25;
const NOISE_SDS = 3;
/** In fewer dimensions, draws and evaluations lie on the ridge anyway. */
const SHELL_DIMENSIONS = 3;

/**
 * Evaluates both ends of the ridge along the least quadratic axis. Draws lie in a shell around a ridge, so a funnel's
 * neck or a long tail can stand well above the surrogate with no evaluation near enough to show it.
 */
export function ridgeEnds({ model: { surrogate, space }, population, assessment }: Round, data: Data): Choice[] {
  const { shape } = surrogate;
  const d = space.dimension;
  if (shape.form.kind === 'rigid' || d < SHELL_DIMENSIONS) return [];
  const recent = data.records
    .slice(Math.floor((1 - RECENT) * data.records.length))
    .filter(({ purpose }) => purpose === 'ridge')
    .slice(-2);
  const slack = RIDGE_SLACK + NOISE_SDS * surrogate.typicalNoise;
  if (
    recent.length === 2 &&
    !recent.some(({ logLikelihood, predicted }) => predicted && logLikelihood > predicted.mean + slack)
  )
    return [];
  const points = stack(population.points, assessment.candidates.points);
  const { inputs } = featuresOf(shape, points);
  const axis = (shape.form.onAxes ? d : 0) + argmax(lengthscalesOf(shape.theta).map((value) => -value));
  const along = Array.from({ length: points.rows }, (_, i) => i).sort(
    (a, b) => row(inputs, a)[axis] - row(inputs, b)[axis],
  );
  return [along.slice(0, END_PARTICLES), along.slice(-END_PARTICLES).reverse()].map((end) => {
    const { mean } = moments(selectRows(points, end));
    // A constraint need not be convex, so the mean may break it.
    return { point: space.logPrior(matrix(1, d, mean))[0] > -Infinity ? mean : row(points, end[0]), purpose: 'ridge' };
  });
}

/** Draws of the final sample on which the surrogate's sd is looked at. */
const AUDITED = 200;

/**
 * The final sample is larger and more careful than a round's particles, and can find mass that they missed. If the
 * surrogate is far less sure of that than the round believed, the most doubtful draws are evaluated.
 */
export function audit(
  { model, assessment }: Round,
  sample: WeightedSample,
  tolerance: number,
  random: Random,
): Choice[] {
  const points = selectRows(sample.points, resample(sample.weights, AUDITED, random.uniform()));
  const { sd } = model.surrogate.predict(points);
  const error = sum(sd.map((value) => value ** 2 / (1 + value ** 2))) / (2 * AUDITED);
  const isWorse = error > NEARLY * (Math.max(tolerance, assessment.surrogateError) + assessment.logEvidenceSd ** 2);
  return isWorse ? [{ point: row(points, argmax(sd)), purpose: 'learn' }] : [];
}
