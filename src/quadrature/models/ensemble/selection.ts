// Model selection by marginal likelihood. Models far behind are not refitted until there are many more data.

import type { Matrix } from '../../../numerics/matrix.js';
import type { Surrogate } from '../../cubature/rules.js';
import type { MeasureTransform } from '../../measures/transform.js';
import { tuning } from '../../tuning.js';
import { Hyperposterior, type KernelModel, type KrigingFit } from '../hyperparameters.js';
import type { Data } from '../model.js';
import {
  activeSubspaceInput,
  type InputTransform,
  identityInput,
  originalInput,
  probitInput,
} from './input-transforms.js';

export interface ModelSpec {
  readonly name: string;
  readonly family: KernelModel;
  readonly inputType: 'identity' | 'probit' | 'activeSubspace' | 'original';
}

/** A model's last fit, and how far its evidence was then behind the best. */
export interface RankedModel {
  readonly spec: ModelSpec;
  readonly input: InputTransform;
  readonly fit: KrigingFit;
  /** The fitted mean, in the coordinates of the measure's transform. */
  readonly mean: Surrogate;
  readonly logBayesFactor: number;
  /** Whether it sat out the latest stage. */
  readonly isStale?: boolean;
}

/** One for each of a list of specs, if it has been fitted. */
export type Models = readonly (RankedModel | undefined)[];

/** Likelihood evaluations in a first search, and in one that starts from the last stage's answer. */
const COLD_SEARCH = 20;
const WARM_SEARCH = 8;

/** Past this many nodes a fit is slow and the ranking has settled, so only the plausible models are refitted. */
const SETTLED = 512;

const isPruned = ({ logBayesFactor, fit }: RankedModel, n: number): boolean =>
  logBayesFactor > tuning.pruning.margin && (n > SETTLED || n < 2 * fit.process.x.rows);

/** Each model fitted to values `y` at `x`, in the order of `specs`. Those on an active subspace must come last. */
export function fitModels(
  specs: readonly ModelSpec[],
  transform: MeasureTransform,
  { x, y, exponent }: Omit<Data, 'logs'>,
  earlier: Models = [],
): Models {
  const { measure } = transform;
  let best: Pick<RankedModel, 'fit' | 'mean'> | undefined;
  const inputOf = ({ inputType }: ModelSpec, last?: RankedModel) => {
    if (inputType === 'original') return originalInput(transform, x);
    if (inputType !== 'activeSubspace') return (inputType === 'identity' ? identityInput : probitInput)(measure);
    const guide = last?.logBayesFactor === 0 ? last : best;
    return guide && x.rows >= 2 * (x.columns + 2) ? activeSubspaceInput(measure, guide.mean, x) : undefined;
  };
  // The best model on the original axes is always refitted, as the others are checked against it.
  const baseline = ranking(earlier).find(({ spec }) => spec.inputType === 'identity');
  const fitOn = (input: InputTransform, spec: ModelSpec, start?: Float64Array) => {
    const shifted = (values: Float64Array, points: Matrix, sign: number) =>
      input.offset?.(points).map((offset, i) => values[i] + sign * offset) ?? values;
    const posterior = new Hyperposterior(spec.family, input.map(x), shifted(y, x, -1), 2 ** exponent);
    const fit = posterior.mode(start, start ? WARM_SEARCH : COLD_SEARCH);
    return { spec, input, fit, mean: (points: Matrix) => shifted(fit.process.mean(input.map(points)), points, 1) };
  };
  const lead = ({ fit }: { fit: KrigingFit }) => fit.evidence - (best?.fit.evidence ?? -Infinity);
  const fitted = specs.map((spec, m) => {
    const last = earlier[m];
    const input = last && last !== baseline && isPruned(last, x.rows) ? undefined : inputOf(spec, last);
    if (!input) return undefined;
    let own = fitOn(input, spec, last?.fit.theta);
    // A fit along nearly the right axes has much better gradients, so a plausible one is rotated again.
    if (spec.inputType === 'activeSubspace' && tuning.rotatesTwice && lead(own) > -tuning.pruning.margin) {
      const again = fitOn(activeSubspaceInput(measure, own.mean, x), spec, own.fit.theta);
      if (again.fit.evidence > own.fit.evidence) own = again;
    }
    if (!best || lead(own) > 0) best = own;
    return own;
  });
  const most = best?.fit.evidence ?? 0;
  return fitted.map((own, m) =>
    own ? { ...own, logBayesFactor: most - own.fit.evidence } : earlier[m] && { ...earlier[m], isStale: true },
  );
}

/** The models of the latest stage, the best first. */
export const ranking = (models: Models): RankedModel[] =>
  models
    .flatMap((model) => (model && !model.isStale ? [model] : []))
    .sort((a, b) => a.logBayesFactor - b.logBayesFactor);
