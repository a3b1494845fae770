import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

/** Builds the command for one test file, apart from dist/ but where it finds node_modules. */
export function useCommand() {
  mkdirSync('build', { recursive: true });
  const folder = mkdtempSync(resolve('build/command-'));
  const outfile = join(folder, 'main.mjs');
  const options = { bundle: true, packages: 'external', format: 'esm', platform: 'node' };
  beforeAll(() => build({ entryPoints: ['src/cli/main.ts'], outfile, ...options }));
  afterAll(() => rmSync(folder, { recursive: true }));

  /** Resolves when it ends. It leads a process group, as in a terminal. `prefix` is a launcher's words. */
  return (cwd, line, prefix = []) => {
    const [file, ...args] = [...prefix, process.execPath, outfile, ...line.split(' ')];
    const child = spawn(file, args, { cwd, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const ended = new Promise((done) => child.on('close', (code) => done({ code, ...output })));
    const json = async (code = 0) => {
      expect((await ended).code, output.stderr).toBe(code);
      return JSON.parse(output.stdout);
    };
    return Object.assign(ended, { child, json });
  };
}

/** The whole lines of a file that may be missing or growing. */
export const linesOf = (...path) =>
  existsSync(join(...path))
    ? readFileSync(join(...path), 'utf8')
        .split('\n')
        .slice(0, -1)
    : [];

export const evaluationsIn = (...directory) =>
  linesOf(...directory, 'journal.jsonl')
    .map((line) => JSON.parse(line))
    .filter((entry) => entry.point);

/** Normal about (1, −2) with sd 0.5, in a box of area 100. */
export const PARAMETERS = { a: [-5, 5], b: [-5, 5] };
export const NORMAL = '-2 * (a - 1) ** 2 - 2 * (b + 2) ** 2';

export function expectNormal({ converged, summary: { a, b }, logEvidence }) {
  expect(converged).toBe(true);
  for (const error of [a.mean - 1, b.mean + 2, a.sd - 0.5, b.sd - 0.5]) expect(Math.abs(error)).toBeLessThan(0.05);
  expect(logEvidence.value).toBeCloseTo(Math.log(Math.PI / 200), 1);
}
