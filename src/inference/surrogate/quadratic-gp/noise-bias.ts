// The logarithm of an unbiased estimate is low by σ²/2. Where σ varies, as a particle filter's does, that tilts the
// posterior. So σ² is fitted as exp(a + b·z) to the leave-one-out residuals, and its variation is added back.
import { Gaussian } from '../../../numerics/gaussian.js';
import { clamp, dot, type Matrix, row, selectRows, vector } from '../../../numerics/matrix.js';
import { moments } from '../../../numerics/moments.js';
import { average, indicesWhere } from '../../../numerics/statistics.js';
import { CHECKS, quadraticTerms, SEARCH } from '../../tuning.js';
import type { QuadraticGp } from './quadratic-gp.js';

/** The fit takes so many steps of Fisher scoring, and moves log σ² by at most this much. */
const STEPS = 4;
const MAX_TILT = 2;

/** Gives σ²/2 at any points, less the surrogate's one level of it. Undefined if there is too little noise, or too few values. */
export function noiseBias(gp: QuadraticGp): ((points: Matrix) => Float64Array) | undefined {
  const { points, shapingNoise } = gp.training;
  const near = indicesWhere(points.rows, (i) => shapingNoise[i] === 0);
  if (gp.learnedNoiseSd < CHECKS.notableNoise || near.length < SEARCH.smoothPeak * quadraticTerms(points.columns))
    return undefined;
  const { residual, variance } = gp.gp.leaveOneOut();
  const squares = vector(near.length, (j) => residual[near[j]] ** 2 / variance[near[j]]);
  const shape = Gaussian.around(selectRows(points, near));
  const z = shape.whiten(selectRows(points, near));
  const slopes = new Float64Array(points.columns);
  const tilts = (at: Matrix): Float64Array =>
    vector(at.rows, (i) => Math.exp(clamp(dot(slopes, row(at, i)), -MAX_TILT, MAX_TILT)));
  const ratios = (): Float64Array => tilts(z).map((tilt, j) => squares[j] / tilt);
  for (let step = 0; step < STEPS; step++) slopes.set(moments(z, ratios()).mean.map((score, k) => slopes[k] + score));
  const level = average(ratios());
  return (at) => tilts(shape.whiten(at)).map((tilt) => (gp.learnedNoiseSd ** 2 * (level * tilt - 1)) / 2);
}
