// Bayesian Monte Carlo and Bayes-Hermite quadrature: one Gaussian process on the integrand itself.

import type { Measure } from '../../distributions/measures.js';
import { laplaceDirections, marginalVariance, neighbours } from '../../gp/marginal.js';
import { embed } from '../embeddings/table.js';
import type { Estimate } from '../estimate.js';
import type { MeasureTransform } from '../measures/transform.js';
import { fittedKernel, Hyperposterior, type KernelModel, type KrigingFit } from './hyperparameters.js';
import type { IntegralFunctional } from './kriging.js';
import type { Data, IntegrandModel, KrigingBelief } from './model.js';
import type { Trend } from './trend.js';

/** Integration against the measure, as a functional of a fitted process. */
export function integralOf(fit: KrigingFit, measure: Measure, trend: Trend): IntegralFunctional {
  const { kernelMean, kernelVariance } = embed(fittedKernel(fit), measure);
  return { kernelMean, kernelVariance, nodes: kernelMean(fit.process.x), basis: trend.integrals };
}

/** An integral's variance with the hyperparameters integrated out, by the marginal GP. `at` gives it for a fit. */
export function marginalised(
  posterior: Hyperposterior,
  mode: KrigingFit,
  at: (fit: KrigingFit) => { value: number; variance: number },
) {
  const around = neighbours(mode.theta, laplaceDirections(posterior.logDensity, posterior.priors, mode.theta));
  const predictions = around.map((theta) => {
    const { value, variance } = at(posterior.at(theta));
    return { mean: Float64Array.of(value), variance: Float64Array.of(variance) };
  });
  return marginalVariance(Float64Array.of(at(mode).variance), predictions)[0];
}

export interface LinearParts {
  readonly transform: MeasureTransform;
  readonly family: KernelModel;
  readonly trend: Trend;
  /** Whether the scale is integrated out, for a Student t, rather than taken at its estimate. */
  readonly student: boolean;
  /** Whether the other hyperparameters are integrated out too, by the marginal GP. */
  readonly marginalise: boolean;
}

export function linearModel(parts: LinearParts): IntegrandModel<KrigingBelief> {
  const { transform, family, trend } = parts;
  const fit = ({ x, y, exponent }: Data, previous?: KrigingBelief): KrigingBelief => {
    const posterior = new Hyperposterior(family, x, y, 2 ** exponent);
    const fit = posterior.mode(previous?.fit.theta);
    const { process } = fit;
    const integral = integralOf(fit, transform.measure, trend);
    const rule = process.rule(integral);
    const at = (own: KrigingFit) => {
      const { value, variance } = own.process.rule(integralOf(own, transform.measure, trend));
      return { value, variance: variance * own.scale };
    };
    const scale = Math.sqrt(parts.marginalise ? marginalised(posterior, fit, at) : rule.variance * fit.scale);
    const dof = parts.student && family.scaleFree ? process.dof : Infinity;
    const sd = dof > 2 ? scale / Math.sqrt(1 - 2 / dof) : Infinity;
    const estimate: Estimate = { value: rule.value, sd, scale, dof, exponent };
    return { estimate, description: `a ${family.compiled.kernel.type} kernel`, weights: rule.weights, fit, integral };
  };
  return { fit };
}
