// Kernel estimates of a density on the unit interval or square, from draws, that stay right up to the edges.
//
// Near an edge the estimate is a local linear fit, in the positive form of Jones and Foster. One multiplicative
// correction, f = f₀ · K∗(counts / f₀), then removes the leading bias at the peaks. The kernel's covariance is a multiple
// of the inverse Fisher information of a pilot estimate: that is the covariance of a Gaussian, but of one mode of several.
import { argmax, clamp, dot, sum, vector } from '../numerics/matrix.js';
import { quantiles } from './quantiles.js';
import { type Grid, type Symmetric, smoother } from './smoothing.js';

/** With the column and row of each node. */
interface Placed extends Grid {
  readonly xs: Float64Array;
  readonly ys: Float64Array;
}

export interface Density {
  /** At the nodes of a grid that includes the edges, a row at a time. Its integral is the share of draws inside. */
  readonly values: Float64Array;
  /** The density above which this share of all the draws lie; or more, where it is flat at its top. */
  level(share: number): number;
}

/** The least variance of the kernel, in squared cells, below which the grid would show. */
const FINEST = 0.5;
/** Each pilot estimate can narrow the kernel about threefold. */
const PILOTS = 3;
/** The kernel's width is this many times n^(−1/(d + 8)), the rate for an estimate whose bias is of fourth order. */
const WIDTH = 1;
/** A flat density has no information, so this share of the overall precision is kept as a floor. */
const FLOOR = 0.12;
/** Above this share of the peak a density counts as flat: a contour there would follow only the noise. */
const PLATEAU = 0.85;

/** Keeps C invertible on a grid of one row, in squared cells. */
const RIDGE = 1e-3;
/** The largest logarithm of a correction at an edge. */
const STEEPEST = 3;

// The loops of this file are written out: a callback for each cell or draw costs several times the arithmetic.
function times(a: Float64Array, b: Float64Array): Float64Array {
  const product = new Float64Array(a.length);
  for (let at = 0; at < a.length; at++) product[at] = a[at] * b[at];
  return product;
}

/** Zero where `a` is. */
function over(a: Float64Array, b: Float64Array): Float64Array {
  const ratio = new Float64Array(a.length);
  for (let at = 0; at < a.length; at++) ratio[at] = a[at] === 0 ? 0 : a[at] / b[at];
  return ratio;
}

function inverse([xx, xy, yy]: Symmetric): Symmetric {
  const determinant = xx * yy - xy * xy;
  return [yy / determinant, -xy / determinant, xx / determinant];
}

const widened = ([xx, xy, yy]: Symmetric, factor: number): Symmetric => [
  factor * xx + FINEST,
  factor * xy,
  factor * yy + FINEST,
];

/**
 * The estimate f̄ exp(−μᵀ C⁻¹ (m − μ)) at each node. Here f̄ is the smoothed field over the kernel's mass inside the
 * grid, μ and C are the mean and covariance of that part of the kernel, and m is the local mean of the field.
 */
function linearEstimator(grid: Placed, kernel: Symmetric, areas: Float64Array): (field: Float64Array) => Float64Array {
  const smooth = smoother(grid, kernel);
  const { xs, ys } = grid;
  const localMeans = (field: Float64Array, total: Float64Array, factors: Float64Array[]): Float64Array[] =>
    factors.map((factor) => over(smooth(times(field, factor)), total));
  const inside = smooth(areas);
  const [x, y, xx, xy, yy] = localMeans(areas, inside, [xs, ys, times(xs, xs), times(xs, ys), times(ys, ys)]);
  return (field) => {
    const total = smooth(field);
    const [mx, my] = localMeans(field, total, [xs, ys]);
    const estimate = over(total, inside);
    for (let at = 0; at < total.length; at++) {
      if (total[at] === 0) continue;
      const a = xx[at] - x[at] ** 2 + RIDGE;
      const b = xy[at] - x[at] * y[at];
      const c = yy[at] - y[at] ** 2 + RIDGE;
      const dx = mx[at] - x[at];
      const dy = my[at] - y[at];
      const slope = ((x[at] - xs[at]) * (c * dx - b * dy) + (y[at] - ys[at]) * (a * dy - b * dx)) / (a * c - b * b);
      estimate[at] *= Math.exp(-clamp(slope, -STEEPEST, STEEPEST));
    }
    return estimate;
  };
}

/** The covariance of the counts, in cells. */
function covarianceOf({ xs, ys }: Placed, counts: Float64Array): Symmetric {
  const total = sum(counts);
  const between = (a: Float64Array, b: Float64Array): number =>
    dot(counts, times(a, b)) / total - (dot(counts, a) * dot(counts, b)) / total ** 2;
  return [between(xs, xs), between(xs, ys), between(ys, ys)];
}

/** The Fisher information ∫ ∇f ∇fᵀ / f = 4 ∫ ∇√f ∇√fᵀ, from the differences across each cell. */
function informationOf({ columns, rows }: Grid, density: Float64Array): Symmetric {
  const root = density.map(Math.sqrt);
  const above = rows > 1 ? columns : 0;
  let [xx, xy, yy] = [0, 0, 0];
  for (let at = 0; at + above + 1 < root.length; at++) {
    if (at % columns === columns - 1) continue;
    const rising = root[at + above + 1] - root[at];
    const falling = root[at + 1] - root[at + above];
    const dx = rising + falling;
    const dy = rising - falling;
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
  }
  const total = sum(density);
  return [xx / total, xy / total, yy / total];
}

/** Linear interpolation between draws and the nodes about them, in both directions. Draws outside take no part. */
function interpolation(nodes: number, xs: Float64Array, ys?: Float64Array) {
  const [last, above] = [nodes - 1, ys ? nodes : 0];
  /** The node below and to the left of each draw, or −1, and how far the draw is toward the next column and row. */
  const corners = new Int32Array(xs.length).fill(-1);
  const [rights, ups] = [new Float64Array(xs.length), new Float64Array(xs.length)];
  for (let i = 0; i < xs.length; i++) {
    const x = xs[i] * last;
    const y = ys ? ys[i] * last : 0;
    if (!(x >= 0 && x <= last && y >= 0 && y <= last)) continue;
    const column = Math.min(last - 1, Math.floor(x));
    const row = Math.min(last - 1, Math.floor(y));
    corners[i] = row * nodes + column;
    rights[i] = x - column;
    ups[i] = y - row;
  }
  return {
    /** The share of the draws that falls to each node. */
    toNodes(): Float64Array {
      const counts = new Float64Array(nodes * (above || 1));
      for (let i = 0; i < corners.length; i++) {
        const at = corners[i];
        if (at < 0) continue;
        const right = rights[i] / corners.length;
        const left = (1 - rights[i]) / corners.length;
        counts[at] += (1 - ups[i]) * left;
        counts[at + 1] += (1 - ups[i]) * right;
        counts[at + above] += ups[i] * left;
        counts[at + above + 1] += ups[i] * right;
      }
      return counts;
    },
    toDraws(values: Float64Array): Float64Array {
      const own = new Float64Array(corners.length);
      for (let i = 0; i < corners.length; i++) {
        const at = corners[i];
        if (at < 0) continue;
        const lower = values[at] + rights[i] * (values[at + 1] - values[at]);
        const upper = values[at + above] + rights[i] * (values[at + above + 1] - values[at + above]);
        own[i] = lower + ups[i] * (upper - lower);
      }
      return own;
    },
  };
}

/**
 * The density of draws with coordinates `xs` and, in two dimensions, `ys`, on a grid with `nodes` along each side.
 * `distinct` is the number of draws that are not repeats. Those outside [0, 1] count only toward the total.
 */
export function estimateDensity(nodes: number, distinct: number, xs: Float64Array, ys?: Float64Array): Density {
  const rows = ys ? nodes : 1;
  const size = nodes * rows;
  const grid = {
    columns: nodes,
    rows,
    xs: vector(size, (at) => at % nodes),
    ys: vector(size, (at) => Math.floor(at / nodes)),
  };
  const { toNodes, toDraws } = interpolation(nodes, xs, ys);
  const counts = toNodes();
  if (sum(counts) === 0) return { values: counts, level: () => Infinity };

  const span = (i: number): number => (i === 0 || i === nodes - 1 ? 0.5 : 1) / (nodes - 1);
  const areas = vector(size, (at) => span(at % nodes) * (ys ? span(Math.floor(at / nodes)) : 1));
  const factor = (WIDTH * distinct ** (-1 / (ys ? 10 : 9))) ** 2;
  const overall = inverse(widened(covarianceOf(grid, counts), 1));
  let kernel = widened(inverse(overall), factor);
  for (let pilot = 0; pilot < PILOTS; pilot++) {
    const smooth = smoother(grid, kernel);
    const rough = over(smooth(counts), smooth(areas));
    const [xx, xy, yy] = informationOf(grid, rough).map((entry, k) => (1 - FLOOR) * entry + FLOOR * overall[k]);
    kernel = widened(inverse([xx, xy, yy]), factor);
  }
  const estimate = linearEstimator(grid, kernel, areas);
  const plain = estimate(counts);
  const corrected = times(plain, estimate(over(counts, plain)));
  const scale = sum(counts) / dot(corrected, areas);
  const values = corrected.map((value) => value * scale);

  let atDraws: Float64Array | undefined;
  const level = (share: number): number => {
    atDraws ??= toDraws(values);
    const [wanted] = quantiles(atDraws, [1 - share]);
    return clamp(wanted, Number.MIN_VALUE, PLATEAU * atDraws[argmax(atDraws)]);
  };
  return { values, level };
}
