// What is believed of each hyperparameter before any evaluation: a range and a Student t of three degrees of freedom.
import { type Hyperprior, logHyperprior } from '../../../gp/maximise.js';
import { clamp, sum } from '../../../numerics/matrix.js';
import type { Space } from '../../space.js';
import { isOn, quadraticTerms } from '../../tuning.js';
import { bendsOf, exponentsOf, type Hyperparameters, lengthscalesOf, THETA } from './model.js';
import { STEEPEST_BEND } from './warps.js';

const fixed = (value: number): Hyperprior => ({ centre: value, sd: 1, lower: value, upper: value });

/** The optimiser's unit is half the scale for what the data pin down. */
const student = (centre: number, sd: number, lower: number, upper: number): Hyperprior => ({
  ...{ centre, sd, lower, upper, dof: 3 },
  unit: sd < 0.5 ? sd / 2 : Math.min(sd, 1.5),
});

/** The prior of the logarithm of a positive hyperparameter. */
const positive = ({ least, usual, most, scale }: Record<'least' | 'usual' | 'most' | 'scale', number>): Hyperprior =>
  student(Math.log(usual), scale, Math.log(least), Math.log(most));

/** The least noise, in units of the temperature: far below any tolerance, and enough to keep K well conditioned. */
export const NOISE_FLOOR = 1e-4;
export const LEAST_SHAPING = 1e-12;

/** The warp's power λ. Until a quadratic is fixed, a large one could only be making up for too narrow a whitening. */
const POWER = { least: 0.05, usual: 1, most: 4, scale: 0.25 };
const EARLY_POWER = { ...POWER, most: 1.2 };
/** The whitening was fitted to the same data, so the prior mean looks better than it is: this amplitude cannot vanish. */
const QUADRATIC = { least: 0.15, usual: 0.3, most: 1e5, scale: 1 };
/** A long and tall RBF kernel acts as a series of small cubic, quartic, … terms, as smooth likelihoods have. */
const RBF = { least: 0.05, usual: 20, most: 1e4, scale: 1.5 };
/** Times a quadratic, it needs less height. */
const VARYING_RBF = { ...RBF, usual: 5 };
const lengthscaleOf = (d: number) => ({ least: 0.05, usual: 3 * Math.sqrt(d), most: 300, scale: 0.7 });
/** c, the radius beyond which the varying slopes and curvatures outweigh the varying level. At the last, log c, there are none. */
const varyingOf = (d: number) => ({ least: 0.1, usual: Math.sqrt(d), most: 1e3, scale: 1 });
export const CONSTANT_COEFFICIENTS = 30;
/** Most likelihoods have no noise. An RBF model's values are standardised, so its floor is lower. */
const NOISE = { least: NOISE_FLOOR, usual: NOISE_FLOOR, most: 5, scale: 2 };
const STANDARDISED_NOISE = { least: 1e-6, usual: 1e-6, most: 1, scale: 2 };
const SHAPING = { least: 1e-7, usual: 1e-3, most: 1, scale: 2.5 };
const GAIN = { scale: 0.3, most: 4 };
const BEND_SCALE = 0.1;
/** A pole cuts off the tail beyond it, so it lies outside the prior's support or at least this many sd from the mass. */
const NEAREST_POLE = 25;
/** Log lengthscales scatter about their common mean with this sd. */
const LENGTHSCALE_SPREAD = 0.8;
/**
 * With few values to spare, the bends and the warp can explain them all by chance. So the RBF amplitude is at least
 * this at first, a floor that falls e-fold for every 2d + 2 values: one for each of those hyperparameters.
 */
const EARLY_RBF = 1.5;

/** One for each entry of θ, for a model of so many points. What a structure does not fit stays as it is. */
export function hyperpriorsOf(
  { structure: { kind, scaleAxis }, whitening: { mean, sd }, theta }: Hyperparameters,
  space: Space,
  points: number,
): Hyperprior[] {
  const d = mean.length;
  const spare = Math.max(0, points - quadraticTerms(d));
  const [isQuadratic, isFlexible, isRbf] = [kind === 'quadratic', kind === 'quadraticPlusRbf', kind === 'rbf'];
  const steepest = (gap: number): number => clamp(1 / gap, 1 / NEAREST_POLE, STEEPEST_BEND);
  const bend = (k: number): Hyperprior =>
    student(0, BEND_SCALE, -steepest((space.upper[k] - mean[k]) / sd[k]), steepest((mean[k] - space.lower[k]) / sd[k]));
  // To first order an exponent does what a bend does, so it waits for enough values to tell them apart.
  const hasExponents = isFlexible && isOn('exponents') && spare > quadraticTerms(d) + 2 * d;
  const varies = isFlexible && isOn('varying');
  const lengthscale = positive(lengthscaleOf(d));
  const leastRadial = Math.max(RBF.least, isFlexible ? EARLY_RBF * Math.exp(-spare / (2 * d + 2)) : 0);
  return [
    isFlexible ? positive(spare > 0 ? POWER : EARLY_POWER) : fixed(0),
    isFlexible && scaleAxis >= 0 ? student(0, GAIN.scale, -GAIN.most, GAIN.most) : fixed(theta[THETA.gain]),
    isRbf ? fixed(0) : positive(QUADRATIC),
    isQuadratic ? fixed(0) : positive({ ...(varies ? VARYING_RBF : RBF), least: leastRadial }),
    positive(isRbf ? STANDARDISED_NOISE : NOISE),
    isRbf ? fixed(0) : positive(isQuadratic ? { ...SHAPING, least: LEAST_SHAPING } : SHAPING),
    varies ? positive(varyingOf(d)) : fixed(CONSTANT_COEFFICIENTS),
    ...Array.from({ length: d }, (_, k) => (isFlexible ? bend(k) : fixed(bendsOf(theta)[k]))),
    ...Array.from({ length: d }, () => (isQuadratic ? fixed(lengthscale.centre) : lengthscale)),
    ...Array.from(exponentsOf(theta), (own) =>
      hasExponents ? student(0, 2 * BEND_SCALE, -STEEPEST_BEND, STEEPEST_BEND) : fixed(own),
    ),
  ];
}

/** Returns the log prior of θ, which is 0 at its mode, and adds its gradient. */
export function logHyperpriors(theta: Float64Array, priors: readonly Hyperprior[], gradient: Float64Array): number {
  const lengthscales = lengthscalesOf(theta);
  const d = lengthscales.length;
  const common = sum(lengthscales) / d;
  let [total, commonSlope] = logHyperprior(common, priors[THETA.bends + d]);
  for (const [at, prior] of priors.entries()) {
    if (prior.lower === prior.upper) continue;
    const isLengthscale = Math.floor((at - THETA.bends) / d) === 1;
    const [value, slope] = logHyperprior(
      theta[at],
      isLengthscale ? { ...fixed(common), sd: LENGTHSCALE_SPREAD } : prior,
    );
    total += value;
    gradient[at] += slope + (isLengthscale ? commonSlope / d : 0);
  }
  return total;
}
