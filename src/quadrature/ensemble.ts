// The default model.
import { kernels } from '../kernels/kernels.js';
import { argmax, dot, sum } from '../numerics/matrix.js';
import { type Belief, type Data, estimateOf, type Model, timesPowerOfTwo } from './belief.js';
import type { Chart } from './chart.js';
import { Family, type Fit, Hyperposterior, type Noise } from './fit.js';
import { integralOf } from './linear.js';
import { candidatesFor, chooseGreedily } from './nodes.js';
import { polynomialTrend } from './trend.js';

export function ensembleModel(chart: Chart, d: number, noise: Noise): Model {
  const trend = polynomialTrend(0, d, chart.measure);
  const families = (['infinite', 2.5, 1.5, 0.5] as const).map(
    (nu) => new Family(kernels.productMatern({ nu }), d, trend.basis, noise),
  );
  const update = ({ x, y, exponent }: Data, earlier?: Fit[], before?: Belief): Belief => {
    const fits = families.map((family, m) => new Hyperposterior(family, x, y, 2 ** exponent).mode(earlier?.[m].theta));
    const { process, scale } = fits[argmax(fits.map(({ evidence }) => evidence))];
    const integral = integralOf(fits[argmax(fits.map(({ evidence }) => evidence))], chart.measure, trend);
    const rule = process.rule(integral);
    const loo = process.leaveOneOut();
    const looScale = sum(loo.residual.map((r, i) => (r * r) / loo.variance[i])) / y.length;
    const value = dot(rule.weights, y);
    const drift = before ? value - timesPowerOfTwo(before.estimate.value, before.estimate.exponent - exponent) : 0;
    const sd = Math.sqrt(rule.variance * Math.max(scale, looScale) + drift ** 2);
    const belief: Belief = {
      estimate: estimateOf(rule.value, sd, exponent, process.dof),
      description: 'the kernel of highest evidence',
      weights: rule.weights,
      mean: (points) => process.mean(points),
      choose: (request) =>
        chooseGreedily(process, candidatesFor(chart, x.rows + request.count, request.random), request, { integral }),
      update: (data) => update(data, fits, belief),
    };
    return belief;
  };
  return { update };
}
