import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { register } from 'node:module';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, inject, onTestFinished, vi } from 'vitest';
import { execute } from '../../src/cli/execute.js';

/** Adds `json`, which expects an exit code and reads the output. */
function withJSON(ended) {
  const json = async (wanted = 0) => {
    const { code, stdout, stderr } = await ended;
    expect(code, stderr).toBe(wanted);
    return JSON.parse(stdout);
  };
  return Object.assign(ended, { json });
}

// Node loads a module once. Each command must get a model as it now is, as a new process would.
const RELOAD = `import { statSync } from 'node:fs';
  export const resolve = (name, context, next) =>
    next(/^file:.*frugal-bayes-test-.*mjs$/.test(name) ? name + '?' + statSync(new URL(name)).mtimeMs : name, context);`;
register(`data:text/javascript,${encodeURIComponent(RELOAD)}`);

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

async function executeIn(cwd, line) {
  const output = { stdout: '', stderr: '' };
  const spies = Object.keys(output).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  const [home, listeners] = [process.cwd(), SIGNALS.flatMap((name) => process.listeners(name))];
  process.chdir(cwd);
  try {
    return { code: await execute(line.split(' ')), ...output };
  } finally {
    process.chdir(home);
    for (const spy of spies) spy.mockRestore();
    for (const name of SIGNALS)
      for (const listener of process.listeners(name)) if (!listeners.includes(listener)) process.off(name, listener);
  }
}

/** The command in this process, whose code the engine has optimised already. One at a time. */
export const command = (cwd, line) => withJSON(executeIn(cwd, line));

const MAIN = join(inject('compiled'), 'command/main.js');

/** The command in a process that leads a group, as in a terminal. `prefix` is a launcher's words. */
export function launch(cwd, line, prefix = []) {
  const options = { bundle: true, splitting: true, packages: 'external', format: 'esm' };
  if (!existsSync(MAIN)) buildSync({ entryPoints: ['src/cli/main.ts'], outdir: dirname(MAIN), ...options });
  const [file, ...args] = [...prefix, process.execPath, MAIN, ...line.split(' ')];
  const child = spawn(file, args, { cwd, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const ended = new Promise((done) => child.on('close', (code) => done({ code, ...output })));
  return Object.assign(withJSON(ended), { child });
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
