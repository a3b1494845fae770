import { expect } from 'vitest';
import { measures, QuadratureLearner } from '../../src/index.js';

export const square = measures.box([
  [0, 1],
  [0, 2],
]);
export const line = measures.box([[0, 1]]);
export const normal1 = measures.gaussian([0], [[1]]);

export const decay = ([x, y]) => Math.exp(-x * y);
/** Ein 2 = Σ (−1)^(k+1) 2^k/(k · k!). */
export const DECAY = 1.3192633561695393;

export function run(settings, f) {
  const learner = new QuadratureLearner({ seed: 1, ...settings });
  for (let [x] = learner.ask(); x; [x] = learner.ask()) learner.tell(x, f(x));
  return learner.result();
}

/** The 99% interval holds the truth, and the error is below `relative`. */
export function expectRight(z, truth, relative) {
  const [lower, upper] = z.interval(0.99);
  expect(lower).toBeLessThanOrEqual(truth);
  expect(upper).toBeGreaterThanOrEqual(truth);
  expect(Math.abs(z.value / truth - 1)).toBeLessThan(relative);
}

export const expectRelative = (found, wanted, tolerance) =>
  expect(Math.abs(found - wanted)).toBeLessThanOrEqual(tolerance * Math.abs(wanted));

/** The midpoint rule for N(0, 1): points and weights. */
export function normalGrid(count, reach = 7) {
  const step = (2 * reach) / count;
  const points = Array.from({ length: count }, (_, i) => (i + 0.5) * step - reach);
  return { points, weights: points.map((x) => (step * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI)) };
}
