// A method is a choice of parts for the one loop.
import { type Acquisition, acquisitions } from './acquisition/acquisitions.js';
import { gpryFitter } from './exploration/gpry.js';
import { newtonFitter } from './exploration/newton.js';
import { temperingFitter } from './exploration/tempering.js';
import { imageStage, priorStage, ridgeStage, type SearchStage, scanStage, seedStage } from './modes/search.js';
import type { ModeFitter, ValidationCheck } from './parts.js';
import type { Simulator } from './simulator.js';
import { type StoppingRule, stoppingRules } from './stopping.js';
import { quadraticTerms, SEARCH } from './tuning.js';
import { boundaryCheck } from './validation/boundary.js';
import { failureCheck } from './validation/failures.js';
import { noiseCheck } from './validation/noise.js';
import { optimisticMassCheck } from './validation/optimistic-mass.js';
import { plateauCheck } from './validation/plateau.js';
import { ridgeCheck } from './validation/ridge.js';
import { spanCheck } from './validation/span.js';

export interface Method {
  /** Evaluations before the first fit, for d parameters that cost calls. */
  initialPoints(d: number, hasGuess: boolean): number;

  readonly fitter: ModeFitter;
  readonly acquisition: Acquisition;
  readonly stoppingRule: StoppingRule;
  /** Taken in order once the stopping rule is met. */
  readonly checks: readonly ValidationCheck[];
  /** The stages of the search for further modes. With any, the final sample is checked too. */
  readonly search: readonly SearchStage[];
}

export const METHODS = ['default', 'gpry'] as const;

const scalar = (): Method => ({
  // Points spread over the whole prior also search it, and a quadratic needs them anyway, so there are more of those.
  initialPoints: (d, hasGuess) => Math.max(2 * d + 2, hasGuess ? 0 : Math.min(quadraticTerms(d), 4 * d)),

  fitter: temperingFitter,
  acquisition: acquisitions.varianceReduction,
  stoppingRule: stoppingRules.confirmedError(),
  checks: [plateauCheck, noiseCheck, ridgeCheck, optimisticMassCheck, boundaryCheck, failureCheck],
  search: [imageStage, seedStage, ridgeStage({ saddle: SEARCH.scalarSaddle, recent: SEARCH.recentShare }), priorStage],
});

/** d + 1 calls give every slope of the output, and one more a measure of the error. */
const emulating = (simulator: Simulator): Method => ({
  ...scalar(),
  initialPoints: (d, hasGuess) => (hasGuess ? d + 2 : 2 * d + 2),

  fitter: newtonFitter(simulator),
  checks: [plateauCheck, spanCheck(simulator.inputs), optimisticMassCheck, boundaryCheck, failureCheck],
  search: [imageStage, scanStage, seedStage, ridgeStage({ saddle: SEARCH.saddle, fewest: SEARCH.fewestProbes })],
});

const gpry = (): Method => ({
  initialPoints: (d) => 3 * d,

  fitter: gpryFitter,
  acquisition: acquisitions.gpry,
  stoppingRule: stoppingRules.correctPredictions(),
  checks: [failureCheck],
  search: [],
});

export function methodOf(name: (typeof METHODS)[number], simulator?: Simulator): Method {
  if (name === 'default') return simulator ? emulating(simulator) : scalar();
  if (!simulator) return gpry();
  throw new RangeError("method 'gpry' learns a scalar log likelihood; leave out the method, or the simulator");
}
