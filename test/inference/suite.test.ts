import { expect, test } from 'vitest';
import { runOnce } from '../../bench/posteriors/run.js';
import { standard } from '../../bench/posteriors/standard.js';
import { seed } from './helpers.js';

test.each(['gauss4', 'banana2', 'ring2', 'wall3'])('%s converges and passes the score', async (name) => {
  const outcome = await runOnce(name, standard[name](seed), seed, {});
  expect(outcome, JSON.stringify(outcome)).toMatchObject({ ok: true, claimedConverged: true });
});
