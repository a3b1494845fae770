import { GaussianProcess, type Kernel, kernels } from 'frugal-bayes';
import { type Cholesky, cholesky } from 'frugal-bayes/linalg';
import { Random } from '../../src/numerics/random.js';
import { regressionData } from '../core/data.js';
import { type Feature, feature } from './feature.js';

const SIZES = [100, 1000] as const;

function onFactor(name: string, use: (factor: Cholesky, b: Float64Array) => unknown): Feature {
  return feature(name, SIZES, (n) => {
    const factor = cholesky(
      new Float64Array(n * n).map((_, at) => (at % (n + 1) === 0 ? 2 : 1)),
      n,
    );
    const b = new Random(n).normals(100 * n).map((value) => value / n);
    return () => use(factor, b);
  });
}

export const factorFeatures = [
  onFactor('`solve`, one column', (factor, b) => factor.solve(b.subarray(0, factor.size))),
  onFactor('`solve`, 100 columns', (factor, b) => factor.solve(b, 100)),
  onFactor('`inverse`', (factor) => factor.inverse()),
  onFactor('`lower`', (factor) => factor.lower()),
  onFactor('`append`', (factor, b) => factor.append([...b.subarray(0, factor.size), 2])),
  onFactor('`update`', (factor, b) => factor.update(b.subarray(0, factor.size))),
  onFactor('`downdate`', (factor, b) => factor.downdate(b.subarray(0, factor.size))),
];

const PLAIN = [
  'squaredExponential',
  'matern12',
  'matern32',
  'matern52',
  'rationalQuadratic',
  'periodic',
  'polynomial',
  'constant',
  'productMatern',
  'weightedMatern',
  'wendland',
  'korobov',
  'spline',
  'productPolynomial',
  'sphereDistance',
] as const;
const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const pair = [kernels.squaredExponential(), kernels.matern32()];
const KERNELS: Record<string, Kernel> = {
  ...Object.fromEntries(PLAIN.map((name) => [name, kernels[name]()])),
  trigonometric: kernels.trigonometric({ amplitudes: [{}, {}, {}], frequencies: AXES }),
  gegenbauer: kernels.gegenbauer({ coefficients: [{}, {}, {}] }),
  metricSquaredExponential: kernels.metricSquaredExponential({ metric: AXES }),
  stein: kernels.stein({ lengthscale: [{}, {}, {}] }),
  sum: kernels.sum(...pair),
  product: kernels.product(...pair),
};

/** Noisy values on the unit sphere, where every kernel is valid. Stein's takes a score after each point. */
function sphereData(n: number, withScores: boolean): { x: number[][]; y: number[] } {
  const random = new Random(n);
  const normals = Array.from({ length: n }, () => [...random.normals(3)]);
  const x = normals.map((point) => point.map((value) => value / Math.hypot(...point)));
  const y = x.map(([a, b, c]) => Math.sin(3 * a) + b * c + 0.1 * random.normal());
  return { x: withScores ? x.map((point) => [...point, ...point.map((value) => -value)]) : x, y };
}

export const kernelFeatures = Object.entries(KERNELS).flatMap(([name, kernel]) => [
  feature(`${name}: fit to n points`, [30, 300], (n) => {
    const data = sphereData(n, name === 'stein');
    return () => GaussianProcess.fit({ ...data, kernel });
  }),
  feature(`${name}: n × n values`, SIZES, (n) => {
    const data = sphereData(n, name === 'stein');
    const fitted = GaussianProcess.fit({ ...sphereData(30, name === 'stein'), kernel }).kernel;
    const model = GaussianProcess.fit({ ...data, kernel: fitted, noise: 1 });
    return () => model.predictMean(data.x);
  }),
]);

const fixedModel = (n: number): GaussianProcess => {
  const { x, y } = regressionData(n, n);
  return GaussianProcess.fit({ x, y, kernel: kernels.matern52({ variance: 25, lengthscale: 1 }), noise: 0.25 });
};

/** A feature of a model of n points, given `count` other points. */
function onModel(name: string, count: number, use: (model: GaussianProcess, x: number[][]) => unknown): Feature {
  return feature(name, SIZES, (n) => {
    const [model, { x }] = [fixedModel(n), regressionData(count, 0)];
    return () => use(model, x);
  });
}

export const modelFeatures = [
  ...(['map', 'maximumLikelihood', 'marginal'] as const).map((method) =>
    feature(`\`fit\` by ${method}`, [50, 500], (n) => {
      const { x, y } = regressionData(n, n);
      return () => GaussianProcess.fit({ x, y, method });
    }),
  ),
  onModel('`predict`, 1 point', 1, (model, x) => model.predict(x)),
  onModel('`predict`, 100,000 points', 100_000, (model, x) => model.predict(x)),
  onModel('`predictMean`, 1 point', 1, (model, x) => model.predictMean(x)),
  onModel('`predictMean`, 100,000 points', 100_000, (model, x) => model.predictMean(x)),
  onModel('`covariance`, 500 points', 500, (model, x) => model.covariance(x)),
  onModel('`sample`, 100 draws at 500 points', 500, (model, x) => model.sample(x, 100)),
  onModel('`condition`, 100 times in a row', 100, (model, x) =>
    x.reduce((last, point) => last.condition([point], [0]), model),
  ),
  onModel('`leaveOneOut`', 0, (model) => model.leaveOneOut()),
  onModel('`logMarginalLikelihoodGradient`', 0, (model) => model.logMarginalLikelihoodGradient()),
  onModel('to JSON text and back', 0, (model) => GaussianProcess.fromJSON(JSON.parse(JSON.stringify(model)))),
];
