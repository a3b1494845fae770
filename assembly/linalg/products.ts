import { COLUMN, panelCount, set, TILE, trianglePanel } from '../panels';
import { substitute, subtractProduct, sweepLength } from './tile';

/** C −= A Bᵀ, for rectangles A (rows × inner), B (columns × inner) and C, whose columns are padded to fours. */
export function subtractProducts(c: usize, a: usize, b: usize, rows: usize, columns: usize, inner: usize): void {
  const tiles = panelCount(columns);
  const panels = panelCount(rows);
  const length = inner * COLUMN;
  const sweep = sweepLength(inner);
  for (let start: usize = 0; start < panels; start += sweep) {
    const end = min(start + sweep, panels);
    for (let q: usize = 0; q < tiles; q++) {
      for (let p = start; p < end; p++)
        subtractProduct(c + (p * tiles + q) * TILE, a + p * length, b + q * length, inner);
    }
  }
}

/** C −= A Lᵀ, for rectangles A and C (rows × n, their columns padded to fours) and a lower triangle L. */
export function subtractLowerProducts(c: usize, a: usize, triangle: usize, rows: usize, n: usize): void {
  const tiles = panelCount(n);
  const panels = panelCount(rows);
  const sweep = sweepLength(n);
  for (let start: usize = 0; start < panels; start += sweep) {
    for (let q: usize = 0; q < tiles; q++) {
      for (let p = start; p < min(start + sweep, panels); p++) {
        subtractProduct(c + (p * tiles + q) * TILE, a + p * tiles * TILE, trianglePanel(triangle, q), 4 * q + 4);
      }
    }
  }
}

/** Adds the product of a panel and a vector to four sums. */
export function addPanelTimesVector(sums: usize, panel: usize, vector: usize, columns: usize): void {
  let top = v128.load(sums);
  let low = v128.load(sums, 16);
  for (const end = panel + columns * COLUMN; panel < end; panel += COLUMN, vector += 8) {
    top = f64x2.add(top, f64x2.mul(v128.load(panel), v128.load64_splat(vector)));
    low = f64x2.add(low, f64x2.mul(v128.load(panel, 16), v128.load64_splat(vector)));
  }
  v128.store(sums, top);
  v128.store(sums, low, 16);
}

/** out ← rectangle · vector, for a rectangle whose columns are padded to fours. */
export function multiplyVector(out: usize, rectangle: usize, vector: usize, rows: usize, columns: usize): void {
  memory.fill(out, 0, panelCount(rows) * COLUMN);
  for (let p: usize = 0; p < panelCount(rows); p++) {
    addPanelTimesVector(out + p * COLUMN, rectangle + p * panelCount(columns) * TILE, vector, columns);
  }
}

/** The sum of squares of each row of a rectangle. */
export function sumSquares(out: usize, rectangle: usize, rows: usize, columns: usize): void {
  for (let p: usize = 0; p < panelCount(rows); p++) {
    let top = f64x2.splat(0);
    let low = top;
    for (const end = rectangle + columns * COLUMN; rectangle < end; rectangle += COLUMN) {
      top = f64x2.add(top, f64x2.mul(v128.load(rectangle), v128.load(rectangle)));
      low = f64x2.add(low, f64x2.mul(v128.load(rectangle, 16), v128.load(rectangle, 16)));
    }
    v128.store(out + p * COLUMN, top);
    v128.store(out + p * COLUMN, low, 16);
  }
}

/** Where column 0 of panel p of an upper triangle would be; the panel holds only columns 4p and beyond. */
function upperPanel(upper: usize, p: usize, panels: usize): usize {
  return upper + (p * panels - (p * (p + 1)) / 2) * TILE;
}

/**
 * Writes the lower triangle of −(L Lᵀ)⁻¹ = −U Uᵀ to `negated`, by way of U = L⁻ᵀ in the scratch triangle `upper`.
 * The sign is the one that the likelihood's gradient needs.
 */
export function inverse(negated: usize, triangle: usize, n: usize, upper: usize): void {
  const panels = panelCount(n);
  const bytes = trianglePanel(0, panels);
  memory.fill(upper, 0, bytes);
  memory.fill(negated, 0, bytes);
  for (let i: usize = 0; i < 4 * panels; i++) set(upperPanel(upper, i >> 2, panels), 4 * i + (i & 3), 1);
  const sweep = sweepLength(n);
  for (let start: usize = 0; start < panels; start += sweep) {
    const end = min(start + sweep, panels);
    for (let q = start; q < panels; q++) {
      for (let p = start; p < min(end, q + 1); p++) {
        substitute(upperPanel(upper, p, panels), trianglePanel(triangle, q), 4 * p, q);
      }
    }
    for (let q: usize = 0; q < end; q++) {
      for (let p = max(start, q); p < end; p++) {
        const a = upperPanel(upper, p, panels) + p * TILE;
        const b = upperPanel(upper, q, panels) + p * TILE;
        subtractProduct(trianglePanel(negated, p) + q * TILE, a, b, 4 * (panels - p));
      }
    }
  }
}
