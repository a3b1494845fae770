// The two steps on a 4 × 4 tile from which the O(n³) routines are made.
import { COLUMN, get } from '../panels';

/**
 * tile −= A Bᵀ, for panels A and B of `columns` columns.
 * Eight accumulators is the most that stays in registers; larger tiles and unrolling are both slower.
 */
export function subtractProduct(tile: usize, a: usize, b: usize, columns: usize): void {
  let top0 = v128.load(tile);
  let low0 = v128.load(tile, 16);
  let top1 = v128.load(tile, 32);
  let low1 = v128.load(tile, 48);
  let top2 = v128.load(tile, 64);
  let low2 = v128.load(tile, 80);
  let top3 = v128.load(tile, 96);
  let low3 = v128.load(tile, 112);
  for (const end = a + columns * COLUMN; a < end; a += COLUMN, b += COLUMN) {
    const top = v128.load(a);
    const low = v128.load(a, 16);
    let factor = v128.load64_splat(b);
    top0 = f64x2.sub(top0, f64x2.mul(top, factor));
    low0 = f64x2.sub(low0, f64x2.mul(low, factor));
    factor = v128.load64_splat(b, 8);
    top1 = f64x2.sub(top1, f64x2.mul(top, factor));
    low1 = f64x2.sub(low1, f64x2.mul(low, factor));
    factor = v128.load64_splat(b, 16);
    top2 = f64x2.sub(top2, f64x2.mul(top, factor));
    low2 = f64x2.sub(low2, f64x2.mul(low, factor));
    factor = v128.load64_splat(b, 24);
    top3 = f64x2.sub(top3, f64x2.mul(top, factor));
    low3 = f64x2.sub(low3, f64x2.mul(low, factor));
  }
  v128.store(tile, top0);
  v128.store(tile, low0, 16);
  v128.store(tile, top1, 32);
  v128.store(tile, low1, 48);
  v128.store(tile, top2, 64);
  v128.store(tile, low2, 80);
  v128.store(tile, top3, 96);
  v128.store(tile, low3, 112);
}

/** value − x · (the double at `address`). */
export function subtractScaled(value: v128, x: v128, address: usize): v128 {
  return f64x2.sub(value, f64x2.mul(x, v128.load64_splat(address)));
}

/** tile ← tile D⁻ᵀ, for a lower triangular tile D. */
export function divideByTransposed(tile: usize, d: usize): void {
  const inverse0 = f64x2.splat(1 / get(d, 0));
  const inverse1 = f64x2.splat(1 / get(d, 5));
  const inverse2 = f64x2.splat(1 / get(d, 10));
  const inverse3 = f64x2.splat(1 / get(d, 15));
  for (let half = tile; half < tile + COLUMN; half += 16) {
    const x0 = f64x2.mul(v128.load(half), inverse0);
    const x1 = f64x2.mul(subtractScaled(v128.load(half, 32), x0, d + 8), inverse1);
    const x2 = f64x2.mul(subtractScaled(subtractScaled(v128.load(half, 64), x0, d + 16), x1, d + 48), inverse2);
    const rest = subtractScaled(subtractScaled(v128.load(half, 96), x0, d + 24), x1, d + 56);
    v128.store(half, x0);
    v128.store(half, x1, 32);
    v128.store(half, x2, 64);
    v128.store(half, f64x2.mul(subtractScaled(rest, x2, d + 88), inverse3), 96);
  }
}

/** One step of forward substitution: solves tile q of a panel that is zero before column `from` and solved up to q. */
export function substitute(panel: usize, factorPanel: usize, from: usize, q: usize): void {
  const tile = panel + 4 * q * COLUMN;
  subtractProduct(tile, panel + from * COLUMN, factorPanel + from * COLUMN, 4 * q - from);
  divideByTransposed(tile, factorPanel + 4 * q * COLUMN);
}

/** Panels swept together, so that each panel of the other operand is read from cache for all but the first. */
export const SWEEP: usize = 8;
