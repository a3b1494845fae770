// The default's variance, from the best model's own, the others' disagreement, and the run's earlier answers.

import type { Matrix } from '../../../numerics/matrix.js';
import { average } from '../../../numerics/statistics.js';
import { timesPowerOfTwo } from '../../estimate.js';
import { tuning } from '../../tuning.js';

/** What the models said at n nodes, in units of 2^exponent. */
export interface Answer {
  readonly n: number;
  readonly value: number;
  readonly exponent: number;
  /** V_within = (a + b p/n) V_loo for p parameters, and that plus c V_between. */
  readonly within: number;
  readonly variance: number;
}

export function answerOf(x: Matrix, value: number, exponent: number, looVariance: number, between: number): Answer {
  const { always, perParameter } = tuning.inflation;
  const within = looVariance * (always + (perParameter * (x.columns + 1)) / x.rows);
  return { n: x.rows, value, exponent, within, variance: within + tuning.betweenModels * between };
}

/**
 * Drift adds min(Δ², 3 V_within), for the change Δ since the last answer. And where the answers of the last doubling
 * have since moved by z of their own sds, residuals are seen to flatter the model: V_within is scaled by the mean z², but
 * not beyond the largest Δ². An earlier answer that claimed nothing has an infinite variance.
 */
export function checkedVariance({ n, value, exponent, within, variance }: Answer, earlier: readonly Answer[]): number {
  const inUnits = (own: Answer, size: number) => timesPowerOfTwo(size, own.exponent - exponent);
  const change = (own?: Answer) => (own ? value - inUnits(own, own.value) : Infinity) ** 2;
  const drifted = variance + Math.min(change(earlier.at(-1)), tuning.maxChange * within);
  const claims = earlier.filter((own) => 2 * own.n >= n && own.variance > 0 && own.variance < Infinity);
  const z2 = average(Float64Array.from(claims, (own) => change(own) / inUnits(own, Math.sqrt(own.variance)) ** 2));
  return Math.max(drifted, Math.min(tuning.hindsight * z2 * within, Math.max(...claims.map(change))) || 0);
}
