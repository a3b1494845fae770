// Walks a kernel program. `free` is scratch: two strips for each level of the tree below, and three for a leaf.
import { add, get } from '../panels';
import {
  cosine,
  gegenbauer,
  korobov,
  metric,
  sphereDistance,
  spline,
  stein,
  steinGradient,
  wendland,
  wendlandGradient,
} from './integrable';
import {
  matern,
  maternGradient,
  periodic,
  periodicGradient,
  polynomial,
  polynomialGradient,
  rationalQuadratic,
  rationalQuadraticGradient,
  squaredExponential,
  squaredExponentialGradient,
} from './leaves';
import { CHILDREN, endOf, Kind, kindOf, Strip, stripBytes, VARIANCE } from './node';
import { separable, separableGradient } from './separable';
import { addStrips, dotStrips, fillStrip, multiplyStrips } from './strips';

/** Writes a node's values on the strip. */
export function evaluate(node: usize, out: usize, free: usize): void {
  const kind = kindOf(node);
  if (kind === Kind.Sum || kind === Kind.Product) {
    const first = node + 8 * CHILDREN;
    evaluate(first, out, free);
    for (let child = endOf(first); child < endOf(node); child = endOf(child)) {
      evaluate(child, free, free + stripBytes());
      if (kind === Kind.Sum) addStrips(out, out, free);
      else multiplyStrips(out, out, free);
    }
  } else if (kind === Kind.Constant) fillStrip(out, get(node, VARIANCE));
  else if (kind === Kind.SquaredExponential) squaredExponential(node, out);
  else if (kind === Kind.Matern) matern(node, out, free);
  else if (kind === Kind.RationalQuadratic) rationalQuadratic(node, out);
  else if (kind === Kind.Periodic) periodic(node, out, free);
  else if (kind === Kind.Polynomial) polynomial(node, out, free);
  else if (kind === Kind.Separable) separable(node, out, free);
  else if (kind === Kind.Wendland) wendland(node, out, free);
  else if (kind === Kind.Korobov) korobov(node, out, free);
  else if (kind === Kind.Spline) spline(node, out);
  else if (kind === Kind.Cosine) cosine(node, out, free);
  else if (kind === Kind.Gegenbauer) gegenbauer(node, out, free);
  else if (kind === Kind.SphereDistance) sphereDistance(node, out);
  else if (kind === Kind.Metric) metric(node, out, free);
  else if (kind === Kind.Stein) stein(node, out, free);
  else abort('unknown kind of kernel');
}

/** Adds the gradient of Σ weight · value over the strip. Families not named here have only a variance to fit. */
export function differentiate(node: usize, weights: usize, free: usize): void {
  const kind = kindOf(node);
  const first = node + 8 * CHILDREN;
  const rest = free + stripBytes();
  if (kind === Kind.Sum) {
    for (let child = first; child < endOf(node); child = endOf(child)) differentiate(child, weights, free);
  } else if (kind === Kind.Product) {
    // By the product rule, a factor's weights are the node's times the values of the other factors.
    for (let child = first; child < endOf(node); child = endOf(child)) {
      memory.copy(free, weights, stripBytes());
      for (let other = first; other < endOf(node); other = endOf(other)) {
        if (other === child) continue;
        evaluate(other, rest, rest + stripBytes());
        multiplyStrips(free, free, rest);
      }
      differentiate(child, free, rest);
    }
  } else {
    evaluate(node, free, rest);
    add(node + Strip.gradientShift, VARIANCE, dotStrips(weights, free));
    if (kind === Kind.SquaredExponential) squaredExponentialGradient(node, weights, free);
    else if (kind === Kind.Matern) maternGradient(node, weights, free, rest);
    else if (kind === Kind.RationalQuadratic) rationalQuadraticGradient(node, weights, free, rest);
    else if (kind === Kind.Periodic) periodicGradient(node, weights, free, rest);
    else if (kind === Kind.Polynomial) polynomialGradient(node, weights, free, rest);
    else if (kind === Kind.Separable) separableGradient(node, weights, free, rest);
    else if (kind === Kind.Wendland) wendlandGradient(node, weights, free, rest);
    else if (kind === Kind.Stein) steinGradient(node, weights, free, rest);
  }
}
