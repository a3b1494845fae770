// The parts from which a method is assembled, and what they hand to one another.
import type { Gaussian } from '../numerics/gaussian.js';
import type { Random } from '../numerics/random.js';
import type { Mixture } from '../sampling/mixture.js';
import type { Population } from '../sampling/smc.js';
import type { Data } from './data.js';
import type { ErrorEstimate } from './diagnostics/error.js';
import type { Purpose } from './records.js';
import type { Space } from './space.js';
import type { Cell, SurrogatePosterior } from './surrogate/density.js';
import type { WeightedPoints } from './surrogate/whitening.js';

/** A point to evaluate. */
export interface Choice {
  /** In working coordinates. */
  readonly point: ArrayLike<number>;
  readonly purpose: Purpose;
  /** The index of the evaluation whose very point this is, if it is a repeat. */
  readonly repeats?: number;
}

/** What an iteration is told of the run. */
export interface History {
  readonly count: number;
  data(space: Space): Data;
  /** The index of the evaluation made for a choice, once there is one. */
  indexOf(choice: Choice): number | undefined;
}

/** What a mode is fitted to: the evaluations in its cell of the space. */
export interface FitContext {
  readonly space: Space;
  readonly data: Data;
  readonly cell?: Cell;
}

export interface SurrogateFit {
  readonly density: SurrogatePosterior;
  /** The fit to further evaluations wherever they lie, without the cost of new particles. */
  extended(context: FitContext): SurrogateFit;
}

/** A surrogate of one mode, and particles on it. */
export interface ModeFit extends SurrogateFit {
  /** Above 1 until the mode's bulk is found. */
  readonly temperature: number;
  /** From somewhat hotter than that, to cover the tails, down to it. */
  readonly populations: readonly Population[];
  /** Somewhat wider than the mass. */
  readonly proposal: Mixture;
  /** Whether the particles are of the posterior itself, free of the trust region, and no longer moving. */
  readonly isSettled: boolean;
  /** How many more values the surrogate needs before it can be sure of anything. */
  readonly missing: number;
  /** The points, of a batch of `count`, that should go uphill. */
  uphill(count: number, random: Random): Choice[];
  /** The fit to further evaluations, started from this one. */
  next(context: FitContext, random: Random): ModeFit;
}

/** Makes the first fit of a mode, whose mass is guessed to be where `particles` are, at `temperature` if that is known. */
export type ModeFitter = (
  guess: { readonly particles: WeightedPoints; readonly temperature?: number },
  context: FitContext,
  random: Random,
) => ModeFit;

/** A fit, with what was measured on it. */
export interface Mode {
  readonly fit: ModeFit;
  readonly data: Data;
  readonly estimate: ErrorEstimate;
  /** The coolest particles, and their Gaussian. */
  readonly population: Population;
  readonly gaussian: Gaussian;
}

/** A point that a check asked for, and the index of its evaluation. */
export interface Outcome extends Choice {
  readonly index: number;
}

/** Once the stopping rule is met, a check proposes the evaluations that it still needs of a mode: none, if it passes. */
export interface ValidationCheck {
  readonly name: string;
  propose(mode: Mode, outcomes: readonly Outcome[], random: Random): Choice[];
}
