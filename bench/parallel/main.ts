// npm run bench -- parallel [--slots 1,4,8,32] [--seeds 3]
// How much sooner `infer` ends with several calls under way, when calls take about a second and vary.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { infer } from '../../src/index.js';
import { Random } from '../../src/numerics/random.js';
import { mean } from '../posteriors/compare.js';
import { coordinates, toOptions } from '../posteriors/problem.js';
import { score } from '../posteriors/score.js';
import { bananas } from './problem.js';

/** Call times are log-normal with mean 1 s and this sd of their logarithm: 95% lie between 0.33 s and 2.4 s. */
const SPREAD = 0.5;
const DRAWS = 4000;
const problem = bananas();

async function measure(concurrency: number, seed: number) {
  const random = new Random(seed);
  const options = toOptions(problem);
  let modelSeconds = 0;
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  const posterior = await infer({
    ...options,
    seed,
    concurrency,
    async logLikelihood(point) {
      const seconds = Math.exp(SPREAD * random.normal() - SPREAD ** 2 / 2);
      modelSeconds += seconds;
      // With one slot nothing overlaps a call, so its time is added afterwards in place of waiting.
      if (concurrency > 1) await sleep(seconds * 1000);
      return options.logLikelihood(point);
    },
  });
  const seconds = (performance.now() - began) / 1000 + (concurrency === 1 ? modelSeconds : 0);
  const { user, system } = process.cpuUsage(cpuBefore);
  const samples = posterior.draws(DRAWS).map((draw) => coordinates(problem, draw));
  const { ok, gsKL, dLogZ } = score(problem.reference, { samples, logZ: posterior.logEvidence.value });
  return {
    seconds,
    evaluations: posterior.evaluations,
    utilisation: modelSeconds / (concurrency * seconds),
    overhead: (user + system) / 1e6,
    gsKL,
    logZError: Math.abs(dLogZ as number),
    passed: Number(ok && posterior.converged),
  };
}

const { values } = parseArgs({
  options: { slots: { type: 'string', default: '1,4,8,32' }, seeds: { type: 'string', default: '3' } },
});
console.log('| Slots | Time (s) | Speed-up | Evaluations | Utilisation | CPU (s) | gsKL | Error of log Z | Passed |');
console.log(`|${'---:|'.repeat(9)}`);
let baseline: number | undefined;
for (const slots of values.slots.split(',').map(Number)) {
  const runs: Awaited<ReturnType<typeof measure>>[] = [];
  for (let seed = 1; seed <= Number(values.seeds); seed++) runs.push(await measure(slots, seed));
  const average = (key: keyof (typeof runs)[number]): number => mean(runs.map((run) => run[key]));
  baseline ??= average('seconds');
  const cells = [
    slots,
    average('seconds').toFixed(1),
    (baseline / average('seconds')).toFixed(1),
    average('evaluations').toFixed(0),
    `${(100 * average('utilisation')).toFixed(0)}%`,
    average('overhead').toFixed(1),
    average('gsKL').toFixed(3),
    average('logZError').toFixed(3),
    `${runs.filter(({ passed }) => passed).length}/${runs.length}`,
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
