// Elementary functions over arrays, in place, two values at a time. Each is accurate to a few units in the last place.
// Constants are loaded from memory: the engine would rebuild a vector literal on every pass of a loop.
import { get, set } from './panels';

/** Adding 1.5 · 2⁵² rounds a double to an integer, which is then the low bits of the sum. */
const ROUNDER: f64 = 6755399441055744;
const STEPS = 64;
/** ln 2, as a head with trailing zeros, whose products with integers are exact, and the rest. */
const LN2_HEAD: f64 = 0.6931471803691238;
const LN2_TAIL: f64 = 1.9082149292705877e-10;

/** exp underflows below the first of these and overflows above the second. */
const EXP = memory.data<f64>(
  [-708, 709.7, STEPS / Math.LN2, ROUNDER, LN2_HEAD / STEPS, LN2_TAIL / STEPS, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5],
  16,
);
/** 2^(j/64). */
const POWERS = memory.data(8 * STEPS, 16);
/** The length of the series that `oddSeries` sums. */
const TERMS: usize = 12;
/** 2/(2j + 1): the series of log((1 + s)/(1 − s))/s in s², for |s| < 0.172. */
const LOG_SERIES = memory.data(8 * i32(TERMS), 16);
/** (−1)^j π^(2j+1)/(2j + 1)!: the series of sin(πx)/x in x², for |x| ≤ ½. */
const SINE_SERIES = memory.data(8 * i32(TERMS), 16);

for (let j = 0; j < STEPS; j++) {
  let power: f64 = 1;
  for (let term = 20; term > 0; term--) power = 1 + (power * (Math.LN2 * j)) / (STEPS * term);
  set(POWERS, j, power);
}
for (let j: usize = 0; j < TERMS; j++) set(LOG_SERIES, j, 2 / f64(2 * j + 1));
set(SINE_SERIES, 0, Math.PI);
for (let j: usize = 1; j < TERMS; j++) {
  set(SINE_SERIES, j, (-get(SINE_SERIES, j - 1) * Math.PI * Math.PI) / f64(2 * j * (2 * j + 1)));
}

/** x ← scale · exp x, as 2^(k/64) exp r with |r| ≤ ln 2/128. Flushes to zero below −708; NaN survives. */
export function scaledExp(array: usize, end: usize, scale: f64): void {
  const scales = f64x2.splat(scale);
  for (; array < end; array += 16) {
    const x = f64x2.pmin(v128.load(array), v128.load64_splat(EXP, 8));
    const rounded = f64x2.add(f64x2.mul(x, v128.load64_splat(EXP, 16)), v128.load64_splat(EXP, 24));
    const k = f64x2.sub(rounded, v128.load64_splat(EXP, 24));
    const r = f64x2.sub(
      f64x2.sub(x, f64x2.mul(k, v128.load64_splat(EXP, 32))),
      f64x2.mul(k, v128.load64_splat(EXP, 40)),
    );
    const square = f64x2.mul(r, r);
    const high = f64x2.add(f64x2.mul(r, v128.load64_splat(EXP, 48)), v128.load64_splat(EXP, 56));
    const low = f64x2.add(f64x2.mul(r, v128.load64_splat(EXP, 64)), v128.load64_splat(EXP, 72));
    const expm1 = f64x2.add(r, f64x2.mul(square, f64x2.add(low, f64x2.mul(square, high))));
    const first = v128.load64_zero(POWERS + ((i32x4.extract_lane(rounded, 0) & (STEPS - 1)) << 3));
    const table = v128.load_lane<u64>(POWERS + ((i32x4.extract_lane(rounded, 2) & (STEPS - 1)) << 3), first, 1);
    const power = i64x2.add(table, i64x2.shl(i64x2.shr_u(rounded, 6), 52));

    const result = f64x2.mul(scales, f64x2.add(power, f64x2.mul(power, expm1)));
    v128.store(array, v128.andnot(result, f64x2.lt(x, v128.load64_splat(EXP))));
  }
}

/** c₀ + c₁ y, for two neighbouring coefficients. */
function linear(y: v128, coefficients: usize): v128 {
  return f64x2.add(v128.load64_splat(coefficients), f64x2.mul(y, v128.load64_splat(coefficients, 8)));
}

/** x · Σ c_j x^(2j) for 12 terms, by Estrin's scheme, whose chain of dependent steps is short. */
function oddSeries(x: v128, c: usize): v128 {
  const y = f64x2.mul(x, x);
  const y2 = f64x2.mul(y, y);
  const y4 = f64x2.mul(y2, y2);
  const low = f64x2.add(linear(y, c), f64x2.mul(y2, linear(y, c + 16)));
  const middle = f64x2.add(linear(y, c + 32), f64x2.mul(y2, linear(y, c + 48)));
  const high = f64x2.add(linear(y, c + 64), f64x2.mul(y2, linear(y, c + 80)));
  return f64x2.mul(x, f64x2.add(low, f64x2.mul(y4, f64x2.add(middle, f64x2.mul(y4, high)))));
}

/** x ← scale · log x for positive x, as k ln 2 + log m with m in [√½, √2). */
export function scaledLog(array: usize, end: usize, scale: f64): void {
  const one = f64x2.splat(1);
  const rounder = f64x2.splat(ROUNDER);
  for (; array < end; array += 16) {
    const x = v128.load(array);
    const exponent = i64x2.shr_s(i64x2.sub(x, f64x2.splat(Math.SQRT1_2)), 52);
    const m = i64x2.sub(x, i64x2.shl(exponent, 52));
    const k = f64x2.sub(i64x2.add(rounder, exponent), rounder);
    const rest = oddSeries(f64x2.div(f64x2.sub(m, one), f64x2.add(m, one)), LOG_SERIES);
    v128.store(array, f64x2.mul(f64x2.splat(scale), f64x2.add(f64x2.mul(k, f64x2.splat(Math.LN2)), rest)));
  }
}

/** x ← sin πx, as (−1)^k sin π(x − k) with k the nearest integer. */
export function sinPi(array: usize, end: usize): void {
  const rounder = f64x2.splat(ROUNDER);
  for (; array < end; array += 16) {
    const x = v128.load(array);
    const rounded = f64x2.add(x, rounder);
    const sine = oddSeries(f64x2.sub(x, f64x2.sub(rounded, rounder)), SINE_SERIES);
    v128.store(array, v128.xor(sine, i64x2.shl(rounded, 63)));
  }
}
