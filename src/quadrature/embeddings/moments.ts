// Expectations of monomials, for polynomial kernels and trends.
import { type Axis, axesOf, type Component, componentsOf, type Measure } from '../../distributions/measures.js';
import { sum } from '../../numerics/matrix.js';

/** E Π x_k^a_k under a normal, by Stein's identity E[x_i g] = μ_i E g + Σ_j Σ_ij E ∂_j g. */
function normalMoment(mean: readonly number[], cov: Component['cov'], powers: readonly number[]): number {
  const i = powers.findIndex((power) => power > 0);
  if (i < 0) return 1;
  const without = (list: readonly number[], k: number) => list.map((power, j) => (j === k ? power - 1 : power));
  const rest = without(powers, i);
  const terms = rest.map((power, j) => power && power * cov[i][j] * normalMoment(mean, cov, without(rest, j)));
  return mean[i] * normalMoment(mean, cov, rest) + sum(terms);
}

function axisMoment(axis: Axis, power: number, centre: number): number {
  if ('sd' in axis) return normalMoment([axis.mean - centre], [[axis.sd ** 2]], [power]);
  // (bⁿ⁺¹ − aⁿ⁺¹)/(b − a), without the cancellation.
  let total = 0;
  for (let j = 0; j <= power; j++) total += (axis.lower - centre) ** j * (axis.upper - centre) ** (power - j);
  return total / (power + 1);
}

/** E Π (x_k − centre_k)^powers_k, if the measure gives it. */
export function moment(measure: Measure, powers: readonly number[], centre?: ArrayLike<number>): number | undefined {
  if (powers.every((power) => power === 0)) return 1;
  const axes = axesOf(measure);
  if (axes) return axes.reduce((total, axis, k) => total * axisMoment(axis, powers[k], centre?.[k] ?? 0), 1);
  if (measure.kind === 'moments' && !centre) {
    const product = measure.moments.reduce((total, moments, k) => total * moments[powers[k]], 1);
    return Number.isNaN(product) ? undefined : product;
  }
  const shifted = (mean: readonly number[]) => mean.map((entry, k) => entry - (centre?.[k] ?? 0));
  const terms = componentsOf(measure)?.map(
    ({ weight, mean, cov }) => weight * normalMoment(shifted(mean), cov, powers),
  );
  return terms && sum(terms);
}
