// Every routine works on addresses that the caller supplies and allocates nothing. See panels.ts for the layouts.
export { crossKernel, diagonalKernel, gramKernel, kernelGradient, weightedKernelSum } from './kernels/builds';
export { cholesky, updateFactor } from './linalg/factor';
export { inverse, multiplyVector, subtractLowerProducts, subtractProducts, sumSquares } from './linalg/products';
export { solveLower, solveLowerPanels, solveUpper, solveUpperPanels } from './linalg/solve';
export { packLower, packRows, padTriangle, unpackRows } from './panels';

/** The first address past the module's own constants. */
export function heapBase(): usize {
  return __heap_base;
}
