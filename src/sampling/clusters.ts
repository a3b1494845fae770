// The separate modes among draws of a cheap density: the connected components of a graph of near neighbours, less the
// edges that cross a valley (the hill-valley test of Ursem, 1999).
import { Gaussian } from '../numerics/gaussian.js';
import { fromRows, type Matrix, matrix, row, vector } from '../numerics/matrix.js';
import { descending } from '../numerics/statistics.js';

/** Draws in the graph, and the shortest edges tried from one component to the others. */
const NODES = 400;
const BRIDGES = 8;
/** An edge is cut if the density along it falls this far, in nats, below the average of the lower component. */
const VALLEY = 2;
const ALONG = [0.1, 0.5, 0.9];

export interface Terrain {
  logDensity(points: Matrix): Float64Array;
  /** The point a share of the way from a to b. */
  between(a: Float64Array, b: Float64Array, share: number): Float64Array;
}

/** Each draw's cluster, named by one of its members. The draws are in random order. Smaller shares join a neighbour. */
export function clustersOf(
  draws: Matrix,
  { logDensity, between }: Terrain,
  leastShare: number,
  valley = VALLEY,
): Int32Array {
  const d = draws.columns;
  const m = Math.min(NODES, draws.rows);
  const z = Gaussian.around(draws).whiten(draws).data;
  const distance = (i: number, j: number): number => {
    let square = 0;
    for (let k = 0; k < d; k++) square += (z[i * d + k] - z[j * d + k]) ** 2;
    return square;
  };
  const heights = logDensity(matrix(m, d, draws.data.subarray(0, m * d)));
  const nodes = [...Array(m).keys()];
  const squares = new Float64Array(m * m);
  for (let i = 0; i < m; i++) for (let j = 0; j < i; j++) squares[i * m + j] = squares[j * m + i] = distance(i, j);
  // Each component's members and the sum of their heights, under the label that they all carry.
  const labels = Int32Array.from(nodes);
  const components = new Map(nodes.map((i) => [i, { members: [i], total: heights[i] }]));
  const componentOf = (i: number) => components.get(labels[i]) ?? { members: [], total: 0 };
  const join = (i: number, j: number): void => {
    const [from, to] = [componentOf(i), componentOf(j)];
    components.delete(labels[i]);
    for (const member of from.members) labels[member] = labels[j];
    to.members.push(...from.members);
    to.total += from.total;
  };
  const typical = (i: number): number => componentOf(i).total / componentOf(i).members.length;
  const connect = (edges: readonly (readonly number[])[]): void => {
    const inner = edges.flatMap(([i, j]) => ALONG.map((share) => between(row(draws, i), row(draws, j), share)));
    const levels = logDensity(fromRows(inner, d));
    const lowest = vector(edges.length, (e) => Math.min(...levels.subarray(e * ALONG.length, (e + 1) * ALONG.length)));
    // The highest edges go first, so a draw in a valley joins one side and is then no bridge to the other.
    for (const e of descending(lowest)) {
      const [i, j] = edges[e];
      if (labels[i] !== labels[j] && lowest[e] > Math.min(typical(i), typical(j)) - valley) join(i, j);
    }
  };
  /** The shortest edges that leave a component, one from each member. */
  const bridgesOf = ({ members }: { members: readonly number[] }): number[][] => {
    const edges = members.map((i) => {
      let nearest = -1;
      for (let j = 0, at = i * m; j < m; j++)
        if (labels[j] !== labels[i] && (nearest < 0 || squares[at + j] < squares[at + nearest])) nearest = j;
      return [i, nearest, squares[i * m + nearest]];
    });
    return edges.sort((a, b) => a[2] - b[2]).slice(0, BRIDGES);
  };

  // Borůvka's passes: each component tries its shortest ways out.
  for (let before = Infinity; components.size < before && components.size > 1; ) {
    before = components.size;
    connect([...components.values()].flatMap(bridgesOf));
  }
  for (const component of components.values()) {
    if (component.members.length < leastShare * m) join(...(bridgesOf(component)[0] as [number, number]));
  }
  const nearestOf = (i: number): number => nodes.reduce((best, j) => (distance(i, j) < distance(i, best) ? j : best));
  return Int32Array.from(vector(draws.rows, (i) => labels[i < m ? i : components.size === 1 ? 0 : nearestOf(i)]));
}
