// Checks of boxes and covariances, which measures and kernels share.
import { factorOf } from '../linalg/cholesky.js';
import { checkFinite, checkInterval, checkPoints, isList, show } from '../numerics/checks.js';
import { toRows } from '../numerics/matrix.js';
import { NotPositiveDefiniteError } from '../wasm/linalg.js';

/** Mirrored entries of a covariance may differ by this much, as correlations: the rounding of a printed table. */
const ASYMMETRY = 1e-8;

/** A copy of a list of `[lower, upper]`. An infinite bound may be written as text, as it is in JSON. */
export function checkBounds(name: string, value: unknown, mayBeInfinite = false): [number, number][] {
  if (!Array.isArray(value) || !isList(value[0])) {
    throw new TypeError(
      `${name} must be a list of [lower, upper], not ${show(value)}; in one dimension write [[0, 1]]`,
    );
  }
  return Array.from(value, (entry, k) => {
    if (mayBeInfinite && isList(entry) && entry.length === 2) {
      const [lower, upper] = ['lower', 'upper'].map((end, i) =>
        /^-?Infinity$/.test(String(entry[i])) ? Number(entry[i]) : checkFinite(`${name}[${k}]: ${end}`, entry[i]),
      );
      if (lower < upper && (lower === -Infinity || upper === Infinity)) return [lower, upper];
    }
    const [lower, upper] = checkInterval(`${name}[${k}]`, entry);
    checkFinite(`${name}[${k}]: upper − lower`, upper - lower);
    return [lower, upper];
  });
}

/** A copy of a symmetric, positive definite matrix, of `size` rows if that is given. */
export function checkCovariance(name: string, value: unknown, size?: number): number[][] {
  const d = size ?? (Array.isArray(value) ? value.length : 1);
  if (!Array.isArray(value) || value.length !== d || !isList(value[0])) {
    throw new TypeError(`${name} must be a ${d} × ${d} matrix, as a list of rows, not ${show(value)}`);
  }
  const entries = checkPoints(name, value, d);
  const rows = toRows(entries);
  for (let i = 0; i < d; i++) {
    for (let j = 0; j < i; j++) {
      if (Math.abs(rows[i][j] - rows[j][i]) > ASYMMETRY * Math.sqrt(rows[i][i] * rows[j][j])) {
        throw new RangeError(
          `${name} must be symmetric, but [${i}][${j}] is ${rows[i][j]} and [${j}][${i}] is ${rows[j][i]}`,
        );
      }
      rows[j][i] = rows[i][j];
    }
  }
  try {
    factorOf(entries.data, d);
  } catch (cause) {
    if (!(cause instanceof NotPositiveDefiniteError)) throw cause;
    throw new RangeError(
      `${name} must be positive definite, but row ${cause.pivot} has no variance of its own; check its correlations`,
    );
  }
  return rows;
}
