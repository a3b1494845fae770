// Finds the KEYS of src/numerics/sobol-directions.ts and prints them. Dimension by dimension, it keeps the key whose
// two-dimensional projections with all earlier dimensions have the lowest t-values.
import { build } from 'esbuild';

const DIMENSIONS = 128;
/** Nets of 2 to 2¹⁴ points are scored. */
const LEVELS = 14;
/** Early dimensions are used most, and are cheap to search. */
const candidates = (dimension) => (dimension < 32 ? 2000 : 300);

const outfile = 'build/sobol-directions.mjs';
await build({ entryPoints: ['src/numerics/sobol-directions.ts'], bundle: true, format: 'esm', outfile });
const { directionNumbers, polynomials } = await import(`../${outfile}`);

/** The leading rows of the generating matrix; bit k of a row is in column k. */
const rowsOf = (columns) =>
  Int32Array.from({ length: LEVELS }, (_, r) => columns.reduce((row, v, k) => row | (((v << r) >>> 31) << k), 0));

const basis = new Int32Array(32);

/** Adds a row to the basis by elimination; false if it depends on those there. */
function extend(row) {
  for (let rest = row; rest !== 0; rest ^= basis[Math.clz32(rest)]) {
    if (basis[Math.clz32(rest)] !== 0) continue;
    basis[Math.clz32(rest)] = rest;
    return true;
  }
  return false;
}

/** The least t for which any m − t leading rows, shared between the two matrices, are independent in m columns. */
function tValue(first, second, m) {
  const mask = (1 << m) - 1;
  let strength = m;
  for (let taken = 1; taken < strength; taken++) {
    for (let r = 0; r < m; r++) basis[31 - r] = 0;
    for (let r = 0; r < taken; r++) extend(first[r] & mask);
    let total = taken;
    while (total < strength && extend(second[total - taken] & mask)) total++;
    strength = total;
  }
  return m - strength;
}

/** Σ 4ᵗ over the projections, since the variance of a scrambled net's mean grows by about that factor. */
function penalty(rows, earlier, limit) {
  let total = 0;
  for (let j = 0; j < earlier.length && total < limit; j++) {
    for (let m = 2; m <= LEVELS; m++) total += 4 ** tValue(earlier[j], rows, m);
  }
  return total;
}

const chosen = [];
const keys = polynomials(DIMENSIONS).map((polynomial, dimension) => {
  let best = { score: Infinity };
  for (let key = 0; key < candidates(dimension); key++) {
    const rows = rowsOf(directionNumbers(polynomial, key));
    const score = penalty(rows, chosen, best.score);
    if (score < best.score) best = { score, key, rows };
  }
  chosen.push(best.rows);
  return best.key;
});
console.log(JSON.stringify(keys));
