// The kernels among which the default chooses, for each kind of measure.
import { axesOf, type Measure } from '../distributions/measures.js';
import { makeKernel } from '../kernels/check.js';
import type { Kernel } from '../kernels/family.js';
import type { Smoothness } from '../kernels/integrable.js';
import type { Entrant } from './contest.js';
import { Family, type Noise } from './fit.js';
import type { Basis } from './process.js';
import { NO_TREND } from './trend.js';

/** Past this, a polynomial kernel's Gram matrix is lost to rounding. */
const MOST_DEGREE = 8;

/** An offset at which terms in one coordinate far outweigh interactions. */
const ADDITIVE = 8;

/** The kernel of a named method that was given none. */
export function usualKernel(measure: Measure, d: number): Kernel {
  if (measure.kind === 'score') return makeKernel('stein', { lengthscale: new Array(d).fill({}) });
  if (measure.kind !== 'moments') return makeKernel('squaredExponential', { isotropic: measure.kind === 'sphere' });
  const degree = Math.min(MOST_DEGREE, ...measure.moments.map((moments) => moments.length - 1));
  return makeKernel('productPolynomial', { degree: Math.max(1, degree), offset: {} });
}

/** For models of the integrand itself, its logarithm and its square root. Points have d coordinates, and `width` in the model. */
export function entrantsFor(measure: Measure, d: number, width: number, basis: Basis, noise: Noise) {
  const entrant = (name: string, kernel: Kernel, view: Entrant['view'] = 'plain', own = noise): Entrant => ({
    name,
    view,
    family: new Family(kernel, width, basis, own),
  });
  const onLogarithm = (own: Entrant): Entrant => ({ ...own, name: `${own.name}, on the logarithm` });
  // Far from its peaks a square root is zero, so it has no unknown mean.
  const onRoot: Entrant = {
    name: 'a squared exponential kernel, on the square root',
    view: 'plain',
    family: new Family(makeKernel('squaredExponential'), width, NO_TREND.basis),
  };
  const axes = axesOf(measure);
  if (axes) {
    const product = (nu: Smoothness, view: Entrant['view'] = 'plain', additive = false) => {
      const name = nu === 'infinite' ? 'a squared exponential kernel' : `a Matérn ${2 * nu}/2 kernel`;
      const where = { plain: '', stretched: ' on stretched axes', turned: ' on turned axes' }[view];
      return entrant(
        name + where,
        makeKernel('productMatern', { nu, offset: additive ? { start: ADDITIVE } : 0 }),
        view,
      );
    };
    return {
      plain: [
        ...[product('infinite'), product(2.5), product(1.5), product(0.5)],
        ...(axes.some((axis) => 'lower' in axis) ? [product('infinite', 'stretched')] : []),
        ...(d > 1 ? [product('infinite', 'turned'), product(1.5, 'turned')] : []),
      ],
      // The logarithm of a product is a sum, which an offset lets a product kernel favour.
      log: [product('infinite'), product(2.5, 'plain', d > 1), product(0.5)].map(onLogarithm),
      root: [onRoot],
    };
  }
  const kernel = usualKernel(measure, d);
  const usual = entrant(`a ${kernel.type} kernel`, kernel);
  if (measure.kind === 'sphere') {
    const rough = ['matern52', 'matern32', 'matern12'].map((type) =>
      entrant(`a ${type} kernel`, makeKernel(type, { isotropic: true })),
    );
    return { plain: [usual, ...rough], log: [], root: [] };
  }
  // No rougher kernel has a closed form here, so what this one cannot follow is treated as noise.
  const smoothed = noise === 0 ? [entrant(`${usual.name} with a fitted nugget`, kernel, 'plain', 'fit')] : [];
  const sampled = measure.kind === 'mixture';
  return { plain: [usual, ...smoothed], log: sampled ? [onLogarithm(usual)] : [], root: sampled ? [onRoot] : [] };
}
