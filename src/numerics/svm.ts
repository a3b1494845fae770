import { factorise, solveVector } from '../wasm/linalg.js';
import { argmax, type Matrix, vector } from './matrix.js';

/** How far inside the margin a point may lie and still count as outside it. */
const SLACK = 1e-3;
/** A further ridge, relative to the diagonal, that keeps far points from making the system singular. */
const ROUNDING = 1e-13;

/**
 * Trains a support vector machine with squared hinge loss and penalty C, by the active-set method of Lawson and Hanson:
 *
 *   minimise ½ αᵀ(Y K Y + I/C) α − Σ α   over α ≥ 0
 *
 * `gram` is K and should include a constant, which plays the bias; `labels` are ±1.
 * @returns the weights Yα of the decision function Σ_i w_i k(x, x_i), which is ±1 on the margin.
 */
export function trainSvm({ rows: n, data: gram }: Matrix, labels: Float64Array, penalty: number): Float64Array {
  const alpha = new Float64Array(n);
  let support: number[] = [];
  const entry = (i: number, j: number): number =>
    labels[i] * labels[j] * gram[i * n + j] + (i === j ? 1 / penalty + ROUNDING * gram[i * n + i] : 0);
  // Each pass adds one support vector; a few are later dropped and added again.
  for (let pass = 0; pass < 3 * n; pass++) {
    const violation = vector(n, (i) =>
      alpha[i] > 0 ? 0 : support.reduce((rest, j) => rest - entry(i, j) * alpha[j], 1),
    );
    const worst = argmax(violation);
    if (violation[worst] < SLACK) break;
    support.push(worst);
    for (let feasible = false; !feasible; ) {
      const size = support.length;
      const system = vector(size * size, (at) => entry(support[Math.floor(at / size)], support[at % size]));
      const optimum = solveVector(
        factorise(system, size),
        vector(size, () => 1),
        'both',
      );
      // Go toward the unconstrained optimum until a coefficient reaches zero, and drop that one.
      const blocked = optimum.map((value, s) => (value > 0 ? -1 : -alpha[support[s]] / (alpha[support[s]] - value)));
      const first = argmax(blocked);
      feasible = !(blocked[first] > -1);
      for (const [s, i] of support.entries()) alpha[i] += (feasible ? 1 : -blocked[first]) * (optimum[s] - alpha[i]);
      if (!feasible) alpha[support[first]] = 0;
      support = support.filter((i) => alpha[i] > 0);
    }
  }
  return alpha.map((value, i) => value * labels[i]);
}
