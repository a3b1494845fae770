// Evaluations that may lie in the basin of another mode, as in multi-level single linkage (Rinnooy Kan and Timmer, 1987):
// they stand too high for the known modes, and no better evaluation lies on their side of the way to a known peak.
import { Gaussian } from '../../numerics/gaussian.js';
import { diagonal, type Matrix, row, selectRows, vector } from '../../numerics/matrix.js';
import { quantile } from '../../numerics/statistics.js';
import { type Data, rank } from '../data.js';
import type { Mode } from '../parts.js';
import type { Space } from '../space.js';
import { bulkDepth, DEPTH, SEARCH, temperingMargin } from '../tuning.js';

export interface Seed {
  readonly index: number;
  /** Whether it stands out from values that otherwise follow Gaussian modes, which is a sign of another. */
  readonly isSign: boolean;
  /** The nearest known peak. */
  readonly peak: Float64Array;
}

/** An outlier's ratio is this many scatters above the median, in logs. The particles' own error is the least scatter. */
const OUTLIER = 3;
const LEAST_SCATTER = 0.08;
/** With more scatter than this the modes are not Gaussian, and an outlier is no sign. */
const MOST_SCATTER = 0.2;

/** Distances in units of the prior's widths, along the axes at `indices` alone. */
export const priorMetric = ({ widths }: Space, indices: readonly number[]): Gaussian =>
  new Gaussian(
    new Float64Array(widths.length),
    diagonal(widths.map((width, k) => (indices.includes(k) ? width : width / Number.EPSILON) ** 2)),
  );

/**
 * The drop at each point if every mode were as Gaussian as its particles. A mode's proposal follows its shape, but may
 * have stretched toward the very values that are signs of another, so the deeper of the two counts.
 */
export function gaussianDrops(modes: readonly Mode[], points: Matrix): Float64Array {
  const [hot, cold] = [modes.flatMap(({ fit }) => fit.proposal), modes].map((parts) => {
    const squares = vector(points.rows, () => Infinity);
    for (const { gaussian } of parts) gaussian.lowerToDistances(squares, points);
    return squares;
  });
  return hot.map((square, i) => Math.max(square * temperingMargin(points.columns), cold[i]) / 2);
}

export const isFar = (modes: readonly Mode[], point: Matrix): boolean =>
  gaussianDrops(modes, point)[0] > DEPTH.near * bulkDepth(point.columns);

/** So many evaluations stand for the tips of ridges. */
const TIPS = 10;

/**
 * The evaluations above a floor that stand highest for their distance from the modes. A ridge is open if one of the last
 * `count` values is high enough to have mass, and far too high for the modes.
 */
export function ridgesOf(modes: readonly Mode[], data: Data, floor: number, count: number) {
  const [expected, { drops, order }] = [gaussianDrops(modes, data.points), rank(data, 1)];
  const limit = DEPTH.mass * bulkDepth(data.points.columns);
  const height = (i: number): number => expected[i] / (1 + drops[i]) ** 2;
  const high = order.filter((i) => drops[i] < floor).sort((a, b) => height(b) - height(a));
  const isSign = (i: number): boolean =>
    drops[i] < limit && expected[i] > SEARCH.unexplained * Math.max(drops[i], limit / 2);
  return { tips: high.slice(0, TIPS), isOpen: high.some((i) => i >= drops.length - count && isSign(i)) };
}

/** An exact surrogate accounts for a value that it predicts to within a nat and a thousandth of its drop, however far out. */
function explains({ fit }: Mode, data: Data, i: number): boolean {
  const { surrogate } = fit.density;
  const slack = 1 + (data.best - data.values[i]) / 1000;
  return surrogate.isExact && Math.abs(surrogate.mean(selectRows(data.points, [i]))[0] - data.values[i]) < slack;
}

/** The seeds, from the highest down. `peaks` are those of the modes, and wherever an earlier climb ended. An eager search takes weaker signs. */
export function seedsOf(
  modes: readonly Mode[],
  peaks: readonly Float64Array[],
  data: Data,
  metric: Gaussian,
  isEager: boolean,
): Seed[] {
  const { drops, order } = rank(data, 1);
  const depth = bulkDepth(data.points.columns);
  const expected = gaussianDrops(modes, data.points);

  const far = order.filter((i) => expected[i] > DEPTH.near * depth);
  const ratios = Float64Array.from(far, (i) => Math.log(expected[i] / Math.max(drops[i], 1)));
  const median = quantile(ratios, 0.5);
  const scatter = Math.max(
    LEAST_SCATTER,
    quantile(
      ratios.map((ratio) => Math.abs(ratio - median)),
      0.5,
    ),
  );
  const least = isEager ? OUTLIER / 2 : scatter < MOST_SCATTER ? OUTLIER : Infinity;
  const toPeaks = peaks.map((peak) => metric.moved(peak, 1).distances(data.points));
  const toNearest = vector(drops.length, (i) => Math.min(...toPeaks.map((distances) => distances[i])));
  return far.flatMap((index, j): Seed[] => {
    const isUnexplained = ratios[j] > Math.log(SEARCH.unexplained);
    // Nearer the peak, a skewed mode's own tail stands out as much.
    const isOutlier = drops[index] > DEPTH.near * depth && ratios[j] - Math.max(0, median) > least * scatter;
    if (!(isUnexplained || isOutlier) || toNearest[index] === 0 || modes.some((mode) => explains(mode, data, index)))
      return [];
    const toSeed = metric.moved(row(data.points, index), 1).distances(data.points);
    if (!isOutlier && order.some((i) => drops[i] < drops[index] && toSeed[i] < toNearest[i])) return [];
    const peak = peaks[toPeaks.findIndex((distances) => distances[index] === toNearest[index])];
    return [{ index, peak, isSign: isOutlier }];
  });
}
