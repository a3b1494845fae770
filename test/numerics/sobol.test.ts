import { expect, test } from 'vitest';
import { row, stack, toRows, transpose } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { Sobol } from '../../src/numerics/sobol.js';
import { polynomials } from '../../src/numerics/sobol-directions.js';

const sobol = (dimension, seed = 1) => new Sobol(dimension, new Random(seed));

test('there are φ(2ˢ − 1)/s primitive polynomials of degree s', () => {
  const degrees = polynomials(128).map((polynomial) => Math.floor(Math.log2(polynomial)));
  const counts = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((s) => degrees.filter((degree) => degree === s).length);
  expect(counts).toEqual([1, 1, 2, 2, 6, 6, 18, 16, 48]);
});

test('every coordinate puts one point in each of 2ᵐ equal intervals, strictly inside (0, 1)', () => {
  const coordinates = transpose(sobol(128).next(4096));
  expect(coordinates.data.every((x) => x > 0 && x < 1)).toBe(true);
  for (let j = 0; j < 128; j++) expect(new Set(row(coordinates, j).map((x) => Math.floor(4096 * x))).size).toBe(4096);
});

test('the first two coordinates put one point in every dyadic box', () => {
  const points = toRows(sobol(2).next(256));
  for (let across = 1; across <= 256; across *= 2) {
    const boxes = points.map(([x, y]) => `${Math.floor(x * across)} ${Math.floor((y * 256) / across)}`);
    expect(new Set(boxes).size).toBe(256);
  }
});

test('calls continue the sequence, which the seed decides', () => {
  const sequence = sobol(5);
  expect(stack(sequence.next(7), sequence.next(30))).toEqual(sobol(5).next(37));
  expect(sobol(5, 2).next(1)).not.toEqual(sobol(5).next(1));
});

test('too many dimensions are refused, naming the limit', () => expect(() => sobol(129)).toThrow(/1 to 128/));
