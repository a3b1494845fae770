import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dot, fromRows, row } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { trainSvm } from '../../src/numerics/svm.js';

const gramOf = (points, kernel) => fromRows(points.map((a) => points.map((b) => kernel(a, b))));
const linear = (a, b) => 100 + dot(a, b);
const radial = (a, b) => 100 + Math.exp(-((a[0] - b[0]) ** 2) - (a[1] - b[1]) ** 2);

test('on a line, the boundary is midway between the nearest two, which alone have weight', () => {
  const points = [[-3], [-1], [0], [2], [5]];
  const weights = trainSvm(gramOf(points, linear), Float64Array.of(-1, -1, -1, 1, 1), 1e7);
  const decide = (x) =>
    dot(
      weights,
      points.map((point) => linear(point, [x])),
    );
  for (const x of [0, 1, 2, 10]) expect(decide(x)).toBeCloseTo(x - 1, 4);
  expect([...weights].map((weight) => weight !== 0)).toEqual([false, false, true, true, false]);
});

test('the optimality conditions hold, whether or not the classes can be separated', () => {
  const property = fc.property(
    fc.nat(),
    fc.constantFrom(linear, radial),
    fc.constantFrom(1, 1e3, 1e7),
    (seed, kernel, penalty) => {
      const random = new Random(seed);
      const points = Array.from({ length: 30 }, () => random.normals(2));
      const labels = Float64Array.from(points, (point) => (dot(point, point) < 1.4 ? 1 : -1));
      const gram = gramOf(points, kernel);
      const weights = trainSvm(gram, labels, penalty);
      // With a squared hinge, α_i/C = max(0, 1 − y_i f(x_i)).
      for (const [i, label] of labels.entries()) {
        expect(label * weights[i]).toBeGreaterThanOrEqual(0);
        expect((label * weights[i]) / penalty).toBeCloseTo(Math.max(0, 1 - label * dot(row(gram, i), weights)), 2);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('one point with both labels lies on the boundary', () => {
  const gram = gramOf([[1], [1], [4]], linear);
  expect(dot(row(gram, 0), trainSvm(gram, Float64Array.of(1, -1, 1), 1e7))).toBeCloseTo(0, 3);
});
