import { makeKernel } from './check.js';
import type { Hyperparameter, Kernel } from './family.js';
import type { KernelOptions } from './standard.js';

/**
 * Covariance functions. A hyperparameter that is left out is fitted, `{ start }` is fitted from that value, and a
 * number is fixed. Below, v is `variance`, l is `lengthscale`, δ = x − x', and r² = Σ δ_k²/l_k².
 */
export const kernels = {
  /** v exp(−r²/2), for functions with every derivative. */
  squaredExponential: (options?: KernelOptions): Kernel => makeKernel('squaredExponential', options),
  /** v exp(−r), for functions that are continuous but nowhere smooth. */
  matern12: (options?: KernelOptions): Kernel => makeKernel('matern12', options),
  /** v (1 + t) exp(−t) with t = √3 r, for functions with one derivative. */
  matern32: (options?: KernelOptions): Kernel => makeKernel('matern32', options),
  /** v (1 + t + t²/3) exp(−t) with t = √5 r, for functions with two derivatives. */
  matern52: (options?: KernelOptions): Kernel => makeKernel('matern52', options),
  /** v (1 + r²/(2α))^−α, a mixture of squared exponentials of many lengthscales. */
  rationalQuadratic: (options?: KernelOptions & { readonly alpha?: Hyperparameter }): Kernel =>
    makeKernel('rationalQuadratic', options),
  /** v exp(−2 Σ sin²(π δ_k/period)/l_k²). Here l is a pure number. */
  periodic: (options?: KernelOptions & { readonly period?: Hyperparameter }): Kernel => makeKernel('periodic', options),
  /** v (offset + Σ x_k x'_k/l_k²)^degree. Unless given, the degree is 2 and the offset is fixed at 1. */
  polynomial: (options?: KernelOptions & { readonly degree?: number; readonly offset?: Hyperparameter }): Kernel =>
    makeKernel('polynomial', options),
  /** v, for an unknown level. */
  constant: (options?: Pick<KernelOptions, 'variance'>): Kernel => makeKernel('constant', options),
  /** The kernel of a sum of independent functions. */
  sum: (...parts: readonly Kernel[]): Kernel => makeKernel('sum', { parts }),
  /** Of the factors' variances that are left out, only the first is fitted; the others are 1. */
  product: (...parts: readonly Kernel[]): Kernel => makeKernel('product', { parts }),
};
