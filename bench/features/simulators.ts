import { infer, integrate, likelihoods, measures, type Posterior, priors } from 'frugal-bayes';
import { htmlReport, predictivePlot } from 'frugal-bayes/report';
import { type Feature, feature, remembered } from './feature.js';

export const OUTPUTS = [20, 2000] as const;

/** A saturating curve at `count` places. */
export const curve = (count: number, top: number, half: number): number[] =>
  Array.from({ length: count }, (_, i) => (top * (i + 1)) / (half * count + i + 1));

const model = (count: number, top = 2) => ({
  parameters: { top: [1, 3], half: [0.1, 1], sd: [0.1, 1] },
  nuisance: ['sd' as const],
  simulate: (point: Record<string, number>) => curve(count, point.top, point.half),
  logLikelihood: likelihoods.gaussian({
    observed: curve(count, top, 0.3).map((y, i) => y + 0.5 * Math.sin(i * i)),
    sd: 'sd',
  }),
  seed: 1,
});
const resultFor = remembered((n) => infer(model(n)));

const onResult = (name: string, use: (result: Posterior, n: number) => unknown): Feature =>
  feature(name, OUTPUTS, async (n) => {
    const result = await resultFor(n);
    return () => use(result, n);
  });

export const simulatorFeatures = [
  feature('`infer`, n outputs', OUTPUTS, (n) => () => infer(model(n))),
  onResult('`infer` again, with new data', (previous, n) => infer({ ...model(n, 2.1), previous })),
  onResult('`predictOutput`', (result) => result.predictOutput({ top: 2, half: 0.3 })),
  onResult('`predictive`', (result) => result.predictive()),
  onResult('`surrogate`, 100 points', (result) => result.surrogate(result.draws(100))),
  onResult('`surrogateMean`, 100 points', (result) => result.surrogateMean(result.draws(100))),
  onResult('`predictivePlot`', (result) => predictivePlot(result)),
  onResult('`htmlReport`', (result) => htmlReport(result)),
  feature(
    'a probability of failure, n inputs',
    [2, 8],
    (n) => () =>
      integrate({
        over: measures.independent(Array(n).fill(priors.normal(0, 1))),
        simulate: (x: readonly number[]) => [
          x.reduce((total, value) => total + value + 0.1 * value ** 2, 0) / Math.sqrt(n),
        ],
        f: (_: readonly number[], { output }: { output: ArrayLike<number> }) => Number(output[0] > 3),
        seed: 1,
      }),
  ),
];
