import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Random } from '../../src/numerics/random.js';
import { isRunning, PATIENT, scratch } from '../node/helpers.js';
import { command, evaluationsIn, expectNormal, launch, linesOf, PARAMETERS } from './command.js';

test('after SIGKILLs at random moments, the result is that of an unbroken run', async () => {
  const cwd = scratch({
    'model.mjs': `import { appendFileSync } from 'node:fs';
      export default {
        parameters: ${JSON.stringify(PARAMETERS)},
        seed: 1,
        maxEvaluations: 24,
        tolerance: 1e-9,
        async logLikelihood({ a, b }) {
          appendFileSync('calls', JSON.stringify({ a, b }) + '\\n');
          await new Promise((wake) => setTimeout(wake, 20));
          return -Math.cosh(a - 1) - 2 * (b - Math.sin(2 * a)) ** 2;
        },
      };`,
  });
  const random = new Random(1);
  for (let kill = 0; kill < 4; kill++) {
    const stored = evaluationsIn(cwd, 'model.run');
    const before = linesOf(cwd, 'calls').length;
    const run = launch(cwd, 'run model.mjs --same-model');
    // One kill falls in the start-up; the others within two calls of the second call.
    if (kill === 2) await sleep(400 * random.uniform());
    else
      await vi.waitFor(() => expect(linesOf(cwd, 'calls').length).toBeGreaterThan(before + 1), {
        ...PATIENT,
        interval: 2,
      });
    await sleep(40 * random.uniform());
    run.child.kill('SIGKILL');
    await run;
    const calls = linesOf(cwd, 'calls');
    const kept = evaluationsIn(cwd, 'model.run').map(({ point }) => JSON.stringify(point));
    expect(kept).toEqual(expect.arrayContaining(calls.filter((call) => call !== calls.at(-1))));
    expect(calls.slice(before).filter((call) => kept.slice(0, stored.length).includes(call))).toEqual([]);
    if (kill === 1) appendFileSync(join(cwd, 'model.run/journal.jsonl'), '{"point":{"a":0.12');
  }
  for (const out of ['model.run', 'whole']) {
    expect(await command(cwd, `run model.mjs --out ${out} --json`).json(3)).toMatchObject({ evaluations: 24 });
  }
  const resultIn = (directory) => readFileSync(join(cwd, directory, 'result.json'), 'utf8');
  expect(resultIn('model.run')).toBe(resultIn('whole'));
});

/** A program whose calls hang, with a child of their own, once four have begun and until there is a file `go`. */
const hanging = () =>
  scratch({
    'model.json': JSON.stringify({ parameters: PARAMETERS, program: ['sh', 'model.sh'], input: 'numbers', seed: 1 }),
    'model.sh': `echo >> begun
      if [ ! -e go ] && [ $(wc -l < begun) -gt 4 ]; then sleep 100 & echo $$ $! >> hung; wait; fi
      awk '{ printf "%.17g\\n", -2 * ($1 - 1) ^ 2 - 2 * ($2 + 2) ^ 2 }'`,
  });

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGKILL', null],
])('%s to the whole group leaves no orphan, and no failure to learn', async (signal, code) => {
  const cwd = hanging();
  const run = launch(cwd, 'run model.json --concurrency 2 --json');
  await vi.waitFor(() => expect(linesOf(cwd, 'hung')).toHaveLength(2), PATIENT);
  const { length } = evaluationsIn(cwd, 'model.run');
  if (signal === 'SIGINT') {
    const status = await command(cwd, 'status model.run --json').json();
    expect(status).toMatchObject({
      state: 'running',
      evaluations: length,
      pending: 2,
      process: { pid: run.child.pid },
    });
    expect(await command(cwd, 'report model.run --json').json()).toMatchObject({ evaluations: length });
    expect(await command(cwd, 'run model.json')).toMatchObject({ code: 2, stderr: expect.stringContaining('in use') });
  }
  process.kill(-run.child.pid, signal);
  if (code) expect(await run.json(code)).toMatchObject({ converged: false, evaluations: length, failures: 0 });
  const pids = linesOf(cwd, 'hung').flatMap((line) => line.split(' '));
  await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), PATIENT);
  expect(existsSync(join(cwd, 'model.run/lock'))).toBe(code === null);
  if (code) return;
  writeFileSync(join(cwd, 'go'), '');
  const resumed = await command(cwd, 'run model.json --concurrency 3 --json').json();
  expectNormal(resumed);
  expect(resumed.failures).toBe(0);
});

test('when the disk takes no more, the run stops with the cause, and later resumes', async () => {
  const cwd = scratch({ 'model.mjs': 'export default { over: { kind: "box", bounds: [[0, 1]] }, f: ([x]) => x }' });
  const line = 'integrate model.mjs --max-evaluations 30 --json';
  const { error } = await launch(cwd, line, ['sh', '-c', 'ulimit -f 4; exec "$@"', 'sh']).json(1);
  expect(error).toMatch(/cannot write to .*journal.jsonl \(EFBIG/);
  expect((await command(cwd, 'status model.run --json').json()).evaluations).toBeGreaterThan(3);
  expect(await command(cwd, line).json()).toMatchObject({ evaluations: 30, value: expect.closeTo(0.5, 4) });
});

test('a file-size limit at the result is named, and leaves no draft', async () => {
  const cwd = scratch({ 'm.mjs': 'export default { parameters: { a: [-5, 5] }, logLikelihood: ({ a }) => -a * a }' });
  const { error } = await launch(cwd, 'run m.mjs --json', ['sh', '-c', 'ulimit -f 40; exec "$@"', 'sh']).json(1);
  expect(error).toMatch(/result.json \(EFBIG: .*ulimit -f.*safe in the journal/);
  expect(readdirSync(join(cwd, 'm.run')).filter((name) => name.endsWith('.tmp'))).toEqual([]);
});

test('with too few descriptors for the slots, calls are lost and none fails', async () => {
  const program = ['sh', '-c', 'read x; sleep 0.1; echo $x'];
  const settings = { over: [[0, 1]], program, input: 'numbers', maxEvaluations: 40, method: 'monte-carlo' };
  const cwd = scratch({ 'm.json': JSON.stringify(settings) });
  const run = launch(cwd, 'integrate m.json --concurrency 40 --json', ['sh', '-c', 'ulimit -n 100; exec "$@"', 'sh']);
  expect(await run.json()).toMatchObject({ evaluations: 40, failures: 0 });
  expect((await run).stderr).toContain('ulimit -n');
});

test.each([
  ['throws', 'execFileSync'],
  ['gives NaN', 'spawnSync'],
])('SIGHUP under nohup is ignored; Ctrl-C is not the failure of a main-thread model that then %s', async (_, start) => {
  const cwd = scratch({
    'm.mjs': `import { ${start} } from 'node:child_process';
      const script = 'trap "exit 1" INT; echo >> calls; [ $(wc -l < calls) = 3 ] && { echo >> hung; sleep 100; }; echo 1';
      export default { parameters: { a: [-5, 5] }, logLikelihood({ a }) {
        if (a > 0) process.kill(process.pid, 'SIGHUP');
        const done = ${start}('sh', ['-c', script]);
        return -a * a * parseFloat(done.stdout ?? done);
      } }`,
  });
  const run = launch(cwd, 'run m.mjs --main-thread --seed 1 --json', ['nohup']);
  await vi.waitFor(() => expect(linesOf(cwd, 'hung')).toHaveLength(1), PATIENT);
  await sleep(200);
  process.kill(-run.child.pid, 'SIGINT');
  expect(await run.json(130)).toMatchObject({ evaluations: 2, failures: 0 });
});
