// Mixtures of Gaussians: fitted to particles as Gaussians, and used as proposals with Student t tails.
import { Gaussian } from '../numerics/gaussian.js';
import { argmax, type Matrix, matrix, sum, vector } from '../numerics/matrix.js';
import { moments, resample } from '../numerics/moments.js';
import type { Random } from '../numerics/random.js';
import { logGamma } from '../numerics/special.js';

export interface Component {
  readonly weight: number;
  readonly gaussian: Gaussian;
}

/** Weights sum to one. */
export type Mixture = readonly Component[];

export const mainComponent = (mixture: Mixture): Gaussian =>
  mixture.reduce((a, b) => (b.weight > a.weight ? b : a)).gaussian;

/** The mixture with every component `factor` times as wide. */
export const widened = (mixture: Mixture, factor: number): Mixture =>
  mixture.map(({ weight, gaussian }) => ({ weight, gaussian: gaussian.moved(gaussian.mean, factor) }));

/** A mixture of two, in which the second has the weight `share`. */
export const blended = (first: Mixture, second: Mixture, share: number): Mixture => [
  ...first.map(({ weight, gaussian }) => ({ weight: weight * (1 - share), gaussian })),
  ...second.map(({ weight, gaussian }) => ({ weight: weight * share, gaussian })),
];

/**
 * Degrees of freedom of a proposal's components. They grow with the dimension, or few draws would land in a Gaussian's
 * shell, and are even, so that a χ² draw is a sum of exponentials.
 */
const freedomOf = (dimension: number): number => 2 * Math.max(4, dimension - 2);

export function drawMixture(mixture: Mixture, count: number, random: Random): Matrix {
  const d = mixture[0].gaussian.mean.length;
  const freedom = freedomOf(d);
  const points = matrix(count, d);
  const chosen = resample(
    Float64Array.from(mixture, ({ weight }) => weight),
    count,
    random.uniform(),
  );
  for (let i = 0; i < count; i++) {
    const { gaussian } = mixture[chosen[i]];
    let product = 1;
    for (let j = 0; j < freedom / 2; j++) product *= random.uniform();
    for (let k = 0; k < d; k++) points.data[i * d + k] = gaussian.mean[k];
    gaussian.scatter(points, i, Math.sqrt(freedom / (-2 * Math.log(product))), random);
  }
  return points;
}

/** The log of each component's weight over its volume, and its squared distance from each point. */
const termsOf = (mixture: Mixture, points: Matrix) =>
  mixture.map(({ weight, gaussian }) => ({
    level: Math.log(weight) - gaussian.logVolume,
    values: gaussian.distances(points),
  }));

/** A term this far below the largest adds nothing to their sum. */
const NEGLIGIBLE = -12;

/** Turns each component's log terms into its shares of each point, in place, and returns the log of their sum. */
function shareOut(terms: Float64Array[]): Float64Array {
  const top = terms[0].slice();
  for (const term of terms) for (let i = 0; i < top.length; i++) if (term[i] > top[i]) top[i] = term[i];
  const total = new Float64Array(top.length);
  for (const term of terms) {
    for (let i = 0; i < top.length; i++) {
      const gap = term[i] - top[i];
      term[i] = gap < NEGLIGIBLE ? 0 : gap < 0 ? Math.exp(gap) : 1;
      total[i] += term[i];
    }
  }
  for (const term of terms) for (let i = 0; i < top.length; i++) term[i] /= total[i];
  for (let i = 0; i < top.length; i++) if (total[i] > 1) top[i] += Math.log(total[i]);
  return top;
}

function gaussianTerms(mixture: Mixture, points: Matrix): Float64Array[] {
  return termsOf(mixture, points).map(({ level, values }) => {
    for (let i = 0; i < values.length; i++) values[i] = level - values[i] / 2;
    return values;
  });
}

/** The log density of `drawMixture`. */
export function logMixture(mixture: Mixture, points: Matrix): Float64Array {
  const d = points.columns;
  const freedom = freedomOf(d);
  const constant = logGamma((freedom + d) / 2) - logGamma(freedom / 2) - (d / 2) * Math.log(freedom * Math.PI);
  const terms = termsOf(mixture, points).map(({ level, values }) => {
    for (let i = 0; i < values.length; i++)
      values[i] = constant + level - ((freedom + d) / 2) * Math.log(1 + values[i] / freedom);
    return values;
  });
  return shareOut(terms);
}

/** With Gaussian components: each one's share of each point, and the log density less d log √(2π). */
export function responsibilities(
  mixture: Mixture,
  points: Matrix,
): { shares: Float64Array[]; logDensity: Float64Array } {
  const shares = gaussianTerms(mixture, points);
  return { shares, logDensity: shareOut(shares) };
}

/** Steps of expectation-maximisation after each split. */
const EM_STEPS = 4;
/** A component's covariance is shrunk toward its previous one, as if by this many points for each dimension. */
const SHRINKAGE = 1;

/** Expectation-maximisation. Returns the mixture, and the mean log density that it had before the last step. */
function improve(start: Mixture, points: Matrix): { mixture: Mixture; fit: number } {
  let mixture = start;
  let fit = 0;
  for (let step = 0; step < EM_STEPS; step++) {
    const { shares, logDensity } = responsibilities(mixture, points);
    fit = sum(logDensity) / points.rows;
    mixture = mixture.flatMap(({ gaussian }, c) => {
      const members = sum(shares[c]);
      if (!(members > 1)) return [];
      const { mean, covariance } = moments(points, shares[c]);
      const kept = 1 / (1 + members / (SHRINKAGE * (points.columns + 2)));
      for (let at = 0; at < covariance.data.length; at++)
        covariance.data[at] += kept * (gaussian.covariance.data[at] - covariance.data[at]);
      return { weight: members / points.rows, gaussian: new Gaussian(mean, covariance) };
    });
  }
  return { mixture, fit };
}

/**
 * Fits a Gaussian mixture. The components are doubled for as long as Akaike's criterion, doubled
 * for the repeats among particles, says that they earn their parameters. They start from `warm`, if that is given.
 */
export function fitMixture(points: Matrix, mostComponents: number, random: Random, warm?: Mixture): Mixture {
  const d = points.columns;
  const price = ((d + 1) * (d + 2)) / points.rows;
  const whole = Gaussian.around(points);
  let best = { mixture: [{ weight: 1, gaussian: whole }] as Mixture, fit: -d / 2 - whole.logVolume };
  const adopts = (start: Mixture): boolean => {
    const next = improve(start, points);
    if (next.fit - best.fit > price * (next.mixture.length - best.mixture.length)) best = next;
    return best === next;
  };
  if (warm) adopts(warm);
  for (
    let count = Math.min(mostComponents, 2 * (warm?.length ?? 1));
    count <= mostComponents && count > best.mixture.length && count * price < 1.5;
    count = count === mostComponents ? Infinity : Math.min(mostComponents, 2 * count)
  ) {
    // Seeds as in k-means++: each is drawn in proportion to its squared distance from the nearest before it.
    const nearest = vector(points.rows, () => Infinity);
    const seeds: Component[] = [];
    for (let odds = vector(points.rows, () => 1); seeds.length < count; odds = nearest) {
      const [i] = resample(odds, 1, random.uniform());
      const gaussian = whole.moved(points.data.slice(i * d, (i + 1) * d), 1 / count);
      gaussian.lowerToDistances(nearest, points);
      seeds.push({ weight: 1 / count, gaussian });
      if (!(nearest[argmax(nearest)] > 0)) return best.mixture;
    }
    if (!adopts(seeds) && (warm || count > 2 * best.mixture.length)) break;
  }

  const total = best.mixture.reduce((all, { weight }) => all + weight, 0);
  return best.mixture.map(({ weight, gaussian }) => ({ weight: weight / total, gaussian }));
}
