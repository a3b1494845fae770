// Chooses the model's form and hyperparameters: the incumbent is refitted from where it was, and must beat challengers.
import { minimize } from '../../numerics/lbfgs.js';
import { argmax, clamp, vector } from '../../numerics/matrix.js';
import type { Space } from '../space.js';
import { type Cloud, frameOf, location } from './frame.js';
import { beliefs, logHyperprior, NOISE_FLOOR } from './hyperprior.js';
import { logLikelihood, profileLikelihood } from './likelihood.js';
import { bendsOf, type Form, lengthscalesOf, type Shape, THETA, type Training } from './model.js';
import { bendSlope } from './warp.js';
import { K } from '../knobs.js';

export interface Fit {
  readonly shape: Shape;
  /** The log posterior of θ, up to a constant. */
  readonly score: number;
}

export interface FitProblem {
  readonly space: Space;
  readonly cloud: Cloud;
  readonly training: Training;
}

/** The number of values that fix a quadratic. */
export const quadraticTerms = (dimension: number): number => ((dimension + 1) * (dimension + 2)) / 2;

/** A change in the log posterior of θ too small to matter. */
const TOLERANCE = 0.02;
/** A bend may lie this far past its bound when it is carried to a new frame, before the frame is built on it. */
const STEEPEST_BEND = 2;

/** Maximises the posterior of θ. The optimiser works in units of each hyperparameter's prior scale. */
export function optimise(start: Shape, { space, training }: FitProblem, maxEvaluations: number): Fit {
  const belief = beliefs(start.form, start.frame, space);
  const free = belief.flatMap(({ lower, upper }, at) => (lower < upper ? at : []));
  const unit = free.map((at) => Math.min(belief[at].scale * (belief[at].scale < 0.5 ? (K.unit ?? 0.5) : 1), 1.5));
  const shapeAt = (x: Float64Array): Shape => {
    const theta = vector(belief.length, (at) => belief[at].centre);
    for (const [j, at] of free.entries()) theta[at] = x[j] * unit[j];
    return { ...start, theta };
  };
  const full = new Float64Array(belief.length);
  const { x, value } = minimize(
    (x, gradient) => {
      const shape = shapeAt(x);
      const score = logLikelihood(shape, training, full) + logHyperprior(shape.theta, belief, full);
      for (const [j, at] of free.entries()) gradient[j] = -full[at] * unit[j];
      return -score;
    },
    free.map((at, j) => start.theta[at] / unit[j]),
    { lower: free.map((at, j) => belief[at].lower / unit[j]), upper: free.map((at, j) => belief[at].upper / unit[j]), maxEvaluations, tolerance: TOLERANCE },
  );
  return { shape: shapeAt(x), score: -value };
}

/** A model of the given form with every hyperparameter at the centre of its prior. */
export function neutral(form: Form, { space, cloud }: FitProblem, frame = frameOf(cloud)): Shape {
  return { form, frame, theta: Float64Array.from(beliefs(form, frame, space), ({ centre }) => centre) };
}

/** The same model in the frame of a new cloud: each bend keeps its pole, and the scale its power of the distance. */
export function carry({ form, frame: old, theta: oldTheta }: Shape, { cloud, space }: FitProblem): Shape {
  const { mean, sd } = location(cloud);
  const theta = oldTheta.slice();
  const bends = bendsOf(theta);
  const belief = beliefs(form, { ...old, mean, sd }, space);
  for (let k = 0; k < bends.length; k++) {
    const ratio = (sd[k] / old.sd[k]) * bendSlope((mean[k] - old.mean[k]) / old.sd[k], bends[k]);
    bends[k] = clamp(bends[k] * ratio, belief[THETA.bends + k].lower, belief[THETA.bends + k].upper);
    if (k === form.scaleAxis) theta[THETA.gain] = clamp(theta[THETA.gain] * ratio, belief[THETA.gain].lower, belief[THETA.gain].upper);
  }
  return { form, frame: frameOf(cloud, { mean, sd }, bends), theta };
}

/** A bare quadratic, from a start that takes the values as exact. */
export function rigidStart(problem: FitProblem): Shape {
  const shape = neutral({ kind: 'rigid', onAxes: false, scaleAxis: -1 }, problem);
  shape.theta[THETA.noise] = Math.log(NOISE_FLOOR * 100);
  shape.theta[THETA.discount] = Math.log(1e-5);
  return shape;
}

/**
 * The most promising model in which one parameter is a noise level: a standard deviation or a variance (the scale is
 * its power −2 or −1), or the logarithm of one. The optimiser is free to leave those values afterwards.
 */
export function scaleStart(problem: FitProblem): Shape {
  const plain = frameOf(problem.cloud);
  const starts = Array.from(plain.mean).flatMap((mean, axis) => {
    const relative = plain.sd[axis] / mean;
    const isPositive = problem.space.lower[axis] >= 0 && problem.space.priors[axis].axis === 'linear';
    const b = isPositive ? Math.min(relative, STEEPEST_BEND) : 0;
    const frame = isPositive ? frameOf(problem.cloud, plain, plain.mean.map((_, k) => (k === axis ? b : 0))) : plain;
    return [-2, -1].map((power) => {
      const shape = neutral({ kind: 'flexible', onAxes: true, scaleAxis: axis }, problem, frame);
      bendsOf(shape.theta)[axis] = b;
      shape.theta[THETA.gain] = power * (isPositive ? b : Math.min(plain.sd[axis], 1));
      shape.theta[THETA.radial] = Math.log(0.1);
      shape.theta[THETA.discount] = Math.log(1e-4);
      return shape;
    });
  });
  return starts[argmax(starts.map((shape) => profileLikelihood(shape, problem.training) || -Infinity))];
}

/** The incumbent with its radial kernel on the other set of axes. */
export function turned({ form, frame, theta: old }: Shape): Shape {
  const theta = old.slice();
  const lengthscales = lengthscalesOf(theta);
  const common = lengthscales.reduce((a, b) => a + b) / lengthscales.length;
  lengthscales.set(lengthscales.map((value) => (value + common) / 2));
  return { form: { ...form, onAxes: !form.onAxes }, frame, theta };
}

/** What is kept from one fit to the next. */
export interface Fitted {
  /** The model in use. */
  readonly shape: Shape;
  /** The best flexible model, kept warm even while a rigid one is in use. */
  readonly flexible: Shape;
  readonly fits: number;
}

/** Optimiser steps for a warm start and for a challenger. */
const WARM_STEPS = 15;
const COLD_STEPS = 30;
/** What a choice among d scale axes must gain beyond log d, and a challenger beyond the incumbent. */
const SCALE_PENALTY = 1;

export function refit(previous: Fitted | undefined, problem: FitProblem): Fitted {
  const { rows: n, columns: d } = problem.training.points;
  const spare = n - quadraticTerms(d);
  const fits = (previous?.fits ?? 0) + 1;
  const cold = (): Shape => neutral({ kind: 'flexible', onAxes: fits % 2 === 0, scaleAxis: -1 }, problem);
  const penalised = ({ shape, score }: Fit): number => score - (shape.form.scaleAxis < 0 ? 0 : SCALE_PENALTY + Math.log(d));

  const warm = optimise(previous ? carry(previous.flexible, problem) : cold(), problem, K.warm ?? WARM_STEPS);
  const challengers = [() => scaleStart(problem), () => turned(warm.shape), cold];
  const contest = [warm];
  if (previous && d > 0) contest.push(optimise(challengers[fits % challengers.length](), problem, K.cold ?? COLD_STEPS));
  const flexible = contest[argmax(contest.map(penalised))];
  if (spare < 1) return { shape: flexible.shape, flexible: flexible.shape, fits };

  // At its mode, each of the flexible model's 2d + 2 further hyperparameters gains about half a nat by chance.
  const rigid = optimise(rigidStart(problem), problem, WARM_STEPS);
  const chance = Math.min(spare - 1, 2 * d + 2) * (K.chance ?? 0.5);
  return { shape: rigid.score + chance > penalised(flexible) ? rigid.shape : flexible.shape, flexible: flexible.shape, fits };
}
