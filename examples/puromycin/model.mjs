// Michaelis-Menten enzyme kinetics: rate = Vmax c / (K + c) at concentration c, measured with normal errors.
import { priors } from 'frugal-bayes';
import { measurements } from './data.mjs';

export default {
  parameters: {
    Vmax: [100, 400], // the rate at saturation
    K: priors.logUniform(0.005, 1), // the concentration that gives half that rate
    sigma: priors.logUniform(2, 100), // the standard deviation of a measurement
  },
  logLikelihood({ Vmax, K, sigma }) {
    let total = 0;
    for (const { concentration, rate } of measurements) {
      const residual = (rate - (Vmax * concentration) / (K + concentration)) / sigma;
      total -= residual ** 2 / 2 + Math.log(sigma * Math.sqrt(2 * Math.PI));
    }
    return total;
  },
  seed: 1,
};
