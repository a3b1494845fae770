// Matrices are held in panels: four rows, column after column, so that a column is two vectors.
//
//   rectangle, m × n:   panel p starts at double 4pn
//   lower triangle:     panel p has 4p + 4 columns and starts at double 8p(p + 1), whatever the size
//
// A last, partial panel is padded: with rows of the identity in a triangle, with zeros in a rectangle.

/** Bytes in a column of a panel. */
export const COLUMN: usize = 32;
/** Bytes in a 4 × 4 tile. */
export const TILE: usize = 128;

export function get(array: usize, index: usize): f64 {
  return load<f64>(array + (index << 3));
}

export function set(array: usize, index: usize, value: f64): void {
  store<f64>(array + (index << 3), value);
}

export function add(array: usize, index: usize, value: f64): void {
  store<f64>(array + (index << 3), load<f64>(array + (index << 3)) + value);
}

export function sumLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

export function panelCount(rows: usize): usize {
  return (rows + 3) >> 2;
}

export function trianglePanel(triangle: usize, p: usize): usize {
  return triangle + 64 * p * (p + 1);
}

/** Interleaves the first `columns` entries of up to four rows, `stride` doubles apart, into a panel. */
export function packPanel(panel: usize, source: usize, rows: usize, columns: usize, stride: usize): void {
  if (rows < 4) {
    for (let k: usize = 0; k < columns; k++) {
      for (let i: usize = 0; i < 4; i++) set(panel, 4 * k + i, i < rows ? get(source, i * stride + k) : 0);
    }
    return;
  }
  const step = stride << 3;
  for (const end = panel + columns * COLUMN; panel < end; panel += COLUMN, source += 8) {
    v128.store(panel, v128.load_lane<u64>(source + step, v128.load64_zero(source), 1));
    v128.store(panel, v128.load_lane<u64>(source + 3 * step, v128.load64_zero(source + 2 * step), 1), 16);
  }
}

/** Row-major to panels. */
export function packRows(panels: usize, source: usize, rows: usize, columns: usize): void {
  for (let i: usize = 0; i < rows; i += 4) {
    packPanel(panels + 8 * i * columns, source + 8 * i * columns, rows - i, columns, columns);
  }
}

/** Panels to row-major. */
export function unpackRows(target: usize, panels: usize, rows: usize, columns: usize, width: usize): void {
  for (let i: usize = 0; i < rows; i++) {
    const from = panels + (i >> 2) * width * COLUMN + 8 * (i & 3);
    for (let k: usize = 0; k < columns; k++) set(target, i * columns + k, get(from, 4 * k));
  }
}

/** Makes rows n and beyond of a triangle's last panel those of the identity. */
export function padTriangle(triangle: usize, n: usize): void {
  const panel = trianglePanel(triangle, n >> 2);
  const width = panelCount(n) * 4;
  for (let i = n; i < width; i++) {
    for (let k: usize = 0; k < width; k++) set(panel, 4 * k + (i & 3), k === i ? 1 : 0);
  }
}

/** The lower triangle of a row-major n × n matrix, to panels. */
export function packLower(triangle: usize, source: usize, n: usize): void {
  for (let i: usize = 0; i < n; i += 4) {
    packPanel(trianglePanel(triangle, i >> 2), source + 8 * i * n, n - i, min(i + 4, n), n);
  }
  padTriangle(triangle, n);
}
