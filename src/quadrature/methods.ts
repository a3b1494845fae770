import { BayesianMethod } from './bayesian.js';
import { standardChart } from './chart.js';
import { ensembleModel } from './ensemble.js';
import type { Ledger } from './ledger.js';
import type { Method } from './method.js';
import type { MethodName, Settings } from './settings.js';

export const NON_NEGATIVE: readonly MethodName[] = ['wsabi-l', 'wsabi-m', 'bbq', 'ratio', 'ais'];

export function makeMethod(settings: Settings, ledger: Ledger, dimension: number): Method {
  if (settings.method !== 'auto') throw new RangeError(`method ${settings.method} is not available`);
  const chart = standardChart(settings.over);
  const model = ensembleModel(chart, dimension, settings.noise);
  return new BayesianMethod(settings, ledger, {
    chart,
    leastNodes: 3,
    believe: (columns, earlier) => columns.map((data, j) => (earlier?.[j] ?? model).update(data)),
  });
}
