import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { integrate, measures } from '../../src/index.js';
import { programEvaluator, readResult, readStatus, resumableIntegrate } from '../../src/node/index.js';
import { closing, rejection, scratch } from './helpers.js';

const shell = (script, options = {}) =>
  closing(programEvaluator(['sh', '-c', script], { persistent: true, input: 'numbers', ...options }));

async function inTurn(evaluate, xs = [1, 2, 3]) {
  const outcomes = [];
  for (const x of xs) outcomes.push(await evaluate([x]).catch((error) => error.name));
  return outcomes;
}

describe.each([true, false])('a reply that names its request, persistent: %s', (persistent) => {
  test('is found among any chatter', async () => {
    const script = `echo 8; while read x; do
      echo 50; echo $x; echo "@reply 1$x = 9"; sleep 0.02; printf 'working 3'; echo "@reply $x = -$x"; echo 7; done; echo 6`;
    expect(await inTurn(shell(script, { persistent }))).toEqual([-1, -2, -3]);
  });

  test('is shown if it holds no value', async () => {
    const error = await rejection(shell('while read x; do echo "@reply $x = None"; done', { persistent })([1]));
    expect(error).toMatchObject({ name: 'OutputError', message: expect.stringContaining('= None') });
  });

  test('may hold 100,000 numbers', async () => {
    const script = `while read x; do printf "@reply $x ="; seq -f ' %.17e' 100000 | tr -d '\\n'; echo; done`;
    const output = await shell(script, { persistent })([1]);
    expect([output.length, output[0], output.at(-1)]).toEqual([100_000, 1, 100_000]);
  });
});

describe('bare values', () => {
  test('the first process is counted, and the second is kept', async () => {
    const cwd = scratch();
    expect(await inTurn(shell('echo >> starts; while read x; do echo $x; done', { cwd }))).toEqual([1, 2, 3]);
    expect(readFileSync(join(cwd, 'starts'), 'utf8')).toBe('\n\n');
  });

  test('a number printed at the start is shown, in every slot', async () => {
    const evaluate = shell('echo 8; while read x; do sleep 0.05; echo $x.25; done');
    for (const error of await Promise.all([1, 2, 3].map((x) => rejection(evaluate([x])))))
      expect(error).toMatchObject({ name: 'SetupError', message: expect.stringContaining('the line "8"') });
  });

  test('a number printed long before the value is not taken for it', async () => {
    const error = await rejection(shell('while read x; do echo 8; sleep 2.5; echo $x.25; done')([1]));
    expect(error.message).toContain('the line "8"');
  });

  test('a number printed before a crash is no value', async () => {
    for (const script of ['echo 8; read x; exit 1', 'while read x; do echo 8; exit 1; done'])
      expect(await inTurn(shell(script), [1])).toEqual(['CrashError']);
  });

  test.each([
    ['prints two numbers on a line mid-run', 'while read x; do [ $x = 2 ] && echo 50.0 0.0; sleep 0.02; echo $x; done'],
    ['fails at the end of its input', 'while :; do read x || exit 1; echo $x; done'],
    ['ignores the end of its input', 'while read x; do echo $x; done; sleep 100'],
    ['prints as NumPy does', 'while read x; do echo "np.float64($x.0)"; done'],
  ])('a program that %s works', async (_, script) => expect(await inTurn(shell(script))).toEqual([1, 2, 3]));

  test('a reply that is unreadable or unflushed does not hang', async () => {
    const [unreadable, unflushed] = await Promise.all([
      rejection(shell('while read x; do echo "logL: $x"; done')([1])),
      shell('x=$(cat); echo $x')([1]),
    ]);
    expect(unreadable).toMatchObject({ name: 'OutputError', message: expect.stringContaining('logL: 1') });
    expect(unflushed).toBe(1);
  });

  test('a stray number mid-run ends the run, and no shifted value outlasts it', async () => {
    const script = `n=0; while read x; do n=$((n + 1)); [ $n = 3 ] && [ ! -e "$QUIET" ] && echo 8; sleep 0.03; echo $x; done`;
    const settings = { over: measures.box([[0, 1]]), maxEvaluations: 8, seed: 1 };
    const directory = scratch();
    const error = await rejection(resumableIntegrate({ ...settings, directory, f: shell(script) }));
    expect(error.message).toMatch(/the line "8".*withdrawn/);
    expect([error.records.length, readStatus(directory).evaluations]).toEqual([1, 1]);
    const f = shell('while read x; do echo $x; done');
    const { nodes, values } = await resumableIntegrate({ ...settings, directory, f, sameModel: true });
    expect([nodes.length, values.flat()]).toEqual([8, nodes.flat()]);
    await expect(integrate({ ...settings, f: shell(script) })).rejects.toThrow('the line "8"');
  });

  describe('of a process that ends before they can be counted', () => {
    const settings = { over: measures.box([[0, 1]]), method: 'monte-carlo', maxEvaluations: 8, seed: 1 };
    /** The program gives x at x. `at` has what it does first at the nth point that it has met. */
    const program = (at) => `while read x; do grep -qx $x seen || echo $x >> seen; echo >> calls
      case $(grep -nx $x seen) in ${Object.entries(at)
        .map(([n, action]) => `${n}:*) ${action};;`)
        .join(' ')} esac
      sleep 0.02; echo $x; done`;
    const once = (action) => `[ -e done ] || { touch done; ${action}; }`;

    test.each([
      ['a stray number, and later a crash', { 3: once('echo 8'), 5: 'exit 1' }],
      ['a stray number, and later a crash that does not recur', { 3: '[ -e done ] || echo 8', 5: once('exit 1') }],
      ['a stray number, and later a clean exit', { 3: once('echo 8'), 5: 'exit 0' }],
      ['a stray number, and later a timeout', { 3: '[ -e done ] || echo 8', 5: once('sleep 100') }],
      ['a number as it crashes', { 4: 'echo 8; exit 1' }],
      ['a number as it crashes at the last point', { 8: 'echo 8; sleep 0.05; exit 1' }],
    ])('are withdrawn after %s', async (_, at) => {
      const directory = scratch();
      const f = shell(program(at), { cwd: scratch({ seen: '' }), timeout: 1 });
      const error = await rejection(resumableIntegrate({ ...settings, directory, f }));
      expect(error.message).toMatch(/stray number.*withdrawn/s);
      expect(readStatus(directory)).toMatchObject({ evaluations: error.records.length, failures: 0 });
      const { nodes, values } = await readResult(directory);
      expect(nodes.length).toBeGreaterThan(0);
      expect(values.flat()).toEqual(nodes.flat());
    });

    test.each([
      ['a crash, for one more call', { 4: 'exit 1' }, [1, 2, 3, 'CrashError', 5], 6],
      [
        'a breakdown',
        { 4: 'touch down; exit 1', '*': '[ -e down ] && exit 1' },
        [1, 2, 3, 'CrashError', 'CrashError'],
        11,
      ],
      ['no fault, for no more calls', {}, [1, 2, 3, 4, 5], 5],
    ])('are kept after %s', async (_, at, outcomes, calls) => {
      const cwd = scratch({ seen: '' });
      const evaluate = shell(program(at), { cwd });
      expect(await inTurn(evaluate, [1, 2, 3, 4, 5])).toEqual(outcomes);
      await evaluate.confirm();
      expect(readFileSync(join(cwd, 'calls'), 'utf8')).toHaveLength(calls);
    });

    test('are kept if the model is noisy', async () => {
      const noisy =
        'while read x; do [ $x = 4 ] && exit 1; echo >> calls; echo $x.$(($(wc -l < calls) * 7 % 10)); done';
      const evaluate = shell(noisy, { cwd: scratch() });
      expect((await inTurn(evaluate, [1, 2, 3, 4, 5])).map(Math.floor)).toEqual([1, 2, 3, Number.NaN, 5]);
      await evaluate.confirm();
    });
  });
});
