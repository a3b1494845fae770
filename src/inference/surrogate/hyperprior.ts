// What is believed of each hyperparameter before any evaluation: a range and a Student t of three degrees of freedom.
import { clamp, sum, vector } from '../../numerics/matrix.js';
import type { Space } from '../space.js';
import { bendsOf, lengthscalesOf, quadraticTerms, type Shape, THETA } from './model.js';
import { STEEPEST_BEND } from './warp.js';
import { K } from '../knobs.js';

export interface Belief {
  readonly centre: number;
  readonly scale: number;
  /** Equal bounds fix the hyperparameter. */
  readonly lower: number;
  readonly upper: number;
}

const { log } = Math;
const fixed = (value: number): Belief => ({ centre: value, scale: 1, lower: value, upper: value });
const positive = (lower: number, centre: number, upper: number, scale: number): Belief => ({ centre: log(centre), scale, lower: log(lower), upper: log(upper) });

/** The least noise, in units of the temperature: far below any tolerance, and enough to keep K well conditioned. */
export const NOISE_FLOOR = 1e-4;
export const LEAST_DISCOUNT = 1e-12;
const LEAST_RADIAL = 0.05;
/** A pole of a bend lies outside the prior's support, or at least this many sd from the mass. */
const NEAREST_POLE = 25;
/** Log lengthscales scatter about their common mean with this sd. */
const LENGTHSCALE_SPREAD = 0.8;

export function beliefs({ form: { kind, scaleAxis }, frame: { mean, sd }, theta }: Shape, space: Space, points: number): Belief[] {
  const d = mean.length;
  const flexible = kind === 'flexible';
  const steepest = (gap: number): number => clamp(1 / gap, 1 / (K.pole ?? NEAREST_POLE), STEEPEST_BEND);
  const bend = (k: number): Belief => ({
    centre: 0,
    scale: K.bend ?? 0.1,
    lower: -steepest((space.upper[k] - mean[k]) / sd[k]),
    upper: steepest((mean[k] - space.lower[k]) / sd[k]),
  });
  const lengthscale = positive(0.05, (K.ell ?? 3) * Math.sqrt(d), 300, 0.7);
  // With few values to spare, the bends and the warp can explain them all by chance, so the radial part may not vanish.
  const leastRadial = Math.max(LEAST_RADIAL, (K.floor0 ?? 1.5) * Math.exp(-Math.max(0, points - quadraticTerms(d)) / ((K.floorN ?? 2) * (d + 1))));
  return [
    flexible ? positive(0.05, 1, points > quadraticTerms(d) ? 4 : (K.lam0 ?? 1.2), 0.25) : fixed(0),
    scaleAxis < 0 || !flexible ? fixed(theta[THETA.gain]) : { centre: 0, scale: 0.3, lower: -4, upper: 4 },
    // The frame was fitted to the same data, so the prior mean looks better than it is: the amplitude has a floor.
    kind === 'radial' ? fixed(0) : positive(K.quadFloor ?? 0.15, 0.3, 1e5, 1),
    kind === 'rigid' ? fixed(0) : positive(flexible ? leastRadial : LEAST_RADIAL, K.rad ?? 20, 1e4, 1.5),
    kind === 'radial' ? positive(NOISE_FLOOR / 100, NOISE_FLOOR / 100, 1, 2) : positive(NOISE_FLOOR, NOISE_FLOOR, 5, 2),
    kind === 'radial' ? fixed(0) : positive(kind === 'rigid' ? LEAST_DISCOUNT : 1e-7, 1e-3, 1, 2.5),
    ...Array.from({ length: d }, (_, k) => (flexible ? bend(k) : fixed(bendsOf(theta)[k]))),
    ...Array.from({ length: d }, () => (kind === 'rigid' ? fixed(lengthscale.centre) : lengthscale)),
  ];
}

/** Returns the log prior of θ, which is 0 at its mode, and adds its gradient. */
export function logHyperprior(theta: Float64Array, belief: readonly Belief[], gradient: Float64Array): number {
  const student = (value: number, { centre, scale }: Belief): [number, number] => {
    const t = (value - centre) / scale;
    return [-2 * Math.log1p((t * t) / 3), (-4 * t) / (scale * (3 + t * t))];
  };
  const lengthscales = lengthscalesOf(theta);
  const d = lengthscales.length;
  let total = 0;
  for (let at = 0; at < THETA.bends + d; at++) {
    if (belief[at].lower === belief[at].upper) continue;
    const [value, slope] = student(theta[at], belief[at]);
    total += value;
    gradient[at] += slope;
  }
  const common = sum(lengthscales) / d;
  const [value, slope] = student(common, belief[THETA.bends + d]);
  const scatter = vector(d, (k) => (lengthscales[k] - common) / (K.spread ?? LENGTHSCALE_SPREAD));
  for (let k = 0; k < d; k++) {
    total -= scatter[k] ** 2 / 2;
    lengthscalesOf(gradient)[k] += slope / d - scatter[k] / (K.spread ?? LENGTHSCALE_SPREAD);
  }
  return total + value;
}
