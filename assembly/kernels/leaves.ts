// Each kernel family: its values on a strip, and the gradient of Σ weight · value in all but its variance.
// `free` is scratch for three strips. A gradient routine is given the values and the scratch as evaluation left
// them, and may overwrite both.
import { scaledExp, scaledLog, sinPi } from '../elementary';
import { add, get } from '../panels';
import { inputColumn, inputCount, lengthscaleSlot, OFFSET, SHAPE, Strip, stripBytes, VARIANCE } from './node';
import { addDistanceGradient, addDotGradient, differences, dotProducts, squaredDistances } from './pairs';
import { dotStrips, fillStrip, multiplyStrips, scaleStrip } from './strips';

/** v exp(−r²/2). */
export function squaredExponential(node: usize, out: usize): void {
  squaredDistances(node, -0.5, out);
  scaledExp(out, out + stripBytes(), get(node, VARIANCE));
}

export function squaredExponentialGradient(node: usize, weights: usize, values: usize): void {
  multiplyStrips(values, values, weights);
  addDistanceGradient(node, values, -0.5);
}

/** Past this, e⁻ᵗ is zero; an infinite t would make the product below NaN. */
const FURTHEST: f64 = 1000;

/** v e⁻ᵗ times 1, 1 + t or 1 + t + t²/3, for ν = 1/2, 3/2 or 5/2 and t = √(2ν) r. Leaves −t and v e⁻ᵗ in `free`. */
export function matern(node: usize, out: usize, free: usize): void {
  const nu = get(node, SHAPE);
  const bytes = stripBytes();
  const decay = nu < 1 ? out : free + bytes;
  const furthest = f64x2.splat(FURTHEST);
  squaredDistances(node, 2 * nu, free);
  for (let at: usize = 0; at < bytes; at += 16) {
    const exponent = f64x2.neg(f64x2.pmin(f64x2.sqrt(v128.load(free + at)), furthest));
    v128.store(free + at, exponent);
    v128.store(decay + at, exponent);
  }
  scaledExp(decay, decay + bytes, get(node, VARIANCE));
  if (nu < 1) return;
  const one = f64x2.splat(1);
  const quadratic = f64x2.splat(nu > 2 ? 1.0 / 3 : 0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const exponent = v128.load(free + at);
    const polynomial = f64x2.add(one, f64x2.mul(exponent, f64x2.sub(f64x2.mul(exponent, quadratic), one)));
    v128.store(out + at, f64x2.mul(v128.load(decay + at), polynomial));
  }
}

/** ∂k/∂r² is −v e⁻ᵗ times 1/(2t), 3/2 or 5(1 + t)/6. At t = 0 the first multiplies only zeros. */
export function maternGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const nu = get(node, SHAPE);
  const bytes = stripBytes();
  multiplyStrips(values, nu < 1 ? values : free + bytes, weights);
  if (nu < 1) {
    for (let at: usize = 0; at < bytes; at += 16) {
      const exponent = v128.load(free + at);
      const isApart = f64x2.lt(exponent, f64x2.splat(0));
      v128.store(values + at, v128.and(f64x2.div(v128.load(values + at), exponent), isApart));
    }
  } else if (nu > 2) {
    for (let at: usize = 0; at < bytes; at += 16) {
      const value = v128.load(values + at);
      v128.store(values + at, f64x2.sub(value, f64x2.mul(value, v128.load(free + at))));
    }
  }
  addDistanceGradient(node, values, nu < 1 ? 0.5 : nu < 2 ? -1.5 : -5.0 / 6);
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

/** Writes sin(π δ/p) for input k, and returns what multiplies its square in log k: −2/l². */
function periodicSines(node: usize, k: usize, out: usize): f64 {
  const lengthscale = get(node, lengthscaleSlot(k));
  differences(inputColumn(node, k), 1 / get(node, SHAPE), out);
  sinPi(out, out + stripBytes());
  return -2 / (lengthscale * lengthscale);
}

/** v exp(−2 Σ_k sin²(π δ_k/p)/l_k²). */
export function periodic(node: usize, out: usize, free: usize): void {
  fillStrip(out, 0);
  for (let k: usize = 0; k < inputCount(node); k++) {
    const weight = f64x2.splat(periodicSines(node, k, free));
    for (let at: usize = 0, end = stripBytes(); at < end; at += 16) {
      const sine = v128.load(free + at);
      v128.store(out + at, f64x2.add(v128.load(out + at), f64x2.mul(weight, f64x2.mul(sine, sine))));
    }
  }
  scaledExp(out, out + stripBytes(), get(node, VARIANCE));
}

/** ∂log k/∂log l is −2 times its term of log k, and ∂log k/∂log p = Σ_k π u sin(π u)/l_k² with u = 2δ_k/p. */
export function periodicGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const gradient = node + Strip.gradientShift;
  const sines = free + stripBytes();
  multiplyStrips(values, values, weights);
  for (let k: usize = 0; k < inputCount(node); k++) {
    const weight = periodicSines(node, k, free);
    multiplyStrips(free, free, free);
    add(gradient, lengthscaleSlot(k), -2 * weight * dotStrips(values, free));
    differences(inputColumn(node, k), 2 / get(node, SHAPE), free);
    memory.copy(sines, free, stripBytes());
    sinPi(sines, sines + stripBytes());
    multiplyStrips(free, free, sines);
    add(gradient, SHAPE, -0.5 * Math.PI * weight * dotStrips(values, free));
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
