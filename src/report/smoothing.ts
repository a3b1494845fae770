// Convolution of a field on a grid with a Gaussian. Beyond the grid the field is zero.

/** A symmetric 2 × 2 matrix: xx, xy, yy. */
export type Symmetric = readonly [number, number, number];

export interface Grid {
  readonly columns: number;
  readonly rows: number;
}

/** The kernel is cut off at this many standard deviations. */
const REACH = 3.5;
/** Cells are summed this many at a time, so that each weight is read once for all of them. */
const BLOCK = 4;

/** A kernel that is the same in both directions. Each weight applies at plus and minus its offset. */
interface Taps {
  readonly offsets: Int32Array;
  readonly weights: Float64Array;
}

/** A Gaussian's weights at 0, 1, … steps from its centre, up to `most`. The first is halved, since it applies twice. */
function weightsOf(variance: number, most: number): number[] {
  const length = 1 + Math.min(most, Math.floor(REACH * Math.sqrt(variance)));
  return Array.from({ length }, (_, i) => (i === 0 ? 0.5 : Math.exp(-(i * i) / (2 * variance))));
}

/** Writes `count` cells from `at`, and up to a block's more, from the cells about those of `source` from `from`. */
function convolve(to: Float64Array, at: number, source: Float64Array, from: number, count: number, taps: Taps): void {
  const { offsets, weights } = taps;
  for (let i = 0; i < count; i += BLOCK) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let t = 0; t < offsets.length; t++) {
      const weight = weights[t];
      const before = from + i - offsets[t];
      const after = from + i + offsets[t];
      a += weight * (source[before] + source[after]);
      b += weight * (source[before + 1] + source[after + 1]);
      c += weight * (source[before + 2] + source[after + 2]);
      d += weight * (source[before + 3] + source[after + 3]);
    }
    to[at + i] = a;
    to[at + i + 1] = b;
    to[at + i + 2] = c;
    to[at + i + 3] = d;
  }
}

/**
 * The convolution for a covariance in cells, as two passes: p(x, y) = p(x | y) p(y). The first runs along x. The second
 * runs along the line x = shear · y, between whose cells it interpolates.
 */
export function smoother({ columns, rows }: Grid, [xx, xy, yy]: Symmetric): (field: Float64Array) => Float64Array {
  const shear = xy / yy;
  const [along, across] = [weightsOf(xx - shear * xy, Infinity), weightsOf(yy, rows - 1)];
  const [halfWidth, halfHeight] = [along.length - 1, across.length - 1];
  // What the first pass spreads beyond the sides, the second may bring back from this far.
  const slant = Math.ceil(Math.abs(shear) * halfHeight) + 1;
  const overhang = Math.min(halfWidth, slant);
  const width = columns + 2 * slant + BLOCK;

  const first = { offsets: Int32Array.from(along.keys()), weights: Float64Array.from(along) };
  const steps = across
    .flatMap((weight, dy) => {
      const dx = Math.floor(shear * dy);
      const beyond = shear * dy - dx;
      return [1 - beyond, beyond].map((share, k) => ({ offset: dy * width + dx + k, weight: weight * share }));
    })
    .filter(({ weight }) => weight > 0);
  const second = {
    offsets: Int32Array.from(steps, ({ offset }) => offset),
    weights: Float64Array.from(steps, ({ weight }) => weight),
  };

  // Both have margins of zeros, so that no sum needs a test of its bounds.
  const row = new Float64Array(columns + 2 * (halfWidth + overhang) + BLOCK);
  const spread = new Float64Array((rows + 2 * halfHeight) * width);
  const startOf = (y: number): number => (y + halfHeight) * width + slant;
  return (field) => {
    for (let y = 0; y < rows; y++) {
      row.set(field.subarray(y * columns, (y + 1) * columns), halfWidth + overhang);
      convolve(spread, startOf(y) - overhang, row, halfWidth, columns + 2 * overhang, first);
    }
    const smooth = new Float64Array(field.length + BLOCK);
    for (let y = 0; y < rows; y++) convolve(smooth, y * columns, spread, startOf(y), columns, second);
    return smooth.subarray(0, field.length);
  };
}
