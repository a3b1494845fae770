// Families that exist for their closed-form integrals, evaluated one pair of points at a time.
// `a` is a point in a panel, whose coordinates are four doubles apart, and `b` is a row.
import { scaledExp, sinPi } from '../elementary';
import { add, get, set } from '../panels';
import {
  endOf,
  inputColumn,
  inputCount,
  Kind,
  kindOf,
  lengthscaleSlot,
  OFFSET,
  SHAPE,
  Strip,
  stripBytes,
  VARIANCE,
} from './node';
import { squaredDistances } from './pairs';
import { multiplyStrips, scaleStrip } from './strips';

/** The numbers that follow a leaf's inputs. */
function extras(node: usize): usize {
  return node + 8 * (lengthscaleSlot(inputCount(node)) - 1);
}

/** (a − b)/l in input k. */
function gap(node: usize, k: usize, a: usize, b: usize): f64 {
  const column = inputColumn(node, k);
  return (get(a, 4 * column) - get(b, column)) / get(node, lengthscaleSlot(k));
}

/** The polynomial in r whose coefficients are the extras, or with `slope` its derivative in log r. */
function horner(node: usize, r: f64, slope: bool): f64 {
  let total: f64 = 0;
  for (let j = (endOf(node) - extras(node)) >> 3; j-- > 0; ) {
    total = total * r + get(extras(node), j) * (slope ? f64(j) : 1);
  }
  return total;
}

/** C_j(t)/C_j(1) of index λ, by (j + 2λ) G_(j+1) = 2(j + λ) t G_j − j G_(j−1). */
function gegenbauer(degree: f64, index: f64, t: f64): f64 {
  let previous: f64 = 0;
  let current: f64 = 1;
  for (let j: f64 = 0; j < degree; j++) {
    const next = j === 0 ? t : (2 * (j + index) * t * current - j * previous) / (j + 2 * index);
    previous = current;
    current = next;
  }
  return current;
}

/** Input k's part of Stein's factor, 1/l² + (u_a − δ)(u_b + δ) with δ = (a − b)/l², or its derivative in log l. */
function steinTerm(node: usize, k: usize, a: usize, b: usize, slope: bool): f64 {
  const inverse = 1 / get(node, lengthscaleSlot(k));
  const delta = gap(node, k, a, b) * inverse;
  const score = usize(get(extras(node), k));
  const left = get(a, 4 * score) - delta;
  const right = get(b, score) + delta;
  return slope ? 2 * (delta * (right - left) - inverse * inverse) : inverse * inverse + left * right;
}

/** A leaf's value, before the variance and any elementary function. */
function pair(node: usize, kind: Kind, a: usize, b: usize): f64 {
  const count = inputCount(node);
  const shape = get(node, SHAPE);
  if (kind === Kind.Wendland) {
    const r = abs(gap(node, 0, a, b));
    let value = r < 1 ? horner(node, r, false) : 0;
    for (let power: f64 = 0; power < shape; power++) value *= 1 - r;
    return value;
  }
  if (kind === Kind.Korobov) {
    const r = gap(node, 0, a, b);
    return horner(node, abs(r - nearest(r)), false);
  }
  if (kind === Kind.Spline) {
    const t = (get(b, inputColumn(node, 0)) - get(node, OFFSET)) / get(node, lengthscaleSlot(0));
    const s = t + gap(node, 0, a, b);
    const low = max(0, min(s, t));
    return shape === 0 ? 1 + low : 1 + s * t + (low * low * (3 * max(s, t) - low)) / 6;
  }
  let total: f64 = 0;
  for (let k: usize = 0; k < count; k++) {
    if (kind === Kind.Cosine) total += get(extras(node), k) * gap(node, k, a, b);
    else if (kind === Kind.Stein) total += steinTerm(node, k, a, b, false);
    else if (kind === Kind.Metric) {
      let whitened: f64 = 0;
      for (let j: usize = 0; j <= k; j++) whitened += get(extras(node), k * count + j) * gap(node, j, a, b);
      total -= 0.5 * whitened * whitened;
    } else total += gap(node, k, a, b) * gap(node, k, a, b);
  }
  if (kind === Kind.Cosine) return total / Math.PI + 0.5;
  // On the unit sphere, a·b = 1 − |a − b|²/2.
  if (kind === Kind.Gegenbauer) return gegenbauer(shape, 0.5 * f64(count) - 1, 1 - 0.5 * total);
  return kind === Kind.SphereDistance ? 8.0 / 3 - Math.sqrt(total) : total;
}

function panelPoint(entry: usize): usize {
  return Strip.panel + 8 * (entry & 3);
}

function rowPoint(entry: usize): usize {
  return Strip.points + 8 * (entry >> 2) * Strip.dimension;
}

/** The squared exponential to which Stein's operator is applied. */
function steinBase(node: usize, out: usize): void {
  squaredDistances(node, -0.5, out);
  scaledExp(out, out + stripBytes(), get(node, VARIANCE));
}

export function pointwise(node: usize, out: usize, free: usize): void {
  const kind = kindOf(node);
  const end = out + stripBytes();
  for (let i: usize = 0; i < 4 * Strip.count; i++) set(out, i, pair(node, kind, panelPoint(i), rowPoint(i)));
  if (kind === Kind.Cosine) sinPi(out, end);
  if (kind === Kind.Metric) scaledExp(out, end, 1);
  if (kind === Kind.Stein) {
    steinBase(node, free);
    multiplyStrips(out, out, free);
  } else scaleStrip(out, out, get(node, VARIANCE), 0);
}

/** Only Wendland's and Stein's kernels have lengthscales to fit. */
export function pointwiseGradient(node: usize, weights: usize, values: usize, free: usize): void {
  const stein = kindOf(node) === Kind.Stein;
  if (stein) steinBase(node, free);
  else if (kindOf(node) !== Kind.Wendland) return;
  for (let k: usize = 0; k < inputCount(node); k++) {
    let total: f64 = 0;
    for (let i: usize = 0; i < 4 * Strip.count; i++) {
      const r = abs(gap(node, k, panelPoint(i), rowPoint(i)));
      let slope: f64 = 0;
      if (stein) slope = get(values, i) * r * r + get(free, i) * steinTerm(node, k, panelPoint(i), rowPoint(i), true);
      else if (r < 1) {
        slope = get(values, i) * ((get(node, SHAPE) * r) / (1 - r) - horner(node, r, true) / horner(node, r, false));
      }
      total += get(weights, i) * slope;
    }
    add(node + Strip.gradientShift, lengthscaleSlot(k), total);
  }
}
