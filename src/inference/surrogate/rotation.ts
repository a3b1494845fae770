// Rotations as products of plane rotations, one angle for each pair of axes, so that they can be fitted by gradient.
import { type Matrix, matrix } from '../../numerics/matrix.js';

export const angleCount = (dimension: number): number => (dimension * (dimension - 1)) / 2;

function pairs(d: number): [number, number][] {
  return Array.from({ length: d }, (_, p) => Array.from({ length: p }, (_, q): [number, number] => [p, q])).flat();
}

/** Turns rows p and q (a stride of 1) or, given their starts, columns (a stride of d). */
function turn(data: Float64Array, p: number, q: number, stride: number, d: number, angle: number): void {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (let k = 0; k < d; k++, p += stride, q += stride) {
    const first = data[p];
    data[p] = cos * first - sin * data[q];
    data[q] = sin * first + cos * data[q];
  }
}

/** R A, for a square A. */
export function rotate({ rows: d, data }: Matrix, angles: Float64Array): Matrix {
  const turned = data.slice();
  for (const [j, [p, q]] of pairs(d).entries()) turn(turned, p * d, q * d, 1, d, angles[j]);
  return matrix(d, d, turned);
}

/** The gradient in the angles of a function of z = R x, from Σ (∂/∂z) zᵀ over its points. */
export function angleGradient({ rows: d, data }: Matrix, angles: Float64Array): Float64Array {
  const torque = data.slice();
  const gradient = new Float64Array(angles.length);
  for (const [j, [p, q]] of [...pairs(d).entries()].reverse()) {
    gradient[j] = torque[q * d + p] - torque[p * d + q];
    turn(torque, p * d, q * d, 1, d, -angles[j]);
    turn(torque, p, q, d, d, -angles[j]);
  }
  return gradient;
}
