import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { closable } from '../../src/node/evaluator.js';

// Every evaluator, the model server's included, takes its clock from `closable`.
test.each([
  [undefined, 'answered'],
  [400, 'answered'],
  [300, 'TimeoutError'],
])('with a timeout of %s, a call that takes 350 s ends as: %s', async (timeout, outcome) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'setInterval', 'clearInterval', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const call = (_, signal) =>
    new Promise<number>((resolve, reject) => {
      setTimeout(() => resolve(1), 350_000);
      signal.addEventListener('abort', () => reject(signal.reason));
    });
  const ended = closable({ identity: { facts: {} }, timeout, call })([0]).then(
    () => 'answered',
    (error) => error.name,
  );
  await nextTurn();
  await vi.advanceTimersByTimeAsync(351_000);
  expect(await ended).toBe(outcome);
});
