// The integral between two neighbouring nodes, or beyond the outermost, from the local polynomial that fits best.
import { clamp, sum } from '../../../numerics/matrix.js';
import { tuning } from '../../tuning.js';
import { HIGHEST_LOG } from '../warps.js';
import type { Coordinate, Line } from './line.js';
import { growStencil, type Polynomial, termsAt } from './newton.js';

/** Distinct nodes in increasing order, with their values, log |y|, and their places in each of the line's coordinates. */
export interface Nodes {
  readonly s: Float64Array;
  readonly y: Float64Array;
  readonly logs: Float64Array;
  readonly places: readonly Float64Array[];
}

export interface Piece {
  readonly lower: number;
  readonly upper: number;
  readonly value: number;
  readonly error: number;
  /** Whether a polynomial fits. If not, the error is a bound. */
  readonly isResolved: boolean;
  height(s: number): number;
  /** The place below which a share q of the error lies. */
  quantile(q: number): number;
}

/** A polynomial for f, or for log |f| if `sign` is not 0, in one coordinate. */
interface Interpolant {
  readonly coordinate: Coordinate;
  readonly polynomial: Polynomial;
  readonly degree: number;
  readonly sign: number;
}

/** The steps and the range of the double-exponential rules (Takahasi and Mori 1974) that integrate a polynomial. */
const BETWEEN = { step: 0.2, from: -3.2, count: 33 };
const BEYOND = { step: 0.25, from: -3.25, count: 49 };
/** An interpolant of log f is believed up to this much above its higher end. The rest counts as error. */
const SUPPORTED = 1;
/** A tail that falls slowly, or grows, is taken to hold up to this many times what a level one would. */
const LONGEST_TAIL = 100;

/** Places and weights on [lower, upper], of which one may be infinite. They crowd the ends, where f may be steep. */
function doubleExponentialRule(lower: number, upper: number): { c: Float64Array; w: Float64Array } {
  const isBetween = upper - lower < Infinity;
  const { step, from, count } = isBetween ? BETWEEN : BEYOND;
  const [c, w] = [new Float64Array(count), new Float64Array(count)];
  for (let i = 0; i < count; i++) {
    const e = Math.exp(from + i * step);
    if (isBetween) {
      const u = 1 / (1 + Math.exp((Math.PI / 2) * (1 / e - e)));
      c[i] = lower + (upper - lower) * u;
      w[i] = step * (upper - lower) * u * (1 - u) * (Math.PI / 2) * (e + 1 / e);
    } else {
      const [v, at] = [e * Math.exp(-1 / e), upper === Infinity ? i : count - 1 - i];
      c[at] = upper === Infinity ? lower + v : upper - v;
      w[at] = step * v * (1 + 1 / e);
    }
  }
  return { c, w };
}

/** Every interpolant through nodes a and b. */
function interpolants(line: Line, { y, logs, places }: Nodes, a: number, b: number): Interpolant[] {
  const signOf = (i: number) => (1 / y[i] < 0 ? -1 : 1);
  const ends = [a, b].filter((i) => i >= 0 && i < y.length);
  const all: Interpolant[] = [];
  for (const [k, coordinate] of line.coordinates.entries()) {
    if (k > 0 && !tuning.logDistances) break;
    const width = (places[k][b] ?? coordinate.of(line.ends[1])) - (places[k][a] ?? coordinate.of(line.ends[0]));
    for (const sign of [0, signOf(ends[0])]) {
      const g = (i: number) => (sign === 0 ? y[i] : signOf(i) === sign ? logs[i] : Number.NaN);
      const polynomial = growStencil(places[k], g, a, b, width === Infinity && sign === 0 ? 1 : width);
      // Far from its nodes a polynomial runs wild. Towards a face, only a power law or a logarithm is carried on.
      const endless = k > 0 ? (sign === 0 ? 2 : 1) : sign === 0 ? Infinity : 2;
      const most = Math.min(polynomial.nodes.length - 3, width === Infinity ? endless : Infinity);
      for (let degree = ends.length - 1; degree <= most; degree++) {
        all.push({ coordinate, polynomial, degree, sign });
      }
    }
  }
  return all;
}

/** The interpolant through nodes a and b of least relative error at s, with that error. */
export function bestAt(line: Line, nodes: Nodes, a: number, b: number, s: number) {
  const size = Math.max(Math.abs(nodes.y[a] ?? 0), Math.abs(nodes.y[b] ?? 0), Number.MIN_VALUE);
  let best: { interpolant: Interpolant; prediction: number; relative: number; size: number } | undefined;
  for (const interpolant of interpolants(line, nodes, a, b)) {
    const { coordinate, polynomial, degree, sign } = interpolant;
    const { value, correction, error } = termsAt(polynomial, degree, coordinate.of(s));
    const relative = sign === 0 ? error / size : error;
    if (relative < (best?.relative ?? Infinity)) best = { interpolant, prediction: value + correction, relative, size };
  }
  return best;
}

function integrated(
  { coordinate, polynomial, degree, sign }: Interpolant,
  lower: number,
  upper: number,
  isTail = false,
): Piece {
  const { c, w } = doubleExponentialRule(coordinate.of(lower), coordinate.of(upper));
  const ends = polynomial.nodes.slice(0, isTail ? 1 : 2);
  const ceiling =
    SUPPORTED + Math.max(...ends.map((at) => termsAt(polynomial, degree, at).value + coordinate.logDensity(at)));
  /** f and its error, each times the density. */
  const massAt = (at: number, logDensity: number): [number, number] => {
    const { value, correction, error } = termsAt(polynomial, degree, at);
    if (sign === 0) return [(value + correction) * Math.exp(logDensity), error * Math.exp(logDensity)];
    const [whole, believed] = [HIGHEST_LOG, ceiling].map((most) => Math.exp(Math.min(value + logDensity, most)));
    return [sign * believed * (1 + correction), whole * error + whole - believed];
  };
  const both = Array.from(c, (at) => massAt(at, coordinate.logDensity(at)));
  const [terms, errors] = [0, 1].map((part) => w.map((weight, i) => weight * both[i][part]));
  const [value, alternating] = [sum(terms), sum(terms.map((term, i) => (i % 2 ? term : -term)))];
  // If the rule's outermost terms have not died away, neither has what lies beyond them.
  const truncation = c.length * (Math.abs(terms[0]) + Math.abs(terms[c.length - 1]));
  // Halving the step of such a rule about squares its relative error.
  const numerical = Math.min(Math.abs(alternating), alternating ** 2 / Math.abs(value)) || 0;
  const total = sum(errors);
  return {
    lower,
    upper,
    value,
    error: total + numerical + (isTail ? truncation : 0),
    isResolved: true,
    height(s) {
      const logDensity = coordinate.logDensity(coordinate.of(s));
      return massAt(coordinate.of(s), logDensity)[0] / Math.exp(logDensity);
    },
    quantile(q) {
      const shares = total > 0 ? errors : w;
      let [i, rest] = [0, q * sum(shares)];
      while (i < c.length - 1 && rest > shares[i]) rest -= shares[i++];
      const offset = rest / shares[i] - 1 / 2;
      return coordinate.at(c[i] + Math.abs(offset) * ((c[i + Math.sign(offset)] ?? c[i]) - c[i]));
    },
  };
}

/** A piece on which f is taken as level. A node for it goes to its middle, or in a tail twice as far out. */
export function levelPiece(
  { unbounded, ends, mass }: Line,
  lower: number,
  upper: number,
  level: number,
  error: number,
): Piece {
  let [from, to] = [unbounded.of(lower), unbounded.of(upper)];
  if (lower === ends[0]) from = to - 2 * Math.max(1, -to);
  if (upper === ends[1]) to = from + 2 * Math.max(1, from);
  const quantile = (q: number) => unbounded.at(from + q * (to - from));
  return { lower, upper, value: level * mass(lower, upper), error, isResolved: false, height: () => level, quantile };
}

/** How many times more the tail after node a holds than a level one, if it goes on falling as between its last two nodes. */
function tailLength({ unbounded }: Line, { s, logs }: Nodes, a: number): number {
  const [end, inner] = a < 0 ? [0, 1] : [a, a - 1];
  const [outer, next] = [end, inner].map((i) => unbounded.of(s[i]));
  const fall = logs[inner] + unbounded.logDensity(next) - logs[end] - unbounded.logDensity(outer);
  return fall > 0 ? clamp(Math.abs(outer - next) / fall, 1, LONGEST_TAIL) : LONGEST_TAIL;
}

/** Where no polynomial fits, the error is what the piece would hold at the height of its higher end. */
function bounded(line: Line, nodes: Nodes, a: number, lower: number, upper: number): Piece {
  const { s, y, logs } = nodes;
  const error = Math.exp(Math.max(logs[a] ?? -Infinity, logs[a + 1] ?? -Infinity)) * line.mass(lower, upper);
  if (a < 0 || a + 1 === s.length) {
    return levelPiece(line, lower, upper, y[Math.max(a, 0)], error * tailLength(line, nodes, a));
  }
  // The geometric mean suits values that are decades apart, and the plain mean a change of sign.
  const level = y[a] * y[a + 1] > 0 ? Math.sign(y[a]) * Math.exp((logs[a] + logs[a + 1]) / 2) : (y[a] + y[a + 1]) / 2;
  return levelPiece(line, lower, upper, level, error);
}

/** The piece between nodes a and a + 1. The first has a = −1. */
export function pieceAfter(line: Line, nodes: Nodes, a: number): Piece {
  const { s } = nodes;
  const [lower, upper] = [s[a] ?? line.ends[0], s[a + 1] ?? line.ends[1]];
  if (lower === upper) return { ...levelPiece(line, lower, upper, 0, 0), isResolved: true };
  if (a >= 0 && a + 1 < s.length) {
    const best = bestAt(line, nodes, a, a + 1, (lower + upper) / 2);
    if (best && best.relative < tuning.resolved) return integrated(best.interpolant, lower, upper);
  } else {
    const relative = ({ value, error }: Piece) => error / Math.max(Math.abs(value), Number.MIN_VALUE);
    const tails = interpolants(line, nodes, a, a + 1).map((interpolant) => integrated(interpolant, lower, upper, true));
    const [best] = tails.filter((tail) => relative(tail) < tuning.resolved).sort((p, q) => relative(p) - relative(q));
    // A polynomial that levels off can seem to fit the foot of a singularity.
    const [level, length] = [Math.abs(nodes.y[Math.max(a, 0)]) * line.mass(lower, upper), tailLength(line, nodes, a)];
    if (best && (length < 2 || Math.abs(best.value) >= (level * length) / 2)) return best;
  }
  return bounded(line, nodes, a, lower, upper);
}
