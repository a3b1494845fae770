// Modes are often joined by a ridge that a profile likelihood would follow over a saddle. So the region above a floor is
// learned best first: each probe is the highest point at which the surrogate has begun to be unsure.
import type { Gaussian } from '../../numerics/gaussian.js';
import { fromRows, type Matrix, row, selectRows, vector } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { descending, indicesWhere } from '../../numerics/statistics.js';
import { logDensity } from '../../sampling/smc.js';
import { type Data, rank } from '../data.js';
import type { Choice } from '../parts.js';
import { type SurrogatePosterior, targetOf } from '../surrogate/density.js';
import { bulkDepth, SEARCH } from '../tuning.js';

/** So many candidates are each improved by so many random moves, from this many steps long to this share of that. */
const CANDIDATES = 120;
const MOVES = 24;
const FIRST_MOVE = 4;
const SHRINKAGE = 0.1;
/** An sd below this is as good as none. */
const LEAST_SD = 0.1;

/** Half the candidates start at the `tips`, which are indices of evaluations, if there are any. */
export function frontierProbes(
  density: SurrogatePosterior,
  data: Data,
  tips: readonly number[],
  metric: Gaussian,
  saddle: number,
  count: number,
  random: Random,
): Choice[] {
  const { surrogate, space } = density;
  const { drops, order } = rank(data, 1);
  const d = space.dimension;
  const floor = saddle + d;
  const peak = data.values[order[0]] + data.logPrior[order[0]];
  const seen = metric.whiten(selectRows(data.points, [...order, ...data.zeros]));
  const target = targetOf({ ...density, trustRegion: undefined }, 0);
  /** The drop at each point, and more where the sd is not between 1 and the bulk's depth. Infinity next to an evaluation. */
  const costsAt = (points: Matrix): Float64Array => {
    const z = metric.whiten(points).data;
    const costs = logDensity(target(points), 1).map((height, j) => {
      for (let e = 0; e < seen.rows; e++) {
        let square = 0;
        for (let k = 0; k < d; k++) square += (z[j * d + k] - seen.data[e * d + k]) ** 2;
        if (square < SEARCH.step ** 2) return Infinity;
      }
      return Math.max(0, peak - height);
    });
    const near = indicesWhere(points.rows, (j) => costs[j] < 2 * floor);
    const { sd } = surrogate.predict(selectRows(points, near), LEAST_SD);
    for (const [a, j] of near.entries())
      costs[j] += floor * Math.max(0, -Math.log(sd[a] + LEAST_SD ** 2)) + Math.max(0, sd[a] - bulkDepth(d));
    return costs;
  };

  const high = order.filter((i) => drops[i] < floor);
  const points = selectRows(
    data.points,
    vector(CANDIDATES, (j) => {
      const starts = j % 2 === 0 && tips.length > 0 ? tips : high;
      return starts[random.integer(starts.length)];
    }),
  );
  const costs = vector(points.rows, () => Infinity);
  for (let move = 0; move < MOVES; move++) {
    const length = (FIRST_MOVE * SEARCH.step * SHRINKAGE ** (move / MOVES)) / Math.sqrt(d);
    const moved = { ...points, data: points.data.map((x, at) => x + length * space.widths[at % d] * random.normal()) };
    for (const [j, cost] of costsAt(moved).entries()) {
      if (!(cost < costs[j])) continue;
      costs[j] = cost;
      row(points, j).set(row(moved, j));
    }
  }
  const chosen: Float64Array[] = [];
  for (const j of descending(costs.map((cost) => -cost))) {
    if (!(costs[j] < floor) || chosen.length === count) break;
    const gaps = metric.moved(row(points, j), 1).distances(fromRows(chosen, d));
    if (gaps.every((gap) => gap > (2 * SEARCH.step) ** 2)) chosen.push(row(points, j));
  }
  return chosen.map((point) => ({ point, purpose: 'search' }));
}
