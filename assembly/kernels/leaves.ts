// Each kernel family: its values on a strip, and the gradient of Σ weight · value in all but its variance.
// `free` is scratch for three strips. A gradient routine is given the values, and may overwrite them.
import { scaledExp, scaledLog, sinPi } from '../elementary';
import { add, get } from '../panels';
import { inputColumn, inputCount, lengthscaleSlot, OFFSET, SHAPE, Strip, stripBytes, VARIANCE } from './node';
import { addDistanceGradient, addDotGradient, differences, dotProducts, squaredDistances } from './pairs';
import { addStrips, dotStrips, fillStrip, multiplyStrips, scaleStrip } from './strips';

/** v exp(−r²/2). */
export function squaredExponential(node: usize, out: usize): void {
  squaredDistances(node, -0.5, out);
  scaledExp(out, out + stripBytes(), get(node, VARIANCE));
}

export function squaredExponentialGradient(node: usize, weights: usize, values: usize): void {
  multiplyStrips(values, values, weights);
  scaleStrip(values, values, -0.5, 0);
  addDistanceGradient(node, values);
}

/** Writes t = √(2ν) r and v e⁻ᵗ. */
function maternParts(node: usize, t: usize, decay: usize): void {
  squaredDistances(node, 2 * get(node, SHAPE), t);
  for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
    const root = f64x2.sqrt(v128.load(t + at));
    v128.store(t + at, root);
    v128.store(decay + at, f64x2.neg(root));
  }
  scaledExp(decay, decay + stripBytes(), get(node, VARIANCE));
}

/** v e⁻ᵗ times 1, 1 + t or 1 + t + t²/3, for ν = 1/2, 3/2 or 5/2. */
export function matern(node: usize, out: usize, free: usize): void {
  maternParts(node, free, out);
  const nu = get(node, SHAPE);
  if (nu < 1) return;
  const one = f64x2.splat(1);
  const quadratic = f64x2.splat(nu > 2 ? 1.0 / 3 : 0);
  for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
    const t = v128.load(free + at);
    const polynomial = f64x2.add(one, f64x2.mul(t, f64x2.add(one, f64x2.mul(t, quadratic))));
    v128.store(out + at, f64x2.mul(v128.load(out + at), polynomial));
  }
}

/** ∂k/∂r² is −v e⁻ᵗ times 1/(2t), 3/2 or 5(1 + t)/6. At t = 0 the first multiplies only zeros. */
export function maternGradient(node: usize, weights: usize, values: usize, free: usize): void {
  maternParts(node, free, values);
  const nu = get(node, SHAPE);
  const intercept = f64x2.splat(nu > 2 ? -5.0 / 6 : nu > 1 ? -1.5 : -0.5);
  const slope = f64x2.splat(nu > 2 ? -5.0 / 6 : 0);
  for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
    const t = v128.load(free + at);
    const factor =
      nu > 1 ? f64x2.add(intercept, f64x2.mul(slope, t)) : v128.and(f64x2.div(intercept, t), f64x2.gt(t, slope));
    v128.store(values + at, f64x2.mul(factor, f64x2.mul(v128.load(values + at), v128.load(weights + at))));
  }
  addDistanceGradient(node, values);
}

/** Writes B = 1 + r²/(2α). */
function rationalBase(node: usize, out: usize): void {
  squaredDistances(node, 0.5 / get(node, SHAPE), out);
  scaleStrip(out, out, 1, 1);
}

/** v B^−α. */
export function rationalQuadratic(node: usize, out: usize): void {
  rationalBase(node, out);
  scaledLog(out, out + stripBytes(), -get(node, SHAPE));
  scaledExp(out, out + stripBytes(), get(node, VARIANCE));
}

/** ∂k/∂r² = −k/(2B), and ∂k/∂log α = α k (1 − 1/B − log B). */
export function rationalQuadraticGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const bytes = stripBytes();
  const total = dotStrips(values, weights);
  multiplyStrips(values, values, weights);
  rationalBase(node, free);
  const slopes = free + bytes;
  for (let at: usize = 0; at < bytes; at += 16) {
    v128.store(slopes + at, f64x2.div(f64x2.mul(f64x2.splat(-0.5), v128.load(values + at)), v128.load(free + at)));
  }
  addDistanceGradient(node, slopes);
  scaledLog(free, free + bytes, 1);
  const logs = dotStrips(values, free);
  fillStrip(free, 2);
  add(node + Strip.gradientShift, SHAPE, get(node, SHAPE) * (total + dotStrips(slopes, free) - logs));
}

/** Writes the term of input k, −2 sin²(π δ/p)/l². */
function periodicTerm(node: usize, k: usize, out: usize): void {
  const lengthscale = get(node, lengthscaleSlot(k));
  differences(inputColumn(node, k), 1 / get(node, SHAPE), out);
  sinPi(out, out + stripBytes());
  multiplyStrips(out, out, out);
  scaleStrip(out, out, -2 / (lengthscale * lengthscale), 0);
}

/** v exp(−2 Σ_k sin²(π δ_k/p)/l_k²). */
export function periodic(node: usize, out: usize, free: usize): void {
  periodicTerm(node, 0, out);
  for (let k: usize = 1; k < inputCount(node); k++) {
    periodicTerm(node, k, free);
    addStrips(out, out, free);
  }
  scaledExp(out, out + stripBytes(), get(node, VARIANCE));
}

/** ∂log k/∂log l is −2 times the term, and ∂log k/∂log p = Σ_k π u sin(π u)/l_k² with u = 2δ_k/p. */
export function periodicGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const gradient = node + Strip.gradientShift;
  const sines = free + stripBytes();
  multiplyStrips(values, values, weights);
  for (let k: usize = 0; k < inputCount(node); k++) {
    periodicTerm(node, k, free);
    add(gradient, lengthscaleSlot(k), -2 * dotStrips(values, free));
    differences(inputColumn(node, k), 2 / get(node, SHAPE), free);
    memory.copy(sines, free, stripBytes());
    sinPi(sines, sines + stripBytes());
    multiplyStrips(free, free, sines);
    const lengthscale = get(node, lengthscaleSlot(k));
    add(gradient, SHAPE, (Math.PI * dotStrips(values, free)) / (lengthscale * lengthscale));
  }
}

/** out ← scale · (offset + Σ_k a_k b_k/l_k²)^degree. */
function dotPower(node: usize, scale: f64, degree: i32, out: usize, free: usize): void {
  if (degree === 0) {
    fillStrip(out, scale);
    return;
  }
  dotProducts(node, get(node, OFFSET), free);
  scaleStrip(out, free, scale, 0);
  for (let power = 1; power < degree; power++) multiplyStrips(out, out, free);
}

/** v (c + Σ_k a_k b_k/l_k²)^q. */
export function polynomial(node: usize, out: usize, free: usize): void {
  dotPower(node, get(node, VARIANCE), i32(get(node, SHAPE)), out, free);
}

export function polynomialGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const degree = get(node, SHAPE);
  dotPower(node, degree * get(node, VARIANCE), i32(degree) - 1, values, free);
  multiplyStrips(values, values, weights);
  addDotGradient(node, values);
  fillStrip(free, get(node, OFFSET));
  add(node + Strip.gradientShift, OFFSET, dotStrips(values, free));
}
