// The step on a 4 × 4 tile from which the O(n³) routines are made.
import { COLUMN, get } from '../panels';

/**
 * tile ← tile − A Bᵀ, for panels A and B of `columns` columns. With `divide`, that is then multiplied by D⁻ᵀ, where D is
 * the lower triangular tile that follows in B.
 * Eight accumulators is the most that stays in registers; larger tiles and unrolling are both slower.
 */
function updateTile(tile: usize, a: usize, b: usize, columns: usize, divide: bool): void {
  let top0 = v128.load(tile);
  let low0 = v128.load(tile, 16);
  let top1 = v128.load(tile, 32);
  let low1 = v128.load(tile, 48);
  let top2 = v128.load(tile, 64);
  let low2 = v128.load(tile, 80);
  let top3 = v128.load(tile, 96);
  let low3 = v128.load(tile, 112);
  // V8 compiles a test at the foot of the loop to fewer instructions, which makes it a sixth faster.
  const end = a + columns * COLUMN;
  if (columns > 0)
    do {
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
      a += COLUMN;
      b += COLUMN;
    } while (a !== end);
  if (divide) {
    let inverse = f64x2.splat(1 / get(b, 0));
    top0 = f64x2.mul(top0, inverse);
    low0 = f64x2.mul(low0, inverse);
    inverse = f64x2.splat(1 / get(b, 5));
    top1 = f64x2.mul(subtractScaled(top1, top0, b + 8), inverse);
    low1 = f64x2.mul(subtractScaled(low1, low0, b + 8), inverse);
    inverse = f64x2.splat(1 / get(b, 10));
    top2 = f64x2.mul(subtractScaled(subtractScaled(top2, top0, b + 16), top1, b + 48), inverse);
    low2 = f64x2.mul(subtractScaled(subtractScaled(low2, low0, b + 16), low1, b + 48), inverse);
    inverse = f64x2.splat(1 / get(b, 15));
    top3 = subtractScaled(subtractScaled(top3, top0, b + 24), top1, b + 56);
    low3 = subtractScaled(subtractScaled(low3, low0, b + 24), low1, b + 56);
    top3 = f64x2.mul(subtractScaled(top3, top2, b + 88), inverse);
    low3 = f64x2.mul(subtractScaled(low3, low2, b + 88), inverse);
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

/** tile −= A Bᵀ. */
export function subtractProduct(tile: usize, a: usize, b: usize, columns: usize): void {
  updateTile(tile, a, b, columns, false);
}

/** One step of forward substitution: solves tile q of a panel that is zero before column `from` and solved up to q. */
export function substitute(panel: usize, factorPanel: usize, from: usize, q: usize): void {
  updateTile(panel + 4 * q * COLUMN, panel + from * COLUMN, factorPanel + from * COLUMN, 4 * q - from, true);
}

/** Half of a usual second-level cache. */
const SWEEP_BYTES: usize = 512 * 1024;

/** How many panels of that width to sweep together: they stay in cache while the other operand is read once. */
export function sweepLength(columns: usize): usize {
  return max<usize>(4, SWEEP_BYTES / (COLUMN * (columns + 1)));
}
