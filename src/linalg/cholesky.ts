import { checkInteger, checkVector, isList, show } from '../numerics/checks.js';
import { matrix, transpose } from '../numerics/matrix.js';
import { checkRows, type Triangle, triangleIndex } from '../wasm/arena.js';
import { addOuterProduct, appendRow, factorise, invert, type Side, solveRows, solveVector } from '../wasm/linalg.js';

/** The factor L of a positive definite matrix A = L Lᵀ, with no more than the models need. */
export class Factor {
  /** Use `cholesky` to make one. */
  constructor(readonly triangle: Triangle) {}

  get size(): number {
    return this.triangle.size;
  }

  /** log det A. */
  get logDeterminant(): number {
    let total = 0;
    for (let i = 0; i < this.size; i++) total += Math.log(this.triangle.panels[triangleIndex(i, i)]);
    return 2 * total;
  }

  /** L, row-major, with zeros above the diagonal. */
  lower(): Float64Array {
    const { size: n, panels } = this.triangle;
    const lower = new Float64Array(n * n);
    for (let i = 0; i < n; i++) {
      const start = triangleIndex(i, 0);
      for (let k = 0; k <= i; k++) lower[i * n + k] = panels[start + 4 * k];
    }
    return lower;
  }
}

/** The factor L of a positive definite matrix A = L Lᵀ. It never changes: each update returns a new factor. */
export class Cholesky extends Factor {
  /** A⁻¹ b, for a vector b or a row-major matrix of n rows and `columns` right-hand sides. */
  solve(b: ArrayLike<number>, columns = 1): Float64Array {
    return this.#solveSide(b, columns, 'both');
  }

  /** L⁻¹ b, with b as in `solve`. */
  solveLower(b: ArrayLike<number>, columns = 1): Float64Array {
    return this.#solveSide(b, columns, 'lower');
  }

  /** L⁻ᵀ b, with b as in `solve`. */
  solveUpper(b: ArrayLike<number>, columns = 1): Float64Array {
    return this.#solveSide(b, columns, 'upper');
  }

  /** A⁻¹, row-major. */
  inverse(): Float64Array {
    return invert(this.triangle).data;
  }

  /** The factor of A with one more row and column, in O(n²). `row` has n + 1 entries, the last on the diagonal. */
  append(row: ArrayLike<number>): Cholesky {
    return new Cholesky(appendRow(this.triangle, checkVector('row', row, this.size + 1)));
  }

  /** The factor of A + v vᵀ, in O(n²). */
  update(v: ArrayLike<number>): Cholesky {
    return new Cholesky(addOuterProduct(this.triangle, checkVector('v', v, this.size), 1));
  }

  /** The factor of A − v vᵀ, in O(n²). Throws `NotPositiveDefiniteError` if it has none. */
  downdate(v: ArrayLike<number>): Cholesky {
    return new Cholesky(addOuterProduct(this.triangle, checkVector('v', v, this.size), -1));
  }

  #solveSide(b: ArrayLike<number>, columns: number, side: Side): Float64Array {
    const values = checkVector('b', b, this.size * checkInteger('columns', columns, 1));
    if (columns === 1) return solveVector(this.triangle, values, side);
    return transpose(solveRows(this.triangle, transpose(matrix(this.size, columns, values)), side)).data;
  }
}

/** `cholesky` for the models, which checks nothing but the size. */
export function factorOf(a: Float64Array, n: number): Factor {
  checkRows(n);
  return new Factor(factorise(a, n));
}

/**
 * Factors the symmetric, row-major n × n matrix `a`, reading only its lower triangle and leaving it unchanged.
 * @throws NotPositiveDefiniteError with the failing row as `pivot`.
 */
export function cholesky(a: ArrayLike<number>, n: number): Cholesky {
  checkRows(checkInteger('n', n, 0));
  if (!isList(a)) throw new TypeError(`a must be a Float64Array in row-major order, not ${show(a)}`);
  if (a.length !== n * n) throw new RangeError(`a has ${a.length} entries, but a flat ${n} × ${n} matrix has ${n * n}`);
  return new Cholesky(factorise(a instanceof Float64Array ? a : checkVector('a', a), n));
}
