// The families on which defaults may be tuned. Each has a counterpart of another form in held-out.ts.
import { sum } from '../../../src/numerics/matrix.js';
import { logNormal } from '../densities.js';
import { numbered, times } from '../generators.js';
import { rungeKutta } from '../ode.js';
import type { Family } from './family.js';
import { design, grid, guess, linear, type Model, near, regression, trajectory, wide } from './models.js';
import {
  boxed,
  chiSquare,
  conditionalNormals,
  independent,
  type Marginal,
  modes,
  standardNormal,
  turned,
} from './shapes.js';

const { exp, log, log1p, sqrt } = Math;

/** The log of a gamma variable of whole shape k: density exp(kz − eᶻ)/(k − 1)!. */
function logGammaVariable(k: number): Marginal {
  const logFactorial = sum(times(k - 1, (i) => log(i + 1)));
  return { logDensity: (z) => k * z - exp(z) - logFactorial, draw: (source) => log(chiSquare(source, 2 * k) / 2) };
}

/** Student's t with 4 degrees of freedom: density (3/8)(1 + z²/4)^(−5/2). */
const student4: Marginal = {
  logDensity: (z) => log(3 / 8) - 2.5 * log1p((z * z) / 4),
  draw: (source) => source.normal() / sqrt(chiSquare(source, 4) / 4),
};

export const tuningFamilies: Record<string, Family> = {
  linear6: (source) => ({
    about: 'Linear regression on four correlated predictors with unknown sigma, in a box hundreds of sd wide.',
    names: [...numbered(5, 'b'), 'sigma'],
    bounds: [...wide(source, 5, 50), [0.05, 30]],
    logLikelihood: regression(
      source,
      linear(design(source, 50, 4, 2)),
      [...times(5, () => 3 * source.normal()), source.uniform(1, 2)],
      (x) => x[5],
    ),
  }),

  variance8(source) {
    const slopes = times(7, () => 2 * source.normal());
    return {
      about: 'Linear regression on six predictors with unknown variance, in a very wide box with a rough start.',
      names: [...numbered(7, 'b'), 'variance'],
      bounds: [...wide(source, 7, 100), [0.01, 100]],
      start: [...guess(source, slopes, 2), [0.5, 8]],
      logLikelihood: regression(source, linear(design(source, 60, 6, 1)), [...slopes, source.uniform(1, 3)], (x) =>
        sqrt(x[7]),
      ),
    };
  },

  dose5(source) {
    const logDoses = grid(-5, 5, 48);
    const response: Model = (x) => logDoses.map((logDose) => x[0] + x[1] / (1 + exp(x[3] * (x[2] - logDose))));
    return {
      about: 'A Hill dose-response curve with unknown log sigma, in a very wide box.',
      names: ['baseline', 'effect', 'logHalfDose', 'hill', 'logSigma'],
      bounds: [
        [-100, 150],
        [0, 300],
        [-6, 6],
        [0.2, 6],
        [-3, 5],
      ],
      logLikelihood: regression(source, response, near(source, [12, 70, 0.6, 1.3, 1.2]), (x) => exp(x[4])),
    };
  },

  arrhenius4(source) {
    const temperatures = grid(0.5, 1.6, 30); // In thousands of kelvin.
    const logRate: Model = (x) => temperatures.map((t) => log(t ** x[1] * exp(x[0] - x[2] / t) + x[3]));
    return {
      about: 'A modified Arrhenius law over a background rate: three parameters are nearly collinear.',
      names: ['logFactor', 'exponent', 'activation', 'background'],
      bounds: [
        [0, 20],
        [-6, 8],
        [0, 20],
        [0, 2],
      ],
      logLikelihood: regression(
        source,
        logRate,
        [9 + source.uniform(-0.5, 0.5), ...near(source, [1.2]), 6, ...near(source, [0.3])],
        () => 0.05,
      ),
    };
  },

  sir5(source) {
    const logCases: Model = (x) => {
      const [infection, recovery] = [x[0], x[1]];
      const advance = rungeKutta(
        (s, i) => -infection * s * i,
        (s, i) => (infection * s - recovery) * i,
        3,
        4,
      );
      return trajectory(advance, [1 - exp(x[2]), exp(x[2])], 20, (_, infected) => log(x[3] * infected));
    };
    return {
      about: 'An SIR epidemic (RK4) fitted to reported cases with log-normal noise of unknown size.',
      names: ['infection', 'recovery', 'logInitial', 'reported', 'sigma'],
      bounds: [
        [0.1, 1.5],
        [0.02, 0.6],
        [-12, -3],
        [0.02, 1],
        [0.02, 1.5],
      ],
      start: [
        [0.3, 0.8],
        [0.08, 0.3],
        [-9, -5],
        [0.1, 0.6],
        [0.1, 0.5],
      ],
      logLikelihood: regression(source, logCases, near(source, [0.5, 0.15, -7, 0.3, 0.2]), (x) => x[4]),
    };
  },

  logistic6(source) {
    const logOdds = linear(design(source, 80, 5, 1));
    const truth = times(6, () => 0.8 * source.normal());
    const signs = logOdds(truth).map((value) => (source.uniform() < 1 / (1 + exp(-value)) ? 1 : -1));
    return {
      about: 'Logistic regression on five correlated predictors and 80 cases, with normal priors of sd 5.',
      names: numbered(6, 'b'),
      bounds: wide(source, 6, 15),
      logLikelihood: (x) =>
        logOdds(x).reduce(
          (total, value, i) => total - log1p(exp(-signs[i] * value)),
          sum(times(6, (i) => logNormal(x[i], 0, 5))),
        ),
    };
  },

  loggamma5: (source) =>
    boxed(
      'Rotated logs of gamma variables: a long tail on one side, a cliff on the other.',
      turned(independent([2, 3, 3, 5, 8].map(logGammaVariable)), source, { aspect: 2 }),
      source,
    ),

  tails4: (source) =>
    boxed(
      'Rotated independent Student t variables with 4 degrees of freedom: star-shaped contours.',
      turned(independent(times(4, () => student4)), source),
      source,
    ),

  twisted6(source) {
    const bends = near(source, [0.6, -0.4]);
    const shape = conditionalNormals(6, (i, z) => (i === 1 || i === 3 ? [bends[i >> 1] * z[i - 1] ** 2, 0.5] : [0, 1]));
    return boxed(
      'A Gaussian with two parabolic bends, rotated so that neither follows an axis.',
      turned(shape, source, { aspect: 2 }),
      source,
    );
  },

  funnel5(source) {
    const steepness = source.uniform(0.35, 0.45);
    const shape = conditionalNormals(5, (i, z) => [0, i ? exp(steepness * z[0]) : 1]);
    return boxed("A mild Neal's funnel, rotated.", turned(shape, source, { aspect: 2 }), source);
  },

  ordered4(source) {
    const free = turned(standardNormal(4), source, { centre: near(source, [-0.6, 0.3, 1.2, 2]) });
    const logDensity = (x: number[]) => (x[0] < x[1] && x[1] < x[2] ? free.logDensity(x) : -Infinity);
    return boxed(
      'A correlated Gaussian that is -Infinity unless three parameters are in order.',
      { ...free, logDensity },
      source,
    );
  },

  modes2: (source) =>
    boxed(
      'Three Gaussian modes of unequal weight and width.',
      modes(standardNormal(2), source, [
        { weight: 0.55, width: 1, distance: 0 },
        { weight: 0.3, width: 0.55, distance: 8 },
        { weight: 0.15, width: 1.3, distance: 10 },
      ]),
      source,
      0.3,
    ),

  modes4: (source) =>
    boxed(
      'Two Gaussian modes; the lighter is the narrower and the higher.',
      modes(standardNormal(4), source, [
        { weight: 0.7, width: 1, distance: 0 },
        { weight: 0.3, width: 0.65, distance: 7.5 },
      ]),
      source,
      0.3,
    ),
};
