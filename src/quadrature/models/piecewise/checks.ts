// Checks on the pieces. Each polynomial was picked for its small error, so that error alone is too hopeful.
import { vector } from '../../../numerics/matrix.js';
import { indicesWhere } from '../../../numerics/statistics.js';
import { tuning } from '../../tuning.js';
import type { Line } from './line.js';
import { bestAt, type Nodes, type Piece } from './pieces.js';

/** The relative error that a value may have from rounding alone. */
const ROUNDING = 1e-11;
/** A tail of less mass than this is not searched for the end of a plateau. */
const NEGLIGIBLE = 1e-15;

/**
 * Node i's relative residual when it is left out. It is an outlier if the others agree far better with each other, as
 * when it has touched the foot of a narrow peak.
 */
function leftOut(line: Line, nodes: Nodes, i: number): { residual: number; isOutlier: boolean } {
  const { s, y, logs } = nodes;
  const isSpike = logs[i] > Math.max(logs[i - 1], logs[i + 1]) + Math.log(tuning.outlier);
  const best = bestAt(line, nodes, i - 1, i + 1, s[i]);
  if (!best) return { residual: 1, isOutlier: isSpike };
  const { interpolant, prediction, relative, size } = best;
  const miss = Math.abs(interpolant.sign === 0 ? (y[i] - prediction) / size : logs[i] - prediction);
  const ofSize = interpolant.sign * y[i] < 0 ? 1 : Math.min(1, miss);
  const residual = interpolant.sign === 0 && y[i] !== 0 ? Math.min(1, (miss * size) / Math.abs(y[i])) : ofSize;
  return { residual, isOutlier: isSpike || (y[i] !== 0 && ofSize > tuning.outlier * relative + ROUNDING) };
}

/**
 * The half-period and the swing of an oscillation at or beside a piece, from the nearest turning points. A piece wider
 * than that half-period may be aliased, however well a polynomial seems to fit.
 */
function oscillationNear({ s, y }: Nodes, turns: readonly number[], { lower, upper }: Piece) {
  const distance = (i: number) => Math.max(0, lower - s[i], s[i] - upper);
  const [count, below] = [tuning.turningPoints, turns.findLastIndex((i) => s[i] <= lower) + 1];
  const around = turns.slice(Math.max(0, below - count), below + count);
  const near = around.sort((i, j) => distance(i) - distance(j)).slice(0, count);
  if (near.length < count) return undefined;
  const places = near.map((i) => s[i]);
  const halfPeriod = (Math.max(...places) - Math.min(...places)) / (near.length - 1);
  const isBeside = distance(near[0]) < upper - lower + 2 * halfPeriod;
  return isBeside ? { halfPeriod, swing: Math.abs(y[near[0]] - y[near[1]]) } : undefined;
}

/**
 * The error of each piece after the checks, and the part of it that is local: due to a feature that a stationary
 * kernel would smooth over. `typical` is ∫|f|.
 */
export function checkedErrors(line: Line, nodes: Nodes, pieces: readonly Piece[], typical: number) {
  const { y } = nodes;
  const n = y.length;
  const loo = Array.from(y, (_, i) => leftOut(line, nodes, i));
  const masses = pieces.map(({ lower, upper }) => line.mass(lower, upper));
  const turns = indicesWhere(n, (i) => Math.sign(y[i] - y[i - 1]) * Math.sign(y[i + 1] - y[i]) < 0);
  const waves = pieces.map((piece) => oscillationNear(nodes, turns, piece));
  const plateau = y.reduce((most, value, i) => (value === y[i + 1] ? Math.max(most, Math.abs(value)) : most), typical);
  const hidden = vector(n + 1, (p) => {
    const isLevelTail = p === 0 ? y[0] === y[1] : p === n && y[n - 1] === y[n - 2];
    if (isLevelTail && tuning.searchesPlateaus && masses[p] > NEGLIGIBLE) return masses[p] * plateau;
    return loo[p - 1]?.isOutlier || loo[p]?.isOutlier ? masses[p] * typical : 0;
  });
  const errors = vector(n + 1, (p) => {
    const { value, error, lower, upper } = pieces[p];
    if (p === 0 || p === n)
      return Math.max(error, hidden[p], tuning.leftOut * Math.abs(value) * loo[p ? n - 1 : 0].residual);
    // A line's error at a distance a and b from two nodes is in proportion to a b. At a kink it is no less for a far node.
    const carried = (i: number, beside: Piece) =>
      (loo[i].residual * (i === 0 || i === n - 1 ? 1 : Math.max(1, (upper - lower) / (beside.upper - beside.lower)))) /
      4;
    const tested = Math.min(1, Math.sqrt(carried(p - 1, pieces[p - 1]) * carried(p, pieces[p + 1])));
    const size = Math.max(Math.abs(value), Math.min(Math.abs(y[p - 1]), Math.abs(y[p])) * masses[p]);
    const { halfPeriod = Infinity, swing = 0 } = waves[p] ?? {};
    const aliased = upper - lower > halfPeriod ? (swing / 4) * masses[p] : 0;
    return Math.max(error, hidden[p], tuning.leftOut * tested * size, aliased);
  });
  return { errors, local: errors.map((error, p) => (waves[p] || pieces[p].isResolved ? hidden[p] : error)) };
}
