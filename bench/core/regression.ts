import { execFileSync } from 'node:child_process';
import { GaussianProcess, kernels } from '../../src/index.js';
import { DIMENSION, regressionData } from './data.js';
import { bestTimes, figure, ratio, table } from './timing.js';

const BATCH = 1000;
const JOBS = {
  likelihood: { label: 'likelihood and gradient', target: 4 },
  fit: { label: 'whole fit', target: 3 },
  single: { label: 'one mean and variance', target: 3 },
  batch: { label: `${BATCH} means and variances`, target: 0 },
  means: { label: `${BATCH} means`, target: 0 },
};
type Job = keyof typeof JOBS;

export function runScikit(python: string, job: object): { ms: Record<Job, number>; mean: number[]; version: string } {
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', MKL_NUM_THREADS: '1' };
  const input = JSON.stringify(job);
  return JSON.parse(execFileSync(python, ['bench/core/scikit.py'], { input, env, encoding: 'utf8' }));
}

export function benchRegression(sizes: number[], python?: string): void {
  const held = regressionData(BATCH, 0);
  const error = (mean: ArrayLike<number>): string =>
    figure(Math.hypot(...held.truth.map((value, i) => value - mean[i])) / Math.sqrt(BATCH));
  const title = `Regression in ${DIMENSION} dimensions, in ms${python ? '' : ' (give --python PATH for scikit-learn)'}`;
  const print = table(title, ['kernel', 'n', 'job', 'frugal-bayes', 'scikit-learn', 'times as fast']);
  for (const family of ['matern52', 'squaredExponential'] as const) {
    for (const n of sizes) {
      const { x, y } = regressionData(n, n);
      const train = () => GaussianProcess.fit({ x, y, kernel: kernels[family]() });
      const gp = train();
      const { kernel, noise } = gp;
      const ms = bestTimes<Job>({
        likelihood: () => GaussianProcess.fit({ x, y, kernel, noise }).logMarginalLikelihoodGradient(),
        fit: train,
        single: () => gp.predict([held.x[0]]),
        batch: () => gp.predict(held.x),
        means: () => gp.predictMean(held.x),
      });
      const peer = python ? runScikit(python, { x, y, points: held.x, kernel: family, timed: true }) : undefined;
      for (const job of Object.keys(JOBS) as Job[]) {
        const theirs = peer ? [figure(peer.ms[job]), ratio(peer.ms[job] / ms[job], JOBS[job].target)] : ['', ''];
        print(family, n, JOBS[job].label, figure(ms[job]), ...theirs);
      }
      print(family, n, 'held-out RMS error', error(gp.predictMean(held.x)), peer ? error(peer.mean) : '', '');
    }
  }
}

export function benchCondition(sizes: number[]): void {
  const steps = 50;
  const print = table('`condition` in a loop, in ms a point', ['n', 'condition', 'factoring afresh', 'times as fast']);
  for (const n of sizes) {
    const { x, y } = regressionData(n + steps, n);
    const options = {
      x: x.slice(0, n),
      y: y.slice(0, n),
      kernel: kernels.matern52({ variance: 25, lengthscale: 1 }),
      noise: 0.25,
    };
    const first = GaussianProcess.fit(options);
    const ms = bestTimes({
      loop: () => x.slice(n).reduce((gp, point, i) => gp.condition([point], [y[n + i]]), first),
      afresh: () => GaussianProcess.fit(options),
    });
    print(n, figure(ms.loop / steps), figure(ms.afresh), ratio((ms.afresh * steps) / ms.loop));
  }
}
