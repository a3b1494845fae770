import { expect, test } from 'vitest';
import { measurements } from '../examples/puromycin/data.mjs';
import model from '../examples/puromycin/model.mjs';
import { infer } from '../src/index.js';

/** Evidence and moments by the midpoint rule, on axes where the example's priors are flat. */
function bruteForce(cells) {
  const axis = (at) => Array.from({ length: cells }, (_, i) => at((i + 0.5) / cells));
  const axes = [axis((u) => 100 + 300 * u), axis((u) => 0.005 * 200 ** u), axis((u) => 2 * 50 ** u)];
  const moments = { Vmax: [0, 0], K: [0, 0], sigma: [0, 0] };
  let mass = 0;
  for (const Vmax of axes[0]) {
    for (const K of axes[1]) {
      const squares = model.simulate({ Vmax, K }).reduce((sum, y, i) => sum + (y - measurements[i].rate) ** 2, 0);
      for (const sigma of axes[2]) {
        const point = { Vmax, K, sigma };
        const weight = Math.exp(-squares / 2 / sigma ** 2) / (sigma * Math.sqrt(2 * Math.PI)) ** measurements.length;
        mass += weight;
        for (const name in moments) {
          moments[name][0] += weight * point[name];
          moments[name][1] += weight * point[name] ** 2;
        }
      }
    }
  }
  const marginals = Object.entries(moments).map(([name, [first, second]]) => {
    const mean = first / mass;
    return { name, mean, sd: Math.sqrt(second / mass - mean ** 2) };
  });
  return { logEvidence: Math.log(mass / cells ** 3), marginals };
}

const { logEvidence, marginals } = bruteForce(80);

test('the grid is fine enough', () => expect(bruteForce(60).logEvidence).toBeCloseTo(logEvidence, 3));

test('the example agrees with a grid of half a million evaluations', async () => {
  const posterior = await infer(model);
  expect(posterior.converged).toBe(true);
  expect(posterior.evaluations).toBeLessThan(40);
  expect(Math.abs(posterior.logEvidence.value - logEvidence)).toBeLessThan(0.1);
  const summary = posterior.summary();
  for (const { name, mean, sd } of marginals) {
    expect(Math.abs(summary[name].mean - mean) / sd, name).toBeLessThan(0.1);
    expect(Math.abs(summary[name].sd / sd - 1), name).toBeLessThan(0.1);
  }
});
