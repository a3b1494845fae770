// The marginal likelihood of a model, with the Jacobian of its warp and scale, and its gradient in θ.
import { FIRST_CHILD, lengthscaleSlot, SLOTS } from '../../../kernels/program.js';
import { exponentialDerivative, exponentialSlope } from '../../../numerics/box-cox.js';
import { dot, type Matrix, matrix, sum, transpose } from '../../../numerics/matrix.js';
import { multiplyTransposed } from '../../../wasm/linalg.js';
import { bulkDepth } from '../../tuning.js';
import {
  bendsOf,
  condition,
  exponentsOf,
  type Hyperparameters,
  kernelTerms,
  lengthscalesOf,
  observe,
  SMALL_LOG_SCALE,
  THETA,
  type Training,
  warpOf,
} from './model.js';
import { bend, bendDerivative } from './warps.js';

/** The log marginal likelihood at the best common factor on all variances: a fair score for an unfitted start. */
export function profileLikelihood(hyper: Hyperparameters, training: Training): number {
  const data = observe(hyper, training);
  const gp = condition(kernelTerms(hyper), data);
  return sum(data.logJacobian) - 0.5 * (data.y.length * Math.log(dot(data.y, gp.weights)) + gp.factor.logDeterminant);
}

/** Returns the log marginal likelihood and writes its gradient, and to `rotationGradient` Σ (∂/∂z) zᵀ over the points. */
export function logLikelihood(
  hyper: Hyperparameters,
  training: Training,
  gradient: Float64Array,
  rotationGradient?: Matrix,
): number {
  const { structure, whitening, theta } = hyper;
  const { rows: n, columns: d, data: points } = training.points;
  const data = observe(hyper, training);
  const terms = kernelTerms(hyper);
  const gp = condition(terms, data);
  const flexible = structure.kind === 'quadraticPlusRbf';
  const { code, diagonal, inputs } = gp.gradient(flexible);

  const quadratic = FIRST_CHILD + terms[0].code.length;
  const rbf = quadratic + terms[1].code.length + (flexible ? FIRST_CHILD : 0);
  gradient.fill(0);
  // The first term's variance is 1 + a², with a the quadratic's amplitude.
  gradient[THETA.quadratic] =
    2 *
    (code[quadratic + SLOTS.variance] +
      code[FIRST_CHILD + SLOTS.variance] / (1 + Math.exp(-2 * theta[THETA.quadratic])));
  gradient[THETA.rbf] = 2 * code[rbf + SLOTS.variance];
  if (structure.kind !== 'quadratic')
    for (let k = 0; k < d; k++) lengthscalesOf(gradient)[k] = code[rbf + lengthscaleSlot(k)];
  const [level, shaping] = [THETA.noise, THETA.shaping].map((at) => Math.exp(2 * theta[at]));
  for (let i = 0; i < n; i++) {
    const perVariance = 2 * diagonal[i] * Math.exp(2 * data.logJacobian[i]);
    gradient[THETA.noise] += perVariance * level;
    gradient[THETA.shaping] += perVariance * shaping * training.shapingNoise[i];
  }
  const value = gp.logMarginalLikelihood + sum(data.logJacobian);
  if (!flexible) return value;
  // The quadratic factor ends the code, and every one of its lengthscales is c.
  for (let k = 0; k < d; k++) gradient[THETA.varying] += code[code.length - 1 - 2 * k];

  // Back through the features: z enters the kernel and the prior mean; s enters the trend, the values and the noise.
  const { bent, logScale, priorMean } = data.features;
  const width = data.x.columns;
  const byZ = matrix(n, d);
  for (let i = 0; i < n; i++) {
    for (let k = 0; k < d; k++)
      byZ.data[i * d + k] = inputs[i * width + k] - gp.weights[i] * data.x.data[i * width + k];
  }
  rotationGradient?.data.set(
    multiplyTransposed(transpose(byZ), matrix(d, n, transpose(data.x).data.subarray(0, d * n))).data,
  );
  const byBent = multiplyTransposed(byZ, transpose(whitening.transform)).data;
  const warp = warpOf(hyper);
  const [gain, bends, byBend] = [theta[THETA.gain], bendsOf(theta), bendsOf(gradient)];
  const [exponents, byExponent] = [exponentsOf(theta), exponentsOf(gradient)];
  for (let i = 0; i < n; i++) {
    const e = Math.exp(-logScale[i]);
    const scaled = data.y[i] + priorMean[i];
    const byStretch = 1 + 2 * diagonal[i] * data.noise[i];
    const depth = warp.logDepth(training.values[i]);
    if (depth > 0) {
      const valueByPower = -bulkDepth(d) * depth * Math.exp(warp.power * depth) * e - scaled;
      gradient[THETA.power] += byStretch * warp.power * depth - gp.weights[i] * valueByPower;
    }
    if (structure.scaleAxis >= 0) {
      const s = bent.data[i * d + structure.scaleAxis];
      const last = (i + 1) * width - 1;
      const second = data.x.data[last];
      const secondByGain =
        Math.abs(logScale[i]) < SMALL_LOG_SCALE ? s ** 3 * (logScale[i] / 4 - 1 / 3) : (s * s * e - 2 * second) / gain;
      const byLogScale = gp.weights[i] * scaled - byStretch;
      gradient[THETA.gain] += byLogScale * s - inputs[last - 1] * second + inputs[last] * secondByGain;
      byBent[i * d + structure.scaleAxis] += byLogScale * gain + e * (inputs[last - 1] + inputs[last] * s);
    }
    for (let k = 0; k < d; k++) {
      const total = byBent[i * d + k] + (structure.onAxes ? inputs[i * width + d + k] : 0);
      const s = (points[i * d + k] - whitening.mean[k]) / whitening.sd[k];
      const u = bend(s, bends[k]);
      byBend[k] += total * exponentialSlope(u, exponents[k]) * bendDerivative(s, bends[k], u);
      byExponent[k] += total * exponentialDerivative(u, exponents[k]);
    }
  }
  return value;
}
