import { describe, expect, it } from 'vitest';
import { Conditioned } from '../../src/gp/conditioned.js';
import { compositeProgram, FIRST_CHILD, leafProgram, lengthscaleSlot, SLOTS } from '../../src/kernels/program.js';
import { matrix, row, vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { kernelDiagonal, kernelMatrix } from '../../src/wasm/kernels.js';

const lengthscales = [0.7, 1.9, 1.2];
const sumOver = (term) => (a, b) => lengthscales.reduce((total, l, k) => total + term(a[k], b[k]) / l ** 2, 0);
const r2 = sumOver((a, b) => (a - b) ** 2);
const matern = (nu, polynomial) => (a, b) => {
  const t = Math.sqrt(2 * nu * r2(a, b));
  return polynomial(t) * Math.exp(-t);
};
const families = [
  [{ kind: 'squaredExponential' }, (a, b) => Math.exp(-r2(a, b) / 2)],
  [{ kind: 'matern', shape: 0.5 }, matern(0.5, () => 1)],
  [{ kind: 'matern', shape: 1.5 }, matern(1.5, (t) => 1 + t)],
  [{ kind: 'matern', shape: 2.5 }, matern(2.5, (t) => 1 + t + (t * t) / 3)],
  [{ kind: 'rationalQuadratic', shape: 0.8 }, (a, b) => (1 + r2(a, b) / 1.6) ** -0.8],
  [
    { kind: 'periodic', shape: 1.3 },
    (a, b) => Math.exp(-2 * sumOver((s, t) => Math.sin((Math.PI * (s - t)) / 1.3) ** 2)(a, b)),
  ],
  [{ kind: 'polynomial', shape: 3, offset: 0.6 }, (a, b) => (0.6 + sumOver((s, t) => s * t)(a, b)) ** 3],
];
const random = new Random(1);
const points = (n) => matrix(n, 3, random.normals(3 * n));

describe.each(families)('%o', (leaf, formula) => {
  const program = leafProgram({ ...leaf, variance: 1.7, lengthscales });

  it('matches its formula, across the edges of panels and strips', () => {
    const [a, b] = [points(7), points(131)];
    const { data } = kernelMatrix(program, a, b);
    for (const [at, value] of data.entries()) {
      const expected = 1.7 * formula(row(a, Math.floor(at / 131)), row(b, at % 131));
      expect(Math.abs(value - expected)).toBeLessThan(1e-13 * (Math.abs(expected) + 0.1));
    }
    for (const [i, value] of kernelDiagonal(program, a).entries())
      expect(value).toBeCloseTo(1.7 * formula(row(a, i), row(a, i)), 9);
  });

  it('has the gradient that finite differences give, inside a product inside a sum', () => {
    const other = leafProgram({ kind: 'squaredExponential', variance: 0.9, lengthscales: [3], columns: [2] });
    const tree = compositeProgram('sum', [compositeProgram('product', [program, other]), other]);
    const data = { x: points(133), y: random.normals(133), noise: vector(133, () => 0.5) };
    const gradient = Conditioned.on(tree, data).gradient(true);
    const slope = (array, at, step = 1e-5 * array[at]) => {
      const centre = array[at];
      const [up, down] = [step, -step].map((change) => {
        array[at] = centre + change;
        return Conditioned.on(tree, data).logMarginalLikelihood;
      });
      array[at] = centre;
      return (up - down) / (2 * step);
    };
    const shape =
      { rationalQuadratic: [SLOTS.shape], periodic: [SLOTS.shape], polynomial: [SLOTS.offset] }[leaf.kind] ?? [];
    for (const slot of [SLOTS.variance, ...shape, ...[0, 1, 2].map(lengthscaleSlot)]) {
      const at = 2 * FIRST_CHILD + slot;
      expect(gradient.code[at]).toBeCloseTo(tree.code[at] * slope(tree.code, at), 3);
    }
    expect(gradient.diagonal[132]).toBeCloseTo(slope(data.noise, 132), 4);
    if (leaf.kind === 'periodic') return;
    for (const at of [0, 17, 390, 398]) expect(gradient.inputs[at]).toBeCloseTo(slope(data.x.data, at, 1e-5), 3);
  });
});

it('takes exp to a few units in the last place over its whole range, and to zero beyond', () => {
  const program = leafProgram({ kind: 'squaredExponential', variance: 1, lengthscales: [1] });
  const x = vector(5000, (i) => (i === 0 ? 1e150 : i / 128));
  const { data } = kernelMatrix(program, matrix(1, 1), matrix(5000, 1, x));
  const errors = data.map((value, i) =>
    x[i] ** 2 / 2 > 708 ? value : Math.abs(value / Math.exp(-(x[i] ** 2) / 2) - 1),
  );
  expect(Math.max(...errors)).toBeLessThan(3 * Number.EPSILON);
});
