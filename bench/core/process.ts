// What only a fresh process shows, through the built package: the first call, and peak memory.
import { execFileSync } from 'node:child_process';
import { regressionData } from './data.js';
import { figure, table } from './timing.js';

const STARTS = 7;
const BATCH = 100_000;
/** On Linux a process's peak memory starts at its parent's size, so a small process goes in between. */
const RELAY = "child_process.execFileSync(process.execPath, process.argv.slice(1), { stdio: 'inherit' })";

/** Runs a module that has `data` in scope and prints JSON. */
function inFreshProcess<Result>(body: string, data: object): Result {
  const code = `const data = JSON.parse((await import('node:fs')).readFileSync(0, 'utf8')); ${body}`;
  const input = JSON.stringify(data);
  const args = ['-e', RELAY, '--', '--input-type=module', '-e', code];
  return JSON.parse(execFileSync(process.execPath, args, { input, encoding: 'utf8' }));
}

export function benchStart(): void {
  const { x, y } = regressionData(30, 1);
  const body = `const start = performance.now();
    const { GaussianProcess } = await import('frugal-bayes');
    const imported = performance.now();
    GaussianProcess.fit(data).predict(data.x);
    console.log([imported - start, performance.now() - start]);`;
  const runs = Array.from({ length: STARTS }, () => inFreshProcess<number[]>(body, { x, y }));
  const print = table('A fresh process, in ms', ['import', 'import, then a fit and prediction on 30 points']);
  print(...[0, 1].map((stage) => figure(Math.min(...runs.map((run) => run[stage])))));
}

export function benchMemory(n: number): void {
  const { x, y } = regressionData(n, n);
  const body = `const { GaussianProcess } = await import('frugal-bayes');
    const peak = () => 1024 * process.resourceUsage().maxRSS;
    const points = Array.from({ length: ${BATCH} }, (_, i) => data.x[i % data.x.length]);
    GaussianProcess.fit({ x: data.x.slice(0, 100), y: data.y.slice(0, 100) });
    const before = peak();
    const gp = GaussianProcess.fit(data);
    const fitted = peak();
    gp.predict(points);
    console.log([fitted - before, peak() - fitted]);`;
  const [fit, prediction] = inFreshProcess<number[]>(body, { x, y });
  const head = ['n', 'fit, MB', 'fit, n × n matrices', `then predicting ${BATCH} points, MB`];
  table('Growth of peak resident memory', head)(
    n,
    figure(fit / 1e6),
    figure(fit / (8 * n * n)),
    figure(prediction / 1e6),
  );
}
