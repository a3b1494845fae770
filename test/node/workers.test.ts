import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isLost } from '../../src/active/driver.js';
import { workerEvaluator } from '../../src/node/workers.js';
import { closing, rejection, scratch } from './helpers.js';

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
  const evaluate = inWorkers(`import { threadId } from 'node:worker_threads';
    export default ({ begun }) => {
      Atomics.add(begun, 0, 1);
      while (Atomics.load(begun, 0) < 3) Atomics.wait(begun, 1, 0, 5);
      return threadId;
    }`);
  const round = () => {
    const begun = new Int32Array(new SharedArrayBuffer(8));
    return Promise.all([1, 2, 3].map(() => evaluate({ begun })));
  };
  expect(new Set([...(await round()), ...(await round())]).size).toBe(3);
});

test('a throw, an exit and an endless loop each fail only their own call', async () => {
  const source = `export default ([x]) => {
    if (x === 1) throw Object.assign(new Error('stiff'), { name: 'SolverError' });
    if (x === 2) process.exit(3);
    while (x === 3);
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
