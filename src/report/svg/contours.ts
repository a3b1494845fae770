import { contours } from 'd3-contour';
import { clamp } from '../../numerics/matrix.js';
import { type Pixel, trace } from './marks.js';

/**
 * Path data for the region where a field is at least `level`, in a panel of the given side. The field is given at the
 * nodes of a square grid, from the bottom left corner to the top right, a row at a time.
 */
export function regionAbove(field: ArrayLike<number>, level: number, side: number): string {
  const nodes = Math.round(Math.sqrt(field.length));
  // d3 puts node i at i + ½, and closes a region half a cell beyond the last node, which is outside the panel.
  const place = (at: number): number => Math.round(10 * clamp(((at - 0.5) / (nodes - 1)) * side, -2, side + 2)) / 10;
  const { coordinates } = contours()
    .size([nodes, nodes])
    .contour(field as number[], level);
  return coordinates
    .flat()
    .map((ring) => `${trace(ring.map(([x, y]): Pixel => [place(x), side - place(y)]))}Z`)
    .join('');
}
