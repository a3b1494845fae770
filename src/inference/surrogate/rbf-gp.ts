import { argmax, type Matrix, sum } from '../../numerics/matrix.js';
import type { Space } from '../space.js';
import type { Hyperparameters } from './quadratic-gp/model.js';
import { neutral, optimise } from './quadratic-gp/optimise.js';
import { QuadraticGp } from './quadratic-gp/quadratic-gp.js';
import type { WeightedPoints } from './whitening.js';

const FIT_STEPS = 40;

/** A plain ARD squared exponential on standardised values. It keeps the whitening of `warm`, and tries its optimum too. */
export function fitRbfGp(
  space: Space,
  particles: WeightedPoints,
  points: Matrix,
  values: Float64Array,
  warm?: Hyperparameters,
): QuadraticGp {
  const n = values.length;
  const reference = sum(values) / n || 0;
  const temperature =
    Math.sqrt(sum(values.map((value) => (value - reference) ** 2)) / n) ||
    Math.abs(reference) * Number.EPSILON ||
    (n > 0 ? Number.MIN_VALUE : 1);
  const none = new Float64Array(n);
  const training = {
    points,
    values: values.map((value) => (value - reference) / temperature),
    noiseVariance: none,
    shapingNoise: none,
  };
  const problem = { space, particles, training };
  const cold = neutral({ kind: 'rbf', onAxes: true, scaleAxis: -1 }, problem, warm?.whitening);
  const fits = (n === 0 ? [] : warm ? [cold, warm] : [cold]).map((start) => optimise(start, problem, FIT_STEPS));
  return new QuadraticGp(
    fits[argmax(fits.map(({ score }) => score))]?.hyper ?? cold,
    { reference, temperature },
    training,
  );
}
