// The measure as the image of a standard normal z, where a rare event is one far from the origin.

import type { Measure } from '../../distributions/measures.js';
import type { InputAxis } from '../../emulator/kernel.js';
import { clamp, dot, fromRows, type Matrix, mapEntries, norm, toRows, vector } from '../../numerics/matrix.js';
import { average, column, spread } from '../../numerics/statistics.js';
import { evenPoints } from '../cubature/rules.js';
import { FAR_TAIL, placeNormals, standardTransform, uniformCount } from '../measures/transform.js';

/** Draws that give the centre and the scale of each coordinate. */
const TYPICAL = 256;
/** The emulator measures an input in this many of its standard deviations. */
const UNIT = 2;
/** Beside the axes, probes go both ways along this many diagonals. */
const DIAGONALS = 4;

/** A call that goes this share of the way to a probe, measured along it, does for the probe. */
const REACH = 0.9;

export type Points = readonly (readonly number[])[];

export class NormalSpace {
  /** Of z. */
  readonly dimension: number;
  readonly axes: InputAxis[];
  /** Even draws of the measure. */
  readonly typical: Matrix;
  readonly toPoints: (z: Matrix) => Matrix;
  /** Coordinates of zero mean and unit variance, in which runs are near or far. */
  readonly standardise: (points: Matrix | Points) => Matrix;

  constructor(over: Measure) {
    const transform = standardTransform(over);
    const { measure, toModel, toPoints } = transform;
    const within = (z: number) => clamp(z, -FAR_TAIL, FAR_TAIL);
    this.dimension = uniformCount(over);
    this.toPoints = (z) => toPoints(placeNormals(measure, mapEntries(z, within)));
    const model = evenPoints(transform, TYPICAL);
    const typical = toPoints(model);
    this.typical = typical;
    this.axes = Array.from({ length: typical.columns }, (_, k) => {
      const isLog = over.kind === 'independent' && ['logNormal', 'logUniform'].includes(over.priors[k].family);
      return { isLog, unit: UNIT * spread(column(typical, k).map(isLog ? Math.log : Number)) };
    });
    const centre = vector(model.columns, (k) => average(column(model, k)));
    const scale = vector(model.columns, (k) => spread(column(model, k)));
    this.standardise = (points) =>
      mapEntries(
        toModel('data' in points ? points : fromRows(points, typical.columns)),
        (x, k) => (x - centre[k]) / scale[k],
      );
  }

  /** The points at a radius along each axis of z and a few diagonals, whose signs are rows of a Hadamard matrix. */
  probes(radius: number): Points {
    const d = this.dimension;
    const directions = [
      ...Array.from({ length: d }, (_, j) => vector(d, (k) => Number(j === k))),
      ...Array.from({ length: DIAGONALS }, (_, j) => vector(d, (k) => (((j & k) ^ ((j & k) >> 1)) & 1 ? -1 : 1))),
    ];
    const both = directions.flatMap((u) => [radius, -radius].map((r) => u.map((entry) => (r * entry) / norm(u))));
    return toRows(this.toPoints(fromRows(both)));
  }

  /** The probes towards which neither a call nor an earlier probe goes nearly as far. */
  unreached(probes: Points, calls: Points): Points {
    const [wanted, reached] = [probes, calls].map((points) => toRows(this.standardise(points)));
    return probes.filter((_, i) => {
      const isNew = reached.every((call) => dot(call, wanted[i]) < REACH * dot(wanted[i], wanted[i]));
      if (isNew) reached.push(wanted[i]);
      return isNew;
    });
  }
}
