import { stream } from '../families/family.js';
import { mapValues, type Problem, type ProblemSet } from '../problem.js';
import type { Reference } from '../score.js';
import { fieldRetired } from './field-retired.js';
import { fieldTuning } from './field-tuning.js';
import { fieldUnseen } from './field-unseen.js';
import type { Fit } from './fit.js';
import stored from './references.json' with { type: 'json' };
import { simulatorsLarge } from './simulators-large.js';
import { simulatorsTuning } from './simulators-tuning.js';
import { simulatorsUnseen } from './simulators-unseen.js';

/** `atMedians` is `restricted` at the marginal medians. It shows whether the problem has changed since. */
export type FitReference = Reference & { atMedians: number };
export const references: Record<string, FitReference> = stored;

export const FITS: Record<string, Record<string, Fit>> = {
  'field-tuning': { ...fieldTuning, ...fieldRetired },
  'field-unseen': fieldUnseen,
  'simulators-tuning': simulatorsTuning,
  'simulators-unseen': simulatorsUnseen,
  'simulators-large': simulatorsLarge,
};

export const medians = ({ quantiles }: Reference): number[] => quantiles.map((levels) => levels[levels.length >> 1]);

/** The name fixes the data, and the seed only the noise of a likelihood that has some. */
export const instantiate = (name: string, make: Fit, seed = 0): Problem => make(stream(name, 0), stream('noise', seed));

export const fitSet = (fits: Record<string, Fit>): ProblemSet =>
  mapValues(fits, (fit, name) => (seed: number) => ({ ...instantiate(name, fit, seed), reference: references[name] }));
