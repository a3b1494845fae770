// The families that are kept out of tuning, to show how the defaults do on posteriors that did not shape them.
import { dot, sum } from '../../../src/numerics/matrix.js';
import { logNormal } from '../densities.js';
import { numbered, rotation, type Source, times } from '../generators.js';
import { rungeKutta } from '../ode.js';
import { type Family, nextSeed } from './family.js';
import { design, grid, guess, linear, type Model, near, regression, trajectory, wide } from './models.js';
import { boxed, conditionalNormals, independent, type Marginal, modes, standardNormal, turned } from './shapes.js';

const { asinh, cos, exp, log, log1p, sin, sinh, sqrt, PI } = Math;

/** A normal tilted by a logistic curve: density 2φ(z)/(1 + exp(−slant·z)). */
const tiltedNormal = (slant: number): Marginal => ({
  logDensity: (z) => log(2) + logNormal(z, 0, 1) - log1p(exp(-slant * z)),
  draw(source) {
    const z = source.normal();
    return source.uniform() < 1 / (1 + exp(-slant * z)) ? z : -z;
  },
});

/** Johnson's SU: the sinh of a normal variable with this sd, over that sd. */
const johnson = (sd: number): Marginal => ({
  logDensity: (z) => logNormal(asinh(sd * z) / sd, 0, 1) - 0.5 * log1p((sd * z) ** 2),
  draw: (source) => sinh(sd * source.normal()) / sd,
});

/** Counts the arrivals of a unit-rate process up to time `rate`. */
function poisson({ uniform }: Source, rate: number): number {
  let count = 0;
  const wait = () => -log(uniform());
  for (let time = wait(); time < rate; time += wait()) count++;
  return count;
}

export const heldOutFamilies: Record<string, Family> = {
  seasonal6(source) {
    const rows = times(48, () => source.uniform(0, 4)).map((t) => [
      1,
      t,
      (t * t) / 4,
      sin(2 * PI * t),
      cos(2 * PI * t),
    ]);
    return {
      about: 'A quadratic trend and a yearly cycle with unknown variance, in a box hundreds of sd wide.',
      names: ['level', 'trend', 'curvature', 'sine', 'cosine', 'variance'],
      bounds: [...wide(source, 5, 60), [0.01, 200]],
      logLikelihood: regression(
        source,
        linear(rows),
        [...times(5, () => 3 * source.normal()), source.uniform(1.5, 4)],
        (x) => sqrt(x[5]),
      ),
    };
  },

  factorial8(source) {
    const rows = times(56, () => {
      const [a, b, c] = [0.5, 0.4, 0.6].map((share) => Number(source.uniform() < share));
      const covariate = 1 + source.normal();
      return [1, a, b, c, a * b, covariate, c * covariate];
    });
    const effects = times(7, () => 2 * source.normal());
    return {
      about: 'An unbalanced factorial experiment with interactions and unknown log sigma; very wide box, rough start.',
      names: [...numbered(7, 'effect'), 'logSigma'],
      bounds: [...wide(source, 7, 100), [-4, 4]],
      start: [...guess(source, effects, 2.5), [-1, 1.5]],
      logLikelihood: regression(source, linear(rows), [...effects, source.uniform(-0.3, 0.4)], (x) => exp(x[7])),
    };
  },

  spectrum5(source) {
    const frequencies = grid(-5, 5, 45);
    const line: Model = (x) => frequencies.map((f) => x[0] + x[1] / (1 + ((f - x[2]) / x[3]) ** 2));
    return {
      about: 'A Lorentzian line on a flat continuum with unknown sigma, in a very wide box.',
      names: ['continuum', 'height', 'centre', 'width', 'sigma'],
      bounds: [
        [-50, 80],
        [0, 150],
        [-5, 5],
        [0.1, 6],
        [0.1, 40],
      ],
      logLikelihood: regression(source, line, near(source, [8, 30, 0.8, 1.2, 2.5]), (x) => x[4]),
    };
  },

  production4(source) {
    const firms = times(30, () => {
      const size = 3 + source.normal();
      return [size + 1 + 0.06 * source.normal(), size];
    });
    const logOutput: Model = (x) =>
      firms.map(([capital, labour]) => log(exp(x[0] + x[1] * capital + x[2] * labour) + x[3]));
    return {
      about: 'A Cobb-Douglas law with a fixed term, where capital and labour are nearly collinear.',
      names: ['logProductivity', 'capital', 'labour', 'fixed'],
      bounds: [
        [-4, 5],
        [-2, 3],
        [-2, 3],
        [0, 60],
      ],
      logLikelihood: regression(source, logOutput, near(source, [0.5, 0.35, 0.65, 15]), () => 0.04),
    };
  },

  kinetics5(source) {
    const DOSE = 10;
    const logLevels: Model = (x) => {
      const [absorption, capacity, saturation] = [x[0], x[1], x[2]];
      const advance = rungeKutta(
        (gut) => -absorption * gut,
        (gut, blood) => absorption * gut - (capacity * blood) / (saturation + blood),
        0.5,
        2,
      );
      return trajectory(advance, [DOSE, 0], 32, (_, blood) => log(blood / x[3]));
    };
    return {
      about: 'An oral dose with Michaelis-Menten elimination (RK4), with log-normal noise of unknown size.',
      names: ['absorption', 'capacity', 'saturation', 'volume', 'sigma'],
      bounds: [
        [0.6, 5],
        [0.2, 4],
        [0.5, 12],
        [0.5, 10],
        [0.01, 1],
      ],
      start: [
        [0.8, 2.5],
        [0.6, 2],
        [1, 6],
        [1.5, 5],
        [0.03, 0.3],
      ],
      logLikelihood: regression(source, logLevels, near(source, [1.5, 1.1, 2.5, 3, 0.05]), (x) => x[4]),
    };
  },

  counts6(source) {
    const logRates = linear(design(source, 50, 5, 0.7));
    const truth = [0.5, ...times(5, () => 0.3 * source.normal())];
    const counts = logRates(truth).map((value) => poisson(source, exp(value)));
    return {
      about: 'Poisson regression on five correlated predictors and 50 small counts.',
      names: numbered(6, 'b'),
      bounds: wide(source, 6, 3),
      logLikelihood: (x) => logRates(x).reduce((total, value, i) => total + counts[i] * value - exp(value), 0),
    };
  },

  skewed5: (source) =>
    boxed(
      'Rotated normals, each tilted by a logistic curve.',
      turned(independent([8, 6, 5, 4, 2].map(tiltedNormal)), source, { aspect: 2 }),
      source,
    ),

  heavy4: (source) =>
    boxed(
      'Rotated Johnson SU variables, whose tails are log-normal.',
      turned(independent([0.9, 0.8, 0.7, 0.6].map(johnson)), source),
      source,
    ),

  ridge7(source) {
    const [swing, curl] = near(source, [1.3, 1.5]);
    const shape = conditionalNormals(7, (i, z) => {
      if (i === 1) return [swing * sin(1.2 * z[0]), 0.5];
      return i === 2 ? [curl * cos(z[0]), 0.5] : [0, 1];
    });
    return boxed('A ridge that winds like a helix, rotated.', turned(shape, source, { aspect: 2 }), source);
  },

  hierarchy6(source) {
    const NOISE = 0.8;
    const observed = near(source, [-1.4, -0.3, 0.5, 1.6]).map((value) => value + 0.3 * source.normal());
    return {
      about: 'A centred hierarchical model of four groups: a mild funnel in the log of their spread.',
      names: [...numbered(4, 'group'), 'mean', 'logSpread'],
      bounds: [...wide(source, 5, 10), [-3, 3]],
      logLikelihood: (x) =>
        logNormal(x[5], 0, 0.55) +
        sum(observed.map((y, j) => logNormal(x[j], x[4], exp(x[5])) + logNormal(y, x[j], NOISE))),
    };
  },

  constrained4(source) {
    const RADIUS = 4;
    const [outward] = rotation(nextSeed(source), 4);
    const free = turned(standardNormal(4), source, { centre: outward.map((value) => 0.8 * RADIUS * value) });
    const logDensity = (x: number[]) => (dot(x, x) < RADIUS ** 2 ? free.logDensity(x) : Number.NaN);
    return boxed(
      'A correlated Gaussian that is NaN outside a ball, whose surface passes near the mode.',
      { ...free, logDensity },
      source,
      0.3,
    );
  },

  peaks3: (source) =>
    boxed(
      'Three skewed modes of unequal weight and width.',
      modes(independent([3, 2, 0].map(tiltedNormal)), source, [
        { weight: 0.45, width: 1, distance: 0 },
        { weight: 0.35, width: 1.4, distance: 8.5 },
        { weight: 0.2, width: 0.75, distance: 7 },
      ]),
      source,
      0.3,
    ),

  peaks5: (source) =>
    boxed(
      'Two modes with slightly heavy tails; the lighter is the wider.',
      modes(independent(times(5, () => johnson(0.25))), source, [
        { weight: 0.65, width: 0.8, distance: 0 },
        { weight: 0.35, width: 1.1, distance: 7.5 },
      ]),
      source,
      0.3,
    ),
};
