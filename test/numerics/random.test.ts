import { expect, test } from 'vitest';
import { dot, vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { normalCdf } from '../../src/numerics/special.js';

const COUNT = 20_000;
/** Kolmogorov's statistic exceeds this once in a thousand tries. */
const CRITICAL = 1.95;

const distanceFromUniform = (values) =>
  Math.sqrt(COUNT) * values.toSorted().reduce((most, u, i) => Math.max(most, Math.abs(u - (i + 0.5) / COUNT)), 0);

test('uniform and normal numbers have their distributions, and one 10% too wide is told apart', () => {
  const random = new Random(1);
  expect(distanceFromUniform(vector(COUNT, () => random.uniform()))).toBeLessThan(CRITICAL);
  expect(distanceFromUniform(random.normals(COUNT).map(normalCdf))).toBeLessThan(CRITICAL);
  expect(distanceFromUniform(random.normals(COUNT).map((z) => normalCdf(1.1 * z)))).toBeGreaterThan(CRITICAL);
});

test('the first numbers of neighbouring seeds, and of neighbouring streams, are uniform', () => {
  expect(distanceFromUniform(vector(COUNT, (i) => new Random(i).uniform()))).toBeLessThan(CRITICAL);
  expect(distanceFromUniform(vector(COUNT, (i) => new Random(1, i).uniform()))).toBeLessThan(CRITICAL);
});

test('a key repeats its numbers, and other keys are uncorrelated with it', () => {
  const normals = (...key) => new Random(...key).normals(COUNT);
  const own = normals(1);
  expect(normals(1)).toEqual(own);
  for (const key of [[0], [2], [-1], [1 + 2 ** 32], [1, 0], [1, 1], [0, 1]]) {
    expect(Math.abs(dot(own, normals(...key))) / Math.sqrt(COUNT)).toBeLessThan(4);
  }
});

test('every order of a shuffle is equally likely', () => {
  const random = new Random(1);
  const orders = Array.from({ length: 6000 }, () => random.shuffle([...'abc']).join(''));
  for (const order of ['abc', 'acb', 'bac', 'bca', 'cab', 'cba']) {
    expect(Math.abs(orders.filter((seen) => seen === order).length - 1000)).toBeLessThan(100);
  }
});
