import fc from 'fast-check';
import { expect, test } from 'vitest';
import { minimize } from '../../src/numerics/lbfgs.js';
import { dot } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';

function rosenbrock(x, gradient) {
  let value = 0;
  for (let i = 0; i + 1 < x.length; i++) {
    const bend = x[i + 1] - x[i] ** 2;
    value += 100 * bend ** 2 + (1 - x[i]) ** 2;
    gradient[i] += -400 * bend * x[i] - 2 * (1 - x[i]);
    gradient[i + 1] += 200 * bend;
  }
  return value;
}

// The counts are those of SciPy 1.17's L-BFGS-B from the same start.
test.each([
  [2, 44],
  [10, 88],
])("finds Rosenbrock's minimum in %i dimensions in about %i calls", (size, peerCalls) => {
  const start = Array.from({ length: size }, (_, i) => (i % 2 ? 1 : -1.2));
  const { x, evaluations } = minimize(rosenbrock, start);
  for (const entry of x) expect(entry).toBeCloseTo(1, 4);
  expect(evaluations).toBeLessThan(1.25 * peerCalls);
});

test('meets the optimality conditions of a convex problem in a box, and never leaves the box', () => {
  const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 12 }), (seed, size) => {
    const random = new Random(seed);
    const rows = Array.from({ length: size + 2 }, () => [random.normals(size), 3 * random.normal()]);
    const objective = (x, gradient) => {
      expect(Math.max(...x.map(Math.abs))).toBeLessThanOrEqual(1);
      let value = 0;
      for (const [a, b] of rows) {
        const residual = dot(a, x) - b;
        value += residual ** 2 / 2;
        for (let i = 0; i < size; i++) gradient[i] += residual * a[i];
      }
      return value;
    };
    const bounds = { lower: Array(size).fill(-1), upper: Array(size).fill(1) };
    const { x } = minimize(objective, random.normals(size), { ...bounds, tolerance: 1e-12 });
    const gradient = new Float64Array(size);
    objective(x, gradient);
    for (let i = 0; i < size; i++) {
      expect(Math.abs(x[i]) === 1 ? x[i] * gradient[i] : Math.abs(gradient[i])).toBeLessThan(1e-4);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([Number.NaN, Infinity, -Infinity])('backs off from %d', (bad) => {
  const objective = ([x], gradient) => {
    gradient[0] = 100 - 1 / x;
    return x > 0 ? 100 * x - Math.log(x) : bad;
  };
  expect(minimize(objective, [3]).x[0]).toBeCloseTo(0.01, 6);
  expect(minimize(objective, [-1])).toMatchObject({ value: Infinity, evaluations: 1 });
});

test('keeps to its budget and returns the best point seen', () => {
  for (let maxEvaluations = 1; maxEvaluations < 30; maxEvaluations++) {
    const seen = [];
    const record = (x, gradient) => seen[seen.push(rosenbrock(x, gradient)) - 1];
    const { x, value, evaluations } = minimize(record, [-1.2, 1], { maxEvaluations });
    expect([evaluations, seen.length]).toEqual([maxEvaluations, maxEvaluations]);
    expect([value, rosenbrock(x, [0, 0])]).toEqual([Math.min(...seen), value]);
  }
});

test('lengthens its steps down a slope, up to maxStep', () => {
  const visited = [];
  const slope = ([x], gradient) => {
    visited.push(x);
    gradient[0] = -1e-3;
    return -1e-3 * x;
  };
  minimize(slope, [0], { upper: [25], maxStep: 10 });
  expect(visited).toEqual([0, 1, 4, 10, 11, 14, 20, 21, 24, 25]);
});

test('stops at once where the gradient is zero', () => {
  expect(minimize(rosenbrock, [1, 1])).toMatchObject({ value: 0, evaluations: 1 });
});
