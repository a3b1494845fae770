// v Π_k (offset + φ(t_k)), with φ the Matérn profile of t = √(2ν) |δ_k|/l_k, or exp(−t²/2) when ν is infinite.
// An offset gives weight to terms in few coordinates. `free` is scratch for three strips.
import { scaledExp } from '../elementary';
import { add, get } from '../panels';
import { inputColumn, inputCount, lengthscaleSlot, OFFSET, SHAPE, Strip, stripBytes, VARIANCE } from './node';
import { differences } from './pairs';
import { dotStrips, fillStrip, multiplyStrips } from './strips';

function isSmooth(node: usize): bool {
  return get(node, SHAPE) > 3;
}

/** Writes ±t for input k. */
function scaledDifferences(node: usize, k: usize, out: usize): void {
  const rate = isSmooth(node) ? 1 : Math.sqrt(2 * get(node, SHAPE));
  differences(inputColumn(node, k), rate / get(node, lengthscaleSlot(k)), out);
}

/** φ = (1 + p₁t + p₂t²) e^E. Writes E, or with `keep` adds it. */
function exponents(node: usize, signed: usize, out: usize, keep: bool): void {
  const linear = f64x2.splat(isSmooth(node) ? 0 : -1);
  const square = f64x2.splat(isSmooth(node) ? -0.5 : 0);
  for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
    const t = f64x2.abs(v128.load(signed + at));
    const exponent = f64x2.mul(t, f64x2.add(linear, f64x2.mul(square, t)));
    v128.store(out + at, keep ? f64x2.add(exponent, v128.load(out + at)) : exponent);
  }
}

/** Writes ±t, and e^E beside it. With no offset the exponentials factor out of the product, and 1 stands in. */
function factorParts(node: usize, k: usize, signed: usize, decay: usize): void {
  scaledDifferences(node, k, signed);
  if (get(node, OFFSET) !== 0) {
    exponents(node, signed, decay, false);
    scaledExp(decay, decay + stripBytes(), 1);
  } else if (k === 0) fillStrip(decay, 1);
}

/** p₁ and p₂ of φ. */
function linearCoefficient(node: usize): v128 {
  return f64x2.splat(get(node, SHAPE) > 1 && !isSmooth(node) ? 1 : 0);
}

function squareCoefficient(node: usize): v128 {
  return f64x2.splat(get(node, SHAPE) === 2.5 ? 1.0 / 3 : 0);
}

/** c₀ + c₁t + c₂t². */
function quadratic(t: v128, c0: v128, c1: v128, c2: v128): v128 {
  return f64x2.add(c0, f64x2.mul(t, f64x2.add(c1, f64x2.mul(t, c2))));
}

export function separable(node: usize, out: usize, free: usize): void {
  const bytes = stripBytes();
  const decay = free + bytes;
  const total = decay + bytes;
  const one = f64x2.splat(1);
  const offset = f64x2.splat(get(node, OFFSET));
  const p1 = linearCoefficient(node);
  const p2 = squareCoefficient(node);
  fillStrip(out, get(node, VARIANCE));
  for (let k: usize = 0; k < inputCount(node); k++) {
    factorParts(node, k, free, decay);
    if (get(node, OFFSET) === 0) exponents(node, free, total, k > 0);
    for (let at: usize = 0; at < bytes; at += 16) {
      const t = f64x2.abs(v128.load(free + at));
      const profile = f64x2.mul(v128.load(decay + at), quadratic(t, one, p1, p2));
      v128.store(out + at, f64x2.mul(v128.load(out + at), f64x2.add(offset, profile)));
    }
  }
  if (get(node, OFFSET) !== 0) return;
  scaledExp(total, total + bytes, 1);
  multiplyStrips(out, out, total);
}

/** ∂φ/∂log l = −tφ', which is e^E times t, t², t²(1 + t)/3 or t², for ν = 1/2, 3/2, 5/2 or ∞. */
export function separableGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const bytes = stripBytes();
  const decay = free + bytes;
  const shares = decay + bytes;
  const nu = get(node, SHAPE);
  const one = f64x2.splat(1);
  const offset = f64x2.splat(get(node, OFFSET));
  const p1 = linearCoefficient(node);
  const p2 = squareCoefficient(node);
  const q1 = f64x2.splat(nu < 1 ? 1 : 0);
  const q2 = f64x2.splat(nu < 1 ? 0 : nu === 2.5 ? 1.0 / 3 : 1);
  multiplyStrips(values, values, weights);
  for (let k: usize = 0; k < inputCount(node); k++) {
    factorParts(node, k, free, decay);
    for (let at: usize = 0; at < bytes; at += 16) {
      const t = f64x2.abs(v128.load(free + at));
      const e = v128.load(decay + at);
      const profile = f64x2.mul(e, quadratic(t, one, p1, p2));
      const slope = f64x2.mul(t, quadratic(t, q1, q2, p2));
      const inverse = f64x2.div(one, f64x2.add(offset, profile));
      v128.store(free + at, f64x2.mul(f64x2.mul(e, slope), inverse));
      v128.store(shares + at, inverse);
    }
    add(node + Strip.gradientShift, lengthscaleSlot(k), dotStrips(values, free));
    add(node + Strip.gradientShift, OFFSET, get(node, OFFSET) * dotStrips(values, shares));
  }
}
