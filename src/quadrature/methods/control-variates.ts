// Monte Carlo with a fitted model as its control variate.

import { halfWidth, timesPowerOfTwo, unknown, widened } from '../estimate.js';
import type { NodeStore } from '../store.js';
import type { BayesianMethod } from './bayesian.js';
import type { Assessment, Method } from './method.js';
import type { SamplingMethod } from './monte-carlo.js';

/** A modelled answer is set aside if it lies outside the sampled interval of this level. */
const AGREEMENT = 0.99;

/**
 * For budgets past the reach of a Gaussian process: it models the first `modelled` evaluations, and the rest sample
 * what it misses. That correction is unbiased, and it is used unless it merely confirms a tighter modelled answer.
 */
export class ControlVariateMethod implements Method {
  constructor(
    private readonly store: NodeStore,
    private readonly bayesian: BayesianMethod,
    private readonly sampling: SamplingMethod,
    private readonly modelled: number,
  ) {}

  propose(): readonly number[] | undefined {
    return (this.store.spent < this.modelled ? this.bayesian : this.sampling).propose();
  }

  assess(count: number): Assessment {
    const { bayesian, modelled } = this;
    const first = bayesian.assess(Math.min(count, modelled));
    if (count <= modelled) return first;
    const { beliefs = [] } = bayesian.stages.at(modelled) ?? {};
    const second = this.sampling.assess(count, { beliefs, toModel: (points) => bayesian.toModel(points) });
    const estimates = (second.estimates.length > 0 ? second : first).estimates.map((sampled, j) => {
      const fitted = first.estimates[j] ?? unknown();
      const inUnits = (value: number) => timesPowerOfTwo(value, fitted.exponent - sampled.exponent);
      const agrees = Math.abs(inUnits(fitted.value) - sampled.value) <= halfWidth(sampled, AGREEMENT);
      // What a model misses lies mostly in the tails, which a chain's further draws see only a little more of.
      const tails = this.sampling.sample.next ? 0 : inUnits(fitted.sd) * Math.sqrt(modelled / count);
      return agrees && inUnits(halfWidth(fitted)) < halfWidth(sampled) ? fitted : widened(sampled, tails);
    });
    return {
      estimates,
      method: second.method,
      description: `${second.description}, which check and correct a model of the first ${modelled} evaluations`,
      warnings: [...first.warnings, ...second.warnings],
    };
  }
}
