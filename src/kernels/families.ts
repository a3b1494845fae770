import type { Family } from './family.js';
import * as integrable from './integrable.js';
import * as standard from './standard.js';

/** Every kind of kernel but the sum and the product, by its `type`. */
export const FAMILIES: Readonly<Record<string, Family>> = {
  squaredExponential: standard.squaredExponential,
  matern12: standard.matern12,
  matern32: standard.matern32,
  matern52: standard.matern52,
  rationalQuadratic: standard.rationalQuadratic,
  periodic: standard.periodic,
  polynomial: standard.polynomial,
  constant: standard.constant,
  productMatern: integrable.productMatern,
  weightedMatern: integrable.weightedMatern,
  wendland: integrable.wendland,
  korobov: integrable.korobov,
  spline: integrable.spline,
  productPolynomial: integrable.productPolynomial,
  trigonometric: integrable.trigonometric,
  gegenbauer: integrable.gegenbauer,
  sphereDistance: integrable.sphereDistance,
  metricSquaredExponential: integrable.metricSquaredExponential,
  stein: integrable.stein,
};
