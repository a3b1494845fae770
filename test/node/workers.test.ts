import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isLost } from '../../src/active/failures.js';
import { workerEvaluator } from '../../src/node/workers.js';
import { closing, isRunning, PATIENT, rejection, scratch } from './helpers.js';

const inWorkers = (source, options = {}, name = 'my model #1.mjs') =>
  closing(workerEvaluator(join(scratch({ [name]: source }), name), options));

test.each([
  ['a.mjs', 'export default (x) => x[0] * 2'],
  ['a.mjs', 'export default { scale: 2, async logLikelihood(x) { return x[0] * this.scale } }'],
  ['a.mjs', 'export const f = (x) => x[0] * 2'],
  ['a.cjs', 'module.exports = { f: (x) => x[0] * 2 }'],
])('finds the function in %s: %s', async (name, source) => expect(await inWorkers(source, {}, name)([4])).toBe(8));

test('synchronous calls run side by side, on threads that are kept', async () => {
  // Each call returns only when all three have begun.
  const evaluate = inWorkers(`import { appendFileSync, statSync } from 'node:fs';
    export default ({ begun }) => {
      appendFileSync(begun, '.');
      while (statSync(begun).size < 3) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      return process.pid;
    }`);
  const round = () => {
    const begun = join(scratch(), 'begun');
    return Promise.all([1, 2, 3].map(() => evaluate({ begun })));
  };
  expect(new Set([...(await round()), ...(await round())]).size).toBe(3);
});

test('a throw, an exit and an endless loop each fail only their own call', async () => {
  const source = `export default ([x]) => {
    if (x === 1) throw Object.assign(new Error('stiff'), { name: 'SolverError' });
    if (x === 2) process.exit(3);
    while (x === 3) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    return x;
  }`;
  const evaluate = inWorkers(source, { timeout: 1.5 });
  const outcomes = [];
  for (const x of [1, 2, 3, 4]) outcomes.push(await evaluate([x]).catch((error) => error.name));
  expect(outcomes).toEqual(['SolverError', 'CrashError', 'TimeoutError', 4]);
});

test('a lost call stays lost across the thread boundary', async () => {
  const evaluate = inWorkers(
    `export default () => { throw Object.assign(new Error(), { name: 'LostEvaluationError' }) }`,
  );
  expect(isLost(await rejection(evaluate([0])))).toBe(true);
});

test.each(['export default 3', 'syntax error'])('the module %j is refused', async (source) => {
  expect((await rejection(inWorkers(source)([0]))).name).toBe('SetupError');
});

test.each([
  ['waits for', 'await new Promise((done) => execFile(...words, done))', true],
  ['is blocked on', 'execFileSync(...words)', false],
])('a timeout ends a model and the child that it %s', async (_, wait, hears) => {
  const cwd = scratch();
  const source = `import { execFile, execFileSync } from 'node:child_process';
    import { writeFileSync } from 'node:fs';
    const words = ['sh', ['-c', 'sleep 100 & echo $$ $! > pids; wait'], { cwd: ${JSON.stringify(cwd)} }];
    export default async (_, { signal }) => {
      signal.onabort = () => writeFileSync(${JSON.stringify(join(cwd, 'heard'))}, '');
      ${wait};
    }`;
  expect((await rejection(inWorkers(source, { timeout: 1.5 })([0]))).name).toBe('TimeoutError');
  expect(existsSync(join(cwd, 'heard'))).toBe(hears);
  const pids = readFileSync(join(cwd, 'pids'), 'utf8').split(' ');
  await vi.waitFor(() => expect(pids.map(isRunning)).toEqual([false, false]), PATIENT);
});

test('a throw from a callback fails its own call, and never the next', async () => {
  const evaluate = inWorkers(`export default async ([x]) => {
    if (x % 2) setTimeout(() => { throw new RangeError('late') }, 50);
    if (x === 4) Promise.reject(new URIError('forgotten'));
    if (x > 1) await new Promise((wake) => setTimeout(wake, 200));
    return x;
  }`);
  const outcomes = [];
  for (const x of [1, 2, 3, 4, 6]) outcomes.push(await evaluate([x]).catch((error) => error.name));
  expect(outcomes).toEqual([1, 2, 'RangeError', 'URIError', 6]);
});
