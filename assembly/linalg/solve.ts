// Triangular solves, in place. Vectors and panels are zero-padded to a multiple of four columns.
import { COLUMN, get, panelCount, set, sumLanes, TILE, trianglePanel } from '../panels';
import { substitute, subtractScaled, sweepLength } from './tile';

/** x ← L⁻¹ x. */
export function solveLower(triangle: usize, n: usize, x: usize): void {
  for (let p: usize = 0; p < panelCount(n); p++) {
    const block = x + p * COLUMN;
    let column = trianglePanel(triangle, p);
    // Even and odd columns have their own sums, which halves the chain of dependent subtractions.
    let top = v128.load(block);
    let low = v128.load(block, 16);
    let oddTop = f64x2.splat(0);
    let oddLow = oddTop;
    for (let known = x; known < block; known += 16, column += 2 * COLUMN) {
      top = subtractScaled(top, v128.load(column), known);
      low = subtractScaled(low, v128.load(column, 16), known);
      oddTop = subtractScaled(oddTop, v128.load(column, 32), known + 8);
      oddLow = subtractScaled(oddLow, v128.load(column, 48), known + 8);
    }
    v128.store(block, f64x2.add(top, oddTop));
    v128.store(block, f64x2.add(low, oddLow), 16);
    for (let i: usize = 0; i < 4; i++) {
      let rest = get(block, i);
      for (let k: usize = 0; k < i; k++) rest -= get(column, 4 * k + i) * get(block, k);
      set(block, i, rest / get(column, 5 * i));
    }
  }
}

/** Back substitution within a diagonal tile, on four values `stride` doubles apart. */
function solveUpperTile(tile: usize, x: usize, stride: usize): void {
  for (let i: usize = 4; i-- > 0; ) {
    let rest = get(x, i * stride);
    for (let k = i + 1; k < 4; k++) rest -= get(tile, 4 * i + k) * get(x, k * stride);
    set(x, i * stride, rest / get(tile, 5 * i));
  }
}

/** x ← L⁻ᵀ x. */
export function solveUpper(triangle: usize, n: usize, x: usize): void {
  for (let p = panelCount(n); p-- > 0; ) {
    const block = x + p * COLUMN;
    let column = trianglePanel(triangle, p);
    solveUpperTile(column + p * TILE, block, 1);
    const top = v128.load(block);
    const low = v128.load(block, 16);
    for (let entry = x; entry < block; entry += 8, column += COLUMN) {
      const products = f64x2.add(f64x2.mul(top, v128.load(column)), f64x2.mul(low, v128.load(column, 16)));
      store<f64>(entry, load<f64>(entry) - sumLanes(products));
    }
  }
}

/** The first row x of a panel ← L⁻¹ x, as a vector packed at the panel's start. The other rows are destroyed. */
function solveLoneRow(triangle: usize, n: usize, panel: usize): void {
  const width = panelCount(n) * 4;
  for (let k: usize = 0; k < width; k++) set(panel, k, get(panel, 4 * k));
  solveLower(triangle, n, panel);
  for (let k = width; k-- > 0; ) set(panel, 4 * k, get(panel, k));
}

/** Each row x of a rectangle ← L⁻¹ x. A lone row is spared the work on its padding. */
export function solveLowerPanels(triangle: usize, n: usize, rectangle: usize, rows: usize): void {
  if (rows === 1) {
    solveLoneRow(triangle, n, rectangle);
    return;
  }
  const tiles = panelCount(n);
  const panels = panelCount(rows);
  const sweep = sweepLength(n);
  for (let start: usize = 0; start < panels; start += sweep) {
    const end = min(start + sweep, panels);
    for (let q: usize = 0; q < tiles; q++) {
      for (let p = start; p < end; p++) substitute(rectangle + p * tiles * TILE, trianglePanel(triangle, q), 0, q);
    }
  }
}

/** Takes the solved tile q of a panel out of all its earlier columns. */
function eliminateTile(panel: usize, factorPanel: usize, q: usize): void {
  const tile = panel + q * TILE;
  const top0 = v128.load(tile);
  const low0 = v128.load(tile, 16);
  const top1 = v128.load(tile, 32);
  const low1 = v128.load(tile, 48);
  const top2 = v128.load(tile, 64);
  const low2 = v128.load(tile, 80);
  const top3 = v128.load(tile, 96);
  const low3 = v128.load(tile, 112);
  for (let l = factorPanel; panel < tile; panel += COLUMN, l += COLUMN) {
    const top = subtractScaled(subtractScaled(v128.load(panel), top0, l), top1, l + 8);
    const low = subtractScaled(subtractScaled(v128.load(panel, 16), low0, l), low1, l + 8);
    v128.store(panel, subtractScaled(subtractScaled(top, top2, l + 16), top3, l + 24));
    v128.store(panel, subtractScaled(subtractScaled(low, low2, l + 16), low3, l + 24), 16);
  }
}

/** Each row x of a rectangle ← L⁻ᵀ x. */
export function solveUpperPanels(triangle: usize, n: usize, rectangle: usize, rows: usize): void {
  const tiles = panelCount(n);
  for (let p: usize = 0; p < panelCount(rows); p++) {
    const panel = rectangle + p * tiles * TILE;
    for (let q = tiles; q-- > 0; ) {
      const factorPanel = trianglePanel(triangle, q);
      for (let i: usize = 0; i < 4; i++) solveUpperTile(factorPanel + q * TILE, panel + q * TILE + 8 * i, 4);
      eliminateTile(panel, factorPanel, q);
    }
  }
}
