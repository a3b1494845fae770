import { describe, expect, it } from 'vitest';
import { checkKernel } from '../../src/kernels/check.js';
import { compileKernel, kernelWith, programWith } from '../../src/kernels/compile.js';
import { kernels } from '../../src/kernels/kernels.js';
import { fromRows } from '../../src/numerics/matrix.js';
import { kernelMatrix } from '../../src/wasm/kernels.js';

const { sum, product, matern32, periodic, constant, squaredExponential, polynomial } = kernels;
const names = (kernel, d = 2) => compileKernel(kernel, d).free.map(({ name, role }) => `${name}: ${role}`);
const between = (kernel, a, b) =>
  kernelMatrix(compileKernel(kernel, a.length).program, fromRows([a]), fromRows([b])).data[0];

describe('values', () => {
  // From (1, 2) to (4, 10) with lengthscales 1 and 2, r = 5.
  const options = { variance: 3, lengthscale: [1, 2] };
  const [t3, t5] = [5 * Math.sqrt(3), 5 * Math.sqrt(5)];
  it.each([
    [squaredExponential(options), 3 * Math.exp(-12.5)],
    [kernels.matern12(options), 3 * Math.exp(-5)],
    [matern32(options), 3 * (1 + t3) * Math.exp(-t3)],
    [kernels.matern52(options), 3 * (1 + t5 + t5 ** 2 / 3) * Math.exp(-t5)],
    [kernels.rationalQuadratic({ ...options, alpha: 2 }), 3 / 7.25 ** 2],
    [periodic({ ...options, period: 12 }), 3 * Math.exp(-2 * (0.5 + 0.75 / 4))],
    [polynomial({ ...options, degree: 3, offset: 2 }), 3 * 11 ** 3],
    [kernels.matern12({ variance: 1, lengthscale: 4, coordinates: [1] }), Math.exp(-2)],
    [sum(constant({ variance: 2 }), product(constant({ variance: 5 }), polynomial(options))), 2 + 5 * 300],
  ])('%j', (kernel, expected) => expect(between(kernel, [1, 2], [4, 10]) / expected).toBeCloseTo(1, 12));

  it('is zero, not NaN, between points too far apart to square the distance', () => {
    expect(between(kernels.matern52({ variance: 1, lengthscale: 1 }), [0], [1e200])).toBe(0);
  });
});

describe('what is fitted', () => {
  it('is whatever is not a number', () => {
    expect(names(matern32())).toEqual(['variance: variance', 'lengthscale[0]: length', 'lengthscale[1]: length']);
    expect(names(matern32({ variance: 1, isotropic: true }))).toEqual(['lengthscale: length']);
    expect(names(matern32({ variance: 1, lengthscale: 2 }))).toEqual([]);
    const kernel = matern32({ variance: 1, lengthscale: [2, { start: 7 }], coordinates: [4, 1] });
    expect(compileKernel(kernel, 5).free).toMatchObject([{ name: 'lengthscale[1]', coordinates: [1], start: 7 }]);
  });

  it('is one variance for a product, and relative weights for a sum inside it', () => {
    const kernel = product(constant({ variance: 4 }), constant(), constant(), sum(constant(), constant()));
    expect(names(kernel)).toEqual(['parts[1].variance: variance', 'parts[3].parts[1].variance: weight']);
    expect(compileKernel(kernel, 1).free[0].multiplier).toBe(4);
  });

  it('goes to the same places in the program as in the kernel written back', () => {
    const waves = kernels.trigonometric({ amplitudes: [{}], frequencies: [[1, 2, 3]] });
    const kernel = sum(product(matern32({ isotropic: true }), periodic({ coordinates: [2, 0] })), polynomial(), waves);
    const compiled = compileKernel(kernel, 3);
    const values = compiled.free.map((_, i) => i + 2);
    const written = compileKernel(checkKernel('kernel', kernelWith(compiled, values)), 3);
    expect(written.free).toEqual([]);
    expect(written.program).toEqual(programWith(compiled, values));
    expect(written.kernel.parts[0].parts[0]).toEqual({ type: 'matern32', variance: 2, lengthscale: [3, 3, 3] });
  });
});

it('is frozen data of its own that survives JSON', () => {
  const lengthscale = [1, { start: 2 }];
  const kernel = sum(matern32({ lengthscale }), polynomial());
  lengthscale[1].start = 9;
  expect(checkKernel('kernel', JSON.parse(JSON.stringify(kernel)))).toStrictEqual(kernel);
  expect(kernel.parts[0].lengthscale).toEqual([1, { start: 2 }]);
  expect(() => kernel.parts[0].lengthscale.push(3)).toThrow(TypeError);
});

it.each([
  [() => matern32({ lengthScale: 1 }), /did you mean "lengthscale"/],
  [() => matern32(0.5), /takes an object/],
  [() => matern32({ lengthscale: 0 }), /lengthscale must be above 0/],
  [() => matern32({ lengthscale: [1, Number.NaN] }), /lengthscale\[1\]/],
  [() => matern32({ variance: '1' }), /a number to fix it/],
  [() => matern32({ variance: { start: 0 } }), /variance.start must be above 0/],
  [() => matern32({ lengthscale: [1, 2], isotropic: true }), /isotropic/],
  [() => matern32({ coordinates: [1, 1] }), /each coordinate once/],
  [() => polynomial({ degree: 2.5 }), /whole number/],
  [() => sum(), /at least one/],
  [() => sum(matern32), /must be a kernel such as/],
  [() => checkKernel('kernel', { type: 'toString' }), /kernel.type must be one of/],
  [() => new Array(17).fill(0).reduce((inner) => sum(inner), constant()), /limit of 16/],
  [() => names(sum(matern32(), matern32(), matern32()), 1000), /limit of 2048/],
  [() => names(matern32({ coordinates: [2] })), /has 2, but the points have only 0 to 1/],
  [() => names(matern32({ lengthscale: [1, 2, 3] })), /3 entries for 2 coordinates/],
])('refuses with $1', (action, message) => expect(action).toThrow(message));
