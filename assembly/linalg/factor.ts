import { COLUMN, get, panelCount, set, TILE, trianglePanel } from '../panels';
import { substitute, subtractProduct, sweepLength } from './tile';

/** Factors a diagonal tile and clears its upper half. Returns the failing row, or −1. */
function factorTile(tile: usize): i32 {
  for (let j: usize = 0; j < 4; j++) {
    for (let i: usize = 0; i < j; i++) set(tile, 4 * j + i, 0);
    let root: f64 = 0;
    for (let i = j; i < 4; i++) {
      let rest = get(tile, 4 * j + i);
      for (let k: usize = 0; k < j; k++) rest -= get(tile, 4 * k + i) * get(tile, 4 * k + j);
      if (i === j) {
        if (!(rest > 0 && rest < Infinity)) return i32(j);
        root = Math.sqrt(rest);
      }
      set(tile, 4 * j + i, i === j ? root : rest / root);
    }
  }
  return -1;
}

/**
 * Overwrites the lower triangle of A with L, where A = L Lᵀ. Panels before `firstPanel` already hold L, so adding
 * rows costs O(n²) each. Returns the row whose pivot is not positive, or −1.
 */
export function cholesky(triangle: usize, firstPanel: usize, n: usize): i32 {
  const panels = panelCount(n);
  const sweep = sweepLength(n);
  for (let start = firstPanel; start < panels; start += sweep) {
    const end = min(start + sweep, panels);
    for (let q: usize = 0; q < end; q++) {
      const factorPanel = trianglePanel(triangle, q);
      if (q >= start) {
        subtractProduct(factorPanel + q * TILE, factorPanel, factorPanel, 4 * q);
        const failed = factorTile(factorPanel + q * TILE);
        if (failed >= 0) return 4 * i32(q) + failed;
      }
      for (let p = max(start, q + 1); p < end; p++) substitute(trianglePanel(triangle, p), factorPanel, 0, q);
    }
  }
  return -1;
}

/**
 * Overwrites L with the factor of L Lᵀ + sign · v vᵀ, and destroys v. Column k and v are rotated into each other,
 * by a Givens rotation for an update and by a hyperbolic one, in its stable mixed form, for a downdate:
 *
 *   l' = a l + b v,    v' = c v − s l (update)   or   c v − s l' (downdate)
 *
 * `rotations` is scratch for (a, b, c, s) of each column. Returns the row whose pivot is not positive, or −1.
 */
export function updateFactor(triangle: usize, n: usize, v: usize, sign: f64, rotations: usize): i32 {
  for (let p: usize = 0; p < panelCount(n); p++) {
    const panel = trianglePanel(triangle, p);
    const entries = v + p * COLUMN;
    for (let k: usize = 0; k < 4 * p + 4; k++) {
      const column = panel + k * COLUMN;
      const rotation = rotations + k * COLUMN;
      if (k >= 4 * p) {
        const diagonal = get(column, k & 3);
        const entry = get(entries, k & 3);
        const pivot = diagonal * diagonal + sign * entry * entry;
        if (!(pivot > 0 && pivot < Infinity)) return i32(k);
        const root = Math.sqrt(pivot);
        set(rotation, 0, diagonal / root);
        set(rotation, 1, (sign * entry) / root);
        set(rotation, 2, sign > 0 ? diagonal / root : root / diagonal);
        set(rotation, 3, entry / (sign > 0 ? root : diagonal));
      }
      for (let half: usize = 0; half < COLUMN; half += 16) {
        const old = v128.load(column + half);
        const w = v128.load(entries + half);
        const next = f64x2.add(
          f64x2.mul(old, v128.load64_splat(rotation)),
          f64x2.mul(w, v128.load64_splat(rotation, 8)),
        );
        const turned = f64x2.mul(sign > 0 ? old : next, v128.load64_splat(rotation, 24));
        v128.store(column + half, next);
        v128.store(entries + half, f64x2.sub(f64x2.mul(w, v128.load64_splat(rotation, 16)), turned));
      }
      // The rotation cancels this entry; without the rounding error, the upper half stays exactly zero.
      if (k >= 4 * p) set(entries, k & 3, 0);
    }
  }
  return -1;
}
