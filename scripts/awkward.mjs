// A posterior with what trips up pages and readers: odd names, far-apart scales, a peak on a bound, a periodic parameter.
import { infer, priors } from 'frugal-bayes';

/** The prior of each parameter, and its term of the log likelihood. */
const PARAMETERS = {
  'σ (m²)': [[0, 1e-8], (x) => -(((x - 3e-9) / 4e-10) ** 2) / 2],
  '</text><b>"mass", $1 & #2!*': [[1e11, 1e13], (x) => -(((x - 2e12) / 1e11) ** 2) / 2],
  '=time of first transit, in days/orbit': [[2459000, 2459001], (x) => -(((x - 2459000.12) / 2e-3) ** 2) / 2],
  chain: [[0, 5], (x) => -(x ** 2) / 2],
  'theta.1': [priors.normal(0, 3), (x) => -((x - 1) ** 2) / 2],
  lp__: [priors.periodic(0, 2 * Math.PI), (x) => 20 * Math.cos(x - 3)],
};

export function awkwardPosterior() {
  const entries = Object.entries(PARAMETERS);
  return infer({
    parameters: Object.fromEntries(entries.map(([name, [prior]]) => [name, prior])),
    logLikelihood: (point) => entries.reduce((total, [name, [, term]]) => total + term(point[name]), 0),
    seed: 1,
    maxEvaluations: 300,
  });
}
