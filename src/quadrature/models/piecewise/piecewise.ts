// The default's model on a line. Local polynomials follow peaks, jumps and singularities, which no stationary kernel
// can. The ensemble of kernels answers in their place when it is the more precise and agrees with them.

import { norm, sum, vector } from '../../../numerics/matrix.js';
import { estimateOf } from '../../estimate.js';
import { tuning } from '../../tuning.js';
import { isOnFootOfPeak } from '../ensemble/checks.js';
import { type EnsembleBelief, matched } from '../ensemble/combine.js';
import type { Data, IntegralBelief, IntegrandModel } from '../model.js';
import { checkedErrors } from './checks.js';
import type { Line } from './line.js';
import { levelPiece, type Nodes, type Piece, pieceAfter } from './pieces.js';

export interface LineBelief extends IntegralBelief {
  readonly nodes: Nodes;
  readonly pieces: readonly Piece[];
  /** The latest fit of the kernels, and whether it gave the answer and should choose the next nodes. */
  readonly kernels: EnsembleBelief;
  readonly isGlobal: boolean;
}

/** A line, and two more terms for its error. */
const LEAST_NODES = 4;
/** No error is claimed below this share of ∫|f|, since an integrand's own rounding is not known. */
const LEAST_ERROR = 1e-12;
/** Nodes stay this far apart, relative to their place, so that none lands on a pole. */
const NARROWEST = 1e-13;
/** An integral probably diverges if a piece that cannot be split may hold this share of it. */
const DIVERGENT = 0.01;

function sortedNodes(line: Line, { x, y, logs }: Data): Nodes {
  const order = [...y.keys()]
    .filter((i) => x.data[i] >= line.ends[0] && x.data[i] <= line.ends[1])
    .sort((i, j) => x.data[i] - x.data[j])
    .filter((i, at, all) => x.data[i] !== x.data[all[at - 1]]);
  const [s, ...rest] = [x.data, y, logs].map((values) => vector(order.length, (at) => values[order[at]]));
  return { s, y: rest[0], logs: rest[1], places: line.coordinates.map(({ of }) => s.map(of)) };
}

export function canSplit({ ends, limits, unbounded, rounded }: Line, { lower, upper }: Piece): boolean {
  if (lower === ends[0]) return unbounded.of(upper) > limits[0] + 1;
  if (upper === ends[1]) return unbounded.of(lower) < limits[1] - 1;
  const [middle, width] = [(lower + upper) / 2, upper - lower];
  return width > NARROWEST * Math.abs(middle) && Math.abs(rounded(middle) - middle) < width / 8;
}

export function piecewiseModel(line: Line, ensemble: IntegrandModel<EnsembleBelief>): IntegrandModel<LineBelief> {
  function fit(data: Data, previous?: LineBelief): LineBelief {
    const nodes = sortedNodes(line, data);
    const kernels = ensemble.fit(data, previous?.kernels);
    if (nodes.s.length < LEAST_NODES) return { ...kernels, nodes, pieces: [], kernels, isGlobal: true };
    const fitted = Array.from({ length: nodes.s.length + 1 }, (_, p) => pieceAfter(line, nodes, p - 1));
    const value = sum(fitted.map((piece) => piece.value));
    const typical = sum(fitted.map((piece) => Math.abs(piece.value))) || 1;
    const { errors, local } = checkedErrors(line, nodes, fitted, typical);
    const pieces = fitted.map((piece, p) => {
      // An error that the polynomial did not expect may lie anywhere.
      const { quantile } = errors[p] > piece.error ? levelPiece(line, piece.lower, piece.upper, 0, 0) : piece;
      return { ...piece, error: errors[p], quantile };
    });
    const total = (terms: Float64Array) => tuning.pieceError * typical * norm(terms.map((term) => term / typical));
    const rounding = LEAST_ERROR * typical;
    const sd = Math.hypot(total(errors), rounding);
    const isPole = (piece: Piece, p: number) => {
      const isExtrapolated = piece.isResolved && (p === 0 || p === nodes.s.length);
      return (
        !isExtrapolated && Math.max(Math.abs(piece.value), piece.error) > DIVERGENT * typical && !canSplit(line, piece)
      );
    };
    const [pole] = fitted.filter(isPole).sort((a, b) => b.error - a.error);
    const { estimate } = kernels;
    const globalSd = Math.hypot(tuning.winnersCurse * estimate.sd, total(local));
    const agrees = Math.abs(estimate.value - value) < tuning.agreement * sd;
    const isGlobal = !pole && globalSd < sd && agrees;
    // The kernel on log f takes most of the time, so it waits like any warp that is far behind.
    const isBehind = estimate.sd ** 2 > tuning.pruning.varianceRatio * sd ** 2;
    const logs = kernels.logs.map((log) => (isBehind && log.estimate ? { ...log, from: 2 * data.x.rows } : log));
    const common = { nodes, pieces, kernels: { ...kernels, logs }, isGlobal: isGlobal && total(local) < estimate.sd };
    if (isGlobal) return { ...kernels, ...common, estimate: { ...estimate, sd: globalSd, scale: globalSd } };
    const height = (s: number) => (pieces.find(({ upper }) => s <= upper) ?? pieces[0]).height(s);
    return {
      ...common,
      estimate: estimateOf(
        value,
        pole || (sd > tuning.unresolved * Math.abs(value) && isOnFootOfPeak(data)) ? Infinity : sd,
        data.exponent,
      ),
      description: 'local polynomials',
      weights: kernels.weights && matched(kernels.weights, data.y, value),
      control: { mean: (points) => points.data.map(height), integral: value, rounding },
      pole: pole && [pole.lower === line.ends[0] ? pole.lower : pole.upper],
    };
  }
  return { fit };
}
