// Densities that can be sampled exactly, and a way to turn one into a problem.
import { dot, sum } from '../../../src/numerics/matrix.js';
import { logNormal, logSumExp } from '../densities.js';
import { numbered, rotation, type Source, times } from '../generators.js';
import type { Box } from '../problem.js';
import { type Member, nextSeed } from './family.js';

/** A normalised density on the line. */
export interface Marginal {
  logDensity(z: number): number;
  draw(source: Source): number;
}

/** A normalised density in d dimensions. Its log may be -Infinity or NaN where a constraint cuts it. */
export interface Shape {
  d: number;
  logDensity(z: number[]): number;
  draw(source: Source): number[];
}

export const chiSquare = ({ normal }: Source, degrees: number): number => sum(times(degrees, () => normal() ** 2));

export const independent = (marginals: Marginal[]): Shape => ({
  d: marginals.length,
  logDensity: (z) => marginals.reduce((total, marginal, i) => total + marginal.logDensity(z[i]), 0),
  draw: (source) => marginals.map((marginal) => marginal.draw(source)),
});

/** Each coordinate is normal, with a mean and sd that depend on the coordinates before it. */
export const conditionalNormals = (
  d: number,
  given: (i: number, z: number[]) => [mean: number, sd: number],
): Shape => ({
  d,
  logDensity: (z) => z.reduce((total, value, i) => total + logNormal(value, ...given(i, z)), 0),
  draw({ normal }) {
    const z: number[] = [];
    for (let i = 0; i < d; i++) {
      const [mean, sd] = given(i, z);
      z.push(mean + sd * normal());
    }
    return z;
  },
});

export const standardNormal = (d: number): Shape => conditionalNormals(d, () => [0, 1]);

/** Stretches the axes by `width` times factors within `aspect` of each other, rotates at random, then moves to `centre`. */
export function turned(
  shape: Shape,
  source: Source,
  { aspect = 3, width = 1, centre = times(shape.d, () => 0) } = {},
): Shape {
  const { d } = shape;
  const axes = rotation(nextSeed(source), d);
  const columns = times(d, (i) => axes.map((axis) => axis[i]));
  const scales = times(d, () => width * aspect ** source.uniform(-0.5, 0.5));
  const logJacobian = sum(scales.map(Math.log));
  const offsets = axes.map((axis) => dot(axis, centre));
  return {
    d,
    logDensity: (x) => shape.logDensity(axes.map((axis, k) => (dot(axis, x) - offsets[k]) / scales[k])) - logJacobian,
    draw(from) {
      const z = shape.draw(from).map((value, k) => value * scales[k]);
      return columns.map((column, i) => centre[i] + dot(column, z));
    },
  };
}

/** Copies of `shape`, each turned its own way. The first is at the origin, the others `distance` from it at right angles. */
export function modes(
  shape: Shape,
  source: Source,
  parts: { weight: number; width: number; distance: number }[],
): Shape {
  const directions = rotation(nextSeed(source), shape.d);
  const copies = parts.map(({ width, distance }, k) => {
    const centre = directions[k % shape.d].map((value) => value * distance);
    return turned(shape, source, { aspect: 2, width, centre });
  });
  return {
    d: shape.d,
    logDensity: (x) => logSumExp(copies.map((copy, k) => Math.log(parts[k].weight) + copy.logDensity(x))),
    draw(from) {
      let k = 0;
      for (let left = from.uniform(); k < parts.length - 1 && left > parts[k].weight; k++) left -= parts[k].weight;
      return copies[k].draw(from);
    },
  };
}

const PILOT_DRAWS = 500;

/** The box is the range of a pilot sample, with each side moved out by 0.1 to `margin` times that range. */
export function boxed(about: string, shape: Shape, source: Source, margin = 0.6): Member {
  const pilot = times(PILOT_DRAWS, () => shape.draw(source));
  const bounds: Box = times(shape.d, (i) => {
    const values = pilot.map((x) => x[i]);
    const [lower, upper] = [Math.min(...values), Math.max(...values)];
    const pad = () => (upper - lower) * source.uniform(0.1, margin);
    return [lower - pad(), upper + pad()];
  });
  const logLikelihood = (x: ArrayLike<number>) => shape.logDensity(times(shape.d, (i) => x[i]));
  return { about, names: numbered(shape.d), bounds, logLikelihood, draw: shape.draw };
}
