// Entrywise arithmetic on whole strips.
import { sumLanes } from '../panels';
import { stripBytes } from './node';

export function fillStrip(out: usize, value: f64): void {
  const values = f64x2.splat(value);
  for (const end = out + stripBytes(); out < end; out += 16) v128.store(out, values);
}

/** out ← slope · a + intercept. */
export function scaleStrip(out: usize, a: usize, slope: f64, intercept: f64): void {
  const slopes = f64x2.splat(slope);
  const intercepts = f64x2.splat(intercept);
  for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
    v128.store(out + at, f64x2.add(f64x2.mul(v128.load(a + at), slopes), intercepts));
  }
}

export function addStrips(out: usize, a: usize, b: usize): void {
  for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
    v128.store(out + at, f64x2.add(v128.load(a + at), v128.load(b + at)));
  }
}

export function multiplyStrips(out: usize, a: usize, b: usize): void {
  for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
    v128.store(out + at, f64x2.mul(v128.load(a + at), v128.load(b + at)));
  }
}

export function dotStrips(a: usize, b: usize): f64 {
  let top = f64x2.splat(0);
  let low = top;
  for (let at: usize = 0, end = stripBytes(); at < end; at += 32) {
    top = f64x2.add(top, f64x2.mul(v128.load(a + at), v128.load(b + at)));
    low = f64x2.add(low, f64x2.mul(v128.load(a + at, 16), v128.load(b + at, 16)));
  }
  return sumLanes(f64x2.add(top, low));
}
