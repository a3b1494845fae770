import { infer, Posterior, priors } from 'frugal-bayes';
import { compare, comparisonReport, cornerPlot, exportFiles, htmlReport, verdictOf } from 'frugal-bayes/report';
import { type Feature, feature, remembered } from './feature.js';

const DIMENSIONS = [2, 16] as const;

/** A correlated Gaussian. The command's benchmark writes its source to a model file. */
export function logLikelihood(point: Record<string, number>): number {
  return Object.values(point).reduce((total, value, k, all) => total - 2 * (value - 0.5 * (all[k - 1] ?? 1)) ** 2, 0);
}

export const parametersOf = (count: number): Record<string, number[]> =>
  Object.fromEntries(Array.from({ length: count }, (_, k) => [`p${k}`, [-5, 5]]));

const run = (count: number): Promise<Posterior> => infer({ logLikelihood, parameters: parametersOf(count), seed: 1 });
const resultFor = remembered(run);

/** A feature of the result for n parameters, given some of its draws. */
function onResult(name: string, use: (result: Posterior, draws: Record<string, number>[]) => unknown): Feature {
  return feature(name, DIMENSIONS, async (n) => {
    const result = await resultFor(n);
    const draws = result.draws(1000);
    return () => use(result, draws);
  });
}

export const inferenceFeatures = [
  feature('`infer`', DIMENSIONS, (n) => () => run(n)),
  feature('`infer`, a vector with a multivariate normal prior', DIMENSIONS, (n) => {
    const covariance = Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => 0.5 ** Math.abs(i - j)));
    const parameters = { b: priors.multivariateNormal(Array(n).fill(0), covariance) };
    return () => infer({ parameters, logLikelihood: ({ b }) => logLikelihood(b as never), seed: 1 });
  }),
  feature(
    '`infer`, a cheap and a returned derived quantity',
    DIMENSIONS,
    (n) => () =>
      infer({
        parameters: parametersOf(n),
        logLikelihood: (point) => ({ logLikelihood: logLikelihood(point), derived: { growth: Math.exp(point.p0) } }),
        derived: { gap: ({ p0, p1 }) => p0 - p1 },
        seed: 1,
      }),
  ),
  onResult('`draws`, 1,000', (result) => result.draws(1000)),
  onResult('`draws`, 100,000', (result) => result.draws(100_000)),
  onResult('`columns`, 100,000', (result) => result.columns(100_000)),
  // A result keeps its summary, so a fresh copy is needed to time the work.
  onResult('a copy through JSON, then `summary`', (result) => Posterior.fromJSON(result.toJSON()).summary()),
  onResult('`expectation`', (result) => result.expectation(({ p0 }) => p0 > 0)),
  onResult('`expectation`, a curve of 200', (result) =>
    result.expectation(({ p0, p1 }) => Array.from({ length: 200 }, (_, t) => p0 + p1 * t)),
  ),
  onResult('`surrogate`, 1 point', (result, draws) => result.surrogate(draws[0])),
  onResult('`surrogate`, 1,000 points', (result, draws) => result.surrogate(draws)),
  onResult('to JSON text and back', (result) => Posterior.fromJSON(JSON.parse(JSON.stringify(result)))),
  onResult('`verdictOf`', (result) => verdictOf(result)),
  onResult('`compare`, two runs', (result) => compare({ one: result, other: result })),
  onResult('`comparisonReport`, two runs', (result) => comparisonReport({ one: result, other: result })),
  onResult('`cornerPlot`', (result) => cornerPlot(result)),
  onResult('`htmlReport`', (result) => htmlReport(result)),
  ...(['json', 'csv', 'getdist', 'arviz', 'stan'] as const).map((format) =>
    onResult(`export as ${format}`, (result) => exportFiles(result, format)),
  ),
];
