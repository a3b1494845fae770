import { integrate, integrateData, type Measure, measures, priors } from 'frugal-bayes';
import { Random } from '../../src/numerics/random.js';
import { feature } from './feature.js';

const BUDGETS = [40, 400] as const;
const IDENTITY = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const CUBE = [
  [-1, 1],
  [-1, 1],
  [-1, 1],
] as const;
const gaussian = measures.gaussian([0, 0, 0], IDENTITY);

/** Positive, smooth, and neither a product nor a polynomial. */
const f = ([a, b, c]: readonly number[]): number => Math.exp(Math.sin(a + b * c) - (a * a + b * b + c * c) / 4);

const SAMPLED: Record<string, Measure> = {
  box: measures.box(CUBE),
  uniform: measures.uniform(CUBE),
  gaussian,
  mixture: measures.mixture([-1, 1].map((centre) => ({ weight: 1, mean: [centre, 0, 0], cov: IDENTITY }))),
  independent: measures.independent([priors.beta(2, 3), priors.normal(0, 1), [-1, 1]]),
  sphere: measures.sphere(2),
};
const FOR_DATA: Record<string, Measure> = {
  gaussian,
  moments: measures.moments(CUBE.map(() => [1, 0, 1, 0, 3])),
  score: measures.score((x) => x.map((value) => -value)),
};

export const measureFeatures = [
  ...Object.entries(SAMPLED).map(([name, over]) =>
    feature(
      `\`integrate\`, ${name}`,
      BUDGETS,
      (maxEvaluations) => () => integrate({ f, over, maxEvaluations, seed: 1 }),
    ),
  ),
  feature(
    '`integrate`, a singularity in one dimension',
    BUDGETS,
    (maxEvaluations) => () =>
      integrate({ f: ([x]) => Math.abs(x - 0.3) ** -0.5, over: measures.box([[0, 1]]), maxEvaluations, seed: 1 }),
  ),
  feature(
    '`integrate`, an infinite box',
    BUDGETS,
    (maxEvaluations) => () =>
      integrate({ f, over: measures.box(CUBE.map(() => [0, Infinity])), maxEvaluations, seed: 1 }),
  ),
  ...Object.entries(FOR_DATA).map(([name, over]) =>
    feature(`\`integrateData\`, ${name}`, BUDGETS, (n) => {
      const random = new Random(n);
      const x = Array.from({ length: n }, () => [...random.normals(3)]);
      return () => integrateData({ x, y: x.map(f), over, seed: 1 });
    }),
  ),
];

const run = (method: string, maxEvaluations: number) => () =>
  integrate({
    f: method === 'ratio' ? (x) => [x[0], f(x)] : f,
    over: gaussian,
    method: method as never,
    maxEvaluations,
    seed: 1,
  });

export const methodFeatures = [
  ...['bmc', 'bayes-hermite', 'wsabi-l', 'wsabi-m', 'bbq', 'ratio'].map((method) =>
    feature(method, BUDGETS, (n) => run(method, n)),
  ),
  ...['monte-carlo', 'sobol', 'ais'].map((method) => feature(method, [10_000, 100_000], (n) => run(method, n))),
];
