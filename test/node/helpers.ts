import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder holding `files`, removed when the test ends. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'frugal-bayes-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export function closing(evaluator) {
  onTestFinished(() => evaluator.close());
  return evaluator;
}

export const rejection = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`expected a rejection, got ${value}`)),
    (error) => error,
  );

/** A zombie has ended, though nobody has collected it yet. */
export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export const PATIENT = { timeout: 30_000, interval: 20 };
