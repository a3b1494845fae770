import { expect, test } from 'vitest';
import { vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { estimateDensity } from '../../src/report/density.js';
import { regionAbove } from '../../src/report/svg/contours.js';

const N = 40_000;
const random = new Random(1);
const draws = (draw) => vector(N, draw);
const gaussian = (x, mean, sd) => Math.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * Math.sqrt(2 * Math.PI));

/** The vertices of a contour inside the unit square. */
function contour(density, share) {
  const path = regionAbove(density.values, density.level(share), 1000);
  const points = [...path.matchAll(/([-\d.]+),([-\d.]+)/g)].map(([, x, y]) => [x / 1000, 1 - y / 1000]);
  const inside = points.filter((point) => point.every((at) => at >= 0 && at <= 1));
  expect(inside.length).toBeGreaterThan(20);
  return inside;
}

const radius = (share) => Math.sqrt(-2 * Math.log(1 - share));

test.each([
  ['a Gaussian', () => 0.5 + 0.13 * random.normal(), (x) => gaussian(x, 0.5, 0.13)],
  ['a half-normal at its bound', () => Math.abs(0.3 * random.normal()), (x) => 2 * gaussian(x, 0, 0.3)],
  ['an exponential, steep at its bound', () => -0.2 * Math.log(random.uniform()), (x) => 5 * Math.exp(-5 * x)],
  ['a flat density', () => random.uniform(), () => 1],
  [
    'two narrow modes',
    (i) => (i % 2 ? 0.1 : 0.9) + 0.02 * random.normal(),
    (x) => (gaussian(x, 0.1, 0.02) + gaussian(x, 0.9, 0.02)) / 2,
  ],
])('the marginal of %s is within 6% of its peak everywhere', (_, draw, exact) => {
  const { values } = estimateDensity(301, N, draws(draw));
  const truth = values.map((_, i) => exact(i / 300));
  expect(Math.max(...values.map((value, i) => Math.abs(value - truth[i])))).toBeLessThan(0.06 * Math.max(...truth));
});

test.each([0, 0.9, -0.99])('contours of a Gaussian with correlation %d are its ellipses', (rho) => {
  const [u, v] = [draws(() => random.normal()), draws(() => random.normal())];
  const lean = Math.sqrt(1 - rho ** 2);
  const density = estimateDensity(
    96,
    N,
    u.map((z) => 0.5 + z / 7),
    v.map((z, i) => 0.5 + (rho * u[i] + lean * z) / 7),
  );
  for (const share of [0.68, 0.95]) {
    for (const [x, y] of contour(density, share)) {
      const [a, b] = [7 * (x - 0.5), 7 * (y - 0.5)];
      expect(Math.abs(Math.hypot(a, (b - rho * a) / lean) / radius(share) - 1)).toBeLessThan(0.07);
    }
  }
});

test('contours of a peak in a corner meet the bounds where they should', () => {
  const half = () => draws(() => Math.abs(0.3 * random.normal()));
  const density = estimateDensity(90, N, half(), half());
  for (const share of [0.68, 0.95]) {
    const points = contour(density, share);
    for (const k of [0, 1]) expect(Math.min(...points.map((point) => point[k]))).toBeLessThan(0.012);
    for (const point of points) expect(Math.abs(Math.hypot(...point) / (0.3 * radius(share)) - 1)).toBeLessThan(0.04);
  }
});

test('a flat density is one region, and not islands of noise', () => {
  const density = estimateDensity(
    60,
    N,
    draws(() => random.uniform()),
    draws(() => random.uniform()),
  );
  expect(Math.min(...density.values)).toBeGreaterThan(density.level(0.68));
});

test('draws that are all outside give no region', () => {
  const outside = draws(() => 2);
  const density = estimateDensity(50, N, outside, outside);
  expect(regionAbove(density.values, density.level(0.95), 100)).toBe('');
});
