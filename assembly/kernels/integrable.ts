// Families that exist for their closed-form integrals. `free` is scratch for three strips, as in leaves.ts.
import { scaledExp, sinPi } from '../elementary';
import { add, COLUMN, get } from '../panels';
import { squaredExponential, squaredExponentialGradient } from './leaves';
import { endOf, inputColumn, inputCount, lengthscaleSlot, OFFSET, SHAPE, Strip, stripBytes, VARIANCE } from './node';
import { differences, squaredDistances } from './pairs';
import { addStrips, dotStrips, fillStrip, multiplyStrips, scaleStrip } from './strips';

/** The numbers that follow a leaf's inputs. */
function extras(node: usize): usize {
  return node + 8 * (lengthscaleSlot(inputCount(node)) - 1);
}

/** out ← scale · δ_k/l_k. */
function gaps(node: usize, k: usize, scale: f64, out: usize): void {
  differences(inputColumn(node, k), scale / get(node, lengthscaleSlot(k)), out);
}

/** out ← Σ_k coefficient_k δ_k/l_k, over the first `count` inputs. */
function project(node: usize, coefficients: usize, count: usize, out: usize, free: usize): void {
  gaps(node, 0, get(coefficients, 0), out);
  for (let k: usize = 1; k < count; k++) {
    gaps(node, k, get(coefficients, k), free);
    addStrips(out, out, free);
  }
}

/** out ← v P(r), where the extras are the coefficients of P; with `slope`, its derivative in log r. */
function horner(node: usize, r: usize, slope: bool, out: usize): void {
  const terms = (endOf(node) - extras(node)) >> 3;
  for (let j = terms; j-- > 0; ) {
    const coefficient = get(node, VARIANCE) * get(extras(node), j) * (slope ? f64(j) : 1);
    if (j === terms - 1) {
      fillStrip(out, coefficient);
      continue;
    }
    const coefficients = f64x2.splat(coefficient);
    for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
      v128.store(out + at, f64x2.add(f64x2.mul(v128.load(out + at), v128.load(r + at)), coefficients));
    }
  }
}

/** v P(r) (1 − r)^p, with r = min(1, |δ|/l). Leaves r and 1 − r in `free`. */
export function wendland(node: usize, out: usize, free: usize): void {
  const bytes = stripBytes();
  const one = f64x2.splat(1);
  gaps(node, 0, 1, free);
  for (let r = free; r < free + bytes; r += 16) {
    const clipped = f64x2.pmin(f64x2.abs(v128.load(r)), one);
    v128.store(r, clipped);
    v128.store(r + bytes, f64x2.sub(one, clipped));
  }
  horner(node, free, false, out);
  for (let power: f64 = 0; power < get(node, SHAPE); power++) multiplyStrips(out, out, free + bytes);
}

/** ∂k/∂log l = v (1 − r)^(p−1) (p r P − (1 − r) r P'), where r is below 1. */
export function wendlandGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const bytes = stripBytes();
  const rest = free + bytes;
  const slopes = rest + bytes;
  const powers = f64x2.splat(get(node, SHAPE));
  horner(node, free, false, values);
  horner(node, free, true, slopes);
  for (let at: usize = 0; at < bytes; at += 16) {
    const first = f64x2.mul(f64x2.mul(powers, v128.load(free + at)), v128.load(values + at));
    const slope = f64x2.sub(first, f64x2.mul(v128.load(rest + at), v128.load(slopes + at)));
    v128.store(slopes + at, v128.and(slope, f64x2.gt(v128.load(rest + at), f64x2.splat(0))));
  }
  for (let power: f64 = 1; power < get(node, SHAPE); power++) multiplyStrips(slopes, slopes, rest);
  add(node + Strip.gradientShift, lengthscaleSlot(0), dotStrips(weights, slopes));
}

/** v P(r), with r the distance from δ/l to the nearest integer. */
export function korobov(node: usize, out: usize, free: usize): void {
  gaps(node, 0, 1, free);
  for (let r = free, end = free + stripBytes(); r < end; r += 16) {
    v128.store(r, f64x2.abs(f64x2.sub(v128.load(r), f64x2.nearest(v128.load(r)))));
  }
  horner(node, free, false, out);
}

/** v (1 + m) or v (1 + st + m²(3 max(s, t) − m)/6), with s and t the points less the offset over l, m = max(0, min(s, t)). */
export function spline(node: usize, out: usize): void {
  const column = inputColumn(node, 0);
  const isCubic = get(node, SHAPE) !== 0;
  const offset = f64x2.splat(get(node, OFFSET));
  const scale = f64x2.splat(1 / get(node, lengthscaleSlot(0)));
  const variance = f64x2.splat(get(node, VARIANCE));
  const half = f64x2.splat(0.5);
  const sixth = f64x2.splat(1.0 / 6);
  const stride = Strip.dimension << 3;
  const end = out + stripBytes();
  for (let lanes: usize = 0; lanes < COLUMN; lanes += 16) {
    const s = f64x2.mul(f64x2.sub(v128.load(Strip.panel + column * COLUMN + lanes), offset), scale);
    for (let at = out + lanes, b = Strip.points + 8 * column; at < end; at += COLUMN, b += stride) {
      const t = f64x2.mul(f64x2.sub(v128.load64_splat(b), offset), scale);
      const m = f64x2.pmax(f64x2.pmin(s, t), f64x2.splat(0));
      const bend = f64x2.mul(f64x2.mul(m, m), f64x2.sub(f64x2.mul(f64x2.pmax(s, t), half), f64x2.mul(m, sixth)));
      v128.store(at, f64x2.add(variance, f64x2.mul(variance, isCubic ? f64x2.add(f64x2.mul(s, t), bend) : m)));
    }
  }
}

/** v cos(ω · δ), as v sin π(ω · δ/π + ½). */
export function cosine(node: usize, out: usize, free: usize): void {
  project(node, extras(node), inputCount(node), out, free);
  scaleStrip(out, out, 1 / Math.PI, 0.5);
  sinPi(out, out + stripBytes());
  scaleStrip(out, out, get(node, VARIANCE), 0);
}

/** v C_j(t)/C_j(1) of index λ, by (j + 2λ) G_(j+1) = 2(j + λ) t G_j − j G_(j−1). On the sphere, t = a · b = 1 − r²/2. */
export function gegenbauer(node: usize, out: usize, free: usize): void {
  const bytes = stripBytes();
  const previous = free + bytes;
  const index = 0.5 * f64(inputCount(node)) - 1;
  const variance = get(node, VARIANCE);
  fillStrip(get(node, SHAPE) === 0 ? out : previous, variance);
  if (get(node, SHAPE) === 0) return;
  squaredDistances(node, -0.5, free);
  scaleStrip(free, free, 1, 1);
  scaleStrip(out, free, variance, 0);
  for (let j: f64 = 1; j < get(node, SHAPE); j++) {
    const ofCurrent = f64x2.splat((2 * (j + index)) / (j + 2 * index));
    const ofPrevious = f64x2.splat(j / (j + 2 * index));
    for (let at: usize = 0; at < bytes; at += 16) {
      const current = v128.load(out + at);
      const first = f64x2.mul(f64x2.mul(ofCurrent, v128.load(free + at)), current);
      v128.store(out + at, f64x2.sub(first, f64x2.mul(ofPrevious, v128.load(previous + at))));
      v128.store(previous + at, current);
    }
  }
}

/** v (8/3 − r). */
export function sphereDistance(node: usize, out: usize): void {
  squaredDistances(node, 1, out);
  for (let r = out, end = out + stripBytes(); r < end; r += 16) v128.store(r, f64x2.sqrt(v128.load(r)));
  scaleStrip(out, out, -get(node, VARIANCE), (8.0 / 3) * get(node, VARIANCE));
}

/** v exp(−|W δ|²/2), where the extras are the lower triangular W, row by row in full. */
export function metric(node: usize, out: usize, free: usize): void {
  const count = inputCount(node);
  fillStrip(out, 0);
  for (let k: usize = 0; k < count; k++) {
    project(node, extras(node) + 8 * k * count, k + 1, free, free + stripBytes());
    multiplyStrips(free, free, free);
    addStrips(out, out, free);
  }
  scaleStrip(out, out, -0.5, 0);
  scaledExp(out, out + stripBytes(), get(node, VARIANCE));
}

/**
 * Adds input k's part of Stein's factor, 1/l² + (u_a − g)(u_b + g) with g = δ/l² and u the score, whose column is among
 * the extras. With `slope`, adds its derivative in log l.
 */
function addSteinTerm(node: usize, k: usize, slope: bool, out: usize): void {
  const column = inputColumn(node, k);
  const score = usize(get(extras(node), k));
  const lengthscale = get(node, lengthscaleSlot(k));
  const inverse = f64x2.splat(1 / (lengthscale * lengthscale));
  const stride = Strip.dimension << 3;
  const end = out + stripBytes();
  for (let lanes: usize = 0; lanes < COLUMN; lanes += 16) {
    const a = v128.load(Strip.panel + column * COLUMN + lanes);
    const scoreOfA = v128.load(Strip.panel + score * COLUMN + lanes);
    for (let at = out + lanes, b = Strip.points; at < end; at += COLUMN, b += stride) {
      const g = f64x2.mul(f64x2.sub(a, v128.load64_splat(b + 8 * column)), inverse);
      const left = f64x2.sub(scoreOfA, g);
      const right = f64x2.add(v128.load64_splat(b + 8 * score), g);
      const half = f64x2.sub(f64x2.mul(g, f64x2.sub(right, left)), inverse);
      const term = slope ? f64x2.add(half, half) : f64x2.add(inverse, f64x2.mul(left, right));
      v128.store(at, f64x2.add(v128.load(at), term));
    }
  }
}

/** Stein's factor times a squared exponential, which it leaves in `free`. */
export function stein(node: usize, out: usize, free: usize): void {
  fillStrip(out, 0);
  for (let k: usize = 0; k < inputCount(node); k++) addSteinTerm(node, k, false, out);
  squaredExponential(node, free);
  multiplyStrips(out, out, free);
}

/** By the product rule: this adds the slopes of the factor, and `squaredExponentialGradient` those of the rest. */
export function steinGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const slopes = free + stripBytes();
  multiplyStrips(free, free, weights);
  for (let k: usize = 0; k < inputCount(node); k++) {
    fillStrip(slopes, 0);
    addSteinTerm(node, k, true, slopes);
    add(node + Strip.gradientShift, lengthscaleSlot(k), dotStrips(free, slopes));
  }
  squaredExponentialGradient(node, weights, values);
}
