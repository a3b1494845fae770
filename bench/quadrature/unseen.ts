// Integrals in 2 to 4 dimensions on which no default was chosen: evidences of small models, and some from physics.
import { measures } from '../../src/distributions/measures.js';
import { priors } from '../../src/distributions/priors.js';
import { dot, sum, vector } from '../../src/numerics/matrix.js';
import { logGamma, normalCdf } from '../../src/numerics/special.js';
import { beta, draw, type Generator, gamma, several } from './awkward.js';
import { covariance, cube, isotropic, mixtureEvidence, product } from './problem.js';

const { asinh, exp, hypot, log, max, round, sqrt, PI } = Math;

/** The likelihood of a linear regression with correlated predictors, under a prior that is 10 to 100 times wider. */
const regression =
  (d: number): Generator =>
  (between) => {
    const sds = several(d, () => 10 ** between(-1, 0));
    const likelihood = {
      weight: 1,
      mean: several(d, () => between(-15, 15)),
      cov: covariance(sds, between(-0.8, 0.8)),
    };
    const { over, f, exact } = mixtureEvidence('', new Array(d).fill(0), covariance(new Array(d).fill(10)), [
      likelihood,
    ]);
    return { over, f, exact };
  };

/** Rates of success in d arms of a trial, under uniform priors. */
const binomials =
  (d: number): Generator =>
  (between) => {
    const [wins, losses] = [several(d, () => round(between(2, 60))), several(d, () => round(between(20, 150)))];
    const f = (x: number[]) => product(x.map((p, k) => p ** wins[k] * (1 - p) ** losses[k]));
    return { over: cube(d), f, exact: product(wins.map((own, k) => beta(own + 1, losses[k] + 1))) };
  };

export const unseen = draw(105, {
  regression2: regression(2),
  regression3: regression(3),
  regression4: regression(4),
  binomials2: binomials(2),
  binomials4: binomials(4),
  /** Counts in exposures t, under exponential priors on their rates. */
  counts3(between) {
    const t = several(3, () => between(5, 40));
    const counts = t.map((own) => round(own * between(0.2, 2.5)));
    return {
      over: measures.independent(t.map(() => priors.gamma(1, 1))),
      f: (x) => exp(sum(x.map((rate, k) => counts[k] * log(rate) - t[k] * rate))),
      exact: exp(sum(counts.map((count, k) => logGamma(count + 1) - (count + 1) * log(t[k] + 1)))),
    };
  },
  /** The mean and sd of n normal values whose own are m and s. */
  meanAndSd2(between) {
    const [n, m, s] = [round(between(15, 60)), between(-20, 20), between(1, 5)];
    return {
      over: measures.box([
        [-50, 50],
        [0, 50],
      ]),
      f: ([mean, sd]) => exp(-n * log(sd) - (n * (s * s + (mean - m) ** 2)) / (2 * sd * sd)),
      exact: (sqrt((2 * PI) / n) * gamma(n / 2 - 1) * ((n * s * s) / 2) ** (1 - n / 2)) / 2,
    };
  },
  /** The potential at the corner of a charged plate. */
  plate2(between) {
    const a = between(1, 5);
    return { over: cube(2), f: ([x, y]) => 1 / hypot(a * x, y), exact: asinh(1 / a) + asinh(a) / a };
  },
  /** Σ 1/(k + a)², whose tail is summed by Euler and Maclaurin's formula. */
  hurwitz2(between) {
    const a = between(0.4, 2);
    const exact = sum(vector(1000, (k) => (k + a) ** -2)) + 1 / (999.5 + a);
    return { over: cube(2), f: ([x, y]) => (x * y) ** (a - 1) / (1 - x * y), exact };
  },
  /** The charge of a hydrogen-like orbital. */
  orbital3(between) {
    const s = between(0.3, 3);
    return { over: cube(3, -Infinity, Infinity), f: (x) => exp(-hypot(...x) / s), exact: 8 * PI * s ** 3 };
  },
  /** The flux of a star with Moffat's profile, of which under 1e-6 falls off the detector. */
  star2(between) {
    const [c, w] = [several(2, () => between(-20, 20)), between(1, 3)];
    const f = ([x, y]: number[]) => (1 + ((x - c[0]) ** 2 + (y - c[1]) ** 2) / (w * w)) ** -4;
    return { over: cube(2, -50, 50), f, exact: (PI * w * w) / 3 };
  },
  /** The load under Hertz's contact pressure. */
  contact2(between) {
    const [c, r] = [several(2, () => between(0.35, 0.65)), between(0.15, 0.3)];
    const f = ([x, y]: number[]) => sqrt(max(0, r * r - (x - c[0]) ** 2 - (y - c[1]) ** 2));
    return { over: cube(2), f, exact: (2 * PI * r ** 3) / 3 };
  },
  /** An option to exchange one asset for another, by Margrabe's formula. */
  exchange2(between) {
    const s = several(2, () => between(0.1, 0.6));
    const f = ([x, y]: number[]) => max(0, exp(s[0] * (x - s[0] / 2)) - exp(s[1] * (y - s[1] / 2)));
    return { over: isotropic(2), f, exact: 2 * normalCdf(sqrt(dot(s, s)) / 2) - 1 };
  },
  /** The chance that three parts all hold. */
  series3(between) {
    const b = several(3, () => between(1.5, 3));
    return { over: isotropic(3), f: (x) => Number(x.every((z, k) => z < b[k])), exact: product(b.map(normalCdf)) };
  },
  /** A Feynman-parameter integral, singular at both ends of each coordinate. */
  feynman3(between) {
    const [a, b] = [several(3, () => between(0.3, 1)), several(3, () => between(0.4, 1.5))];
    const f = (x: number[]) => product(x.map((t, k) => t ** (a[k] - 1) * (1 - t) ** (b[k] - 1))) * (1 + sum(x));
    return {
      over: cube(3),
      f,
      exact: product(a.map((p, k) => beta(p, b[k]))) * (1 + sum(a.map((p, k) => p / (p + b[k])))),
    };
  },
});
