import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { measures } from '../../src/index.js';
import { readStatus, resumableIntegrate } from '../../src/node/index.js';
import { scratch } from './helpers.js';

const refuse = (code) => {
  throw Object.assign(new Error(code), { code });
};

test('a run outlasts refused renames, and a directory that cannot be synced', async () => {
  const { renameSync } = fs;
  let renames = 0;
  vi.spyOn(fs, 'fsyncSync').mockImplementation(() => refuse('EINVAL'));
  vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => (++renames % 2 ? refuse('EPERM') : renameSync(from, to)));
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  const directory = scratch();
  await resumableIntegrate({ over: measures.box([[0, 1]]), f: ([x]) => x, maxEvaluations: 4, directory });
  expect(fs.fsyncSync).toHaveBeenCalled();
  expect(fs.renameSync).toHaveBeenCalled();
  expect(readStatus(directory)).toMatchObject({ state: 'finished', evaluations: 4 });
});
