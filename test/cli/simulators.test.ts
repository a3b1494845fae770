import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readResult } from '../../src/node/status.js';
import { scratch } from '../node/helpers.js';
import { command, evaluationsIn, linesOf } from './command.js';

const TIMES = [0, 1, 2, 3, 4, 5];
const COUNTS = [4.9, 3.8, 3.1, 2.1, 1.9, 1.3];
const curve = (a, k) => TIMES.map((t) => a * Math.exp(-k * t));
const DECAY = `echo >> calls; awk '{ for (t = 0; t < 6; t++) printf "%.17g ", $1 * exp(-$2 * t); print "" }'`;
const table = (counts) =>
  `t;Count [1/s];error\r\n${counts.map((y, t) => `${t};${y};0.2\r\n`).join('')}`.replaceAll('.', ',');
const yaml = (
  upper = 1,
  rest = 'program: [sh, decay.sh]\ninput: numbers',
) => `parameters: { a: [0, 10], k: [0, ${upper}] }
logLikelihood: { type: gaussian, observed: { file: data.csv, column: count }, sd: { column: error } }
seed: 1
${rest}`;

/** Compares with a sum over a grid. */
function expectFit({ converged, summary, logEvidence }, counts, upper = 1) {
  const n = 120;
  let [mass, first, second] = [0, 0, 0];
  for (let i = 0; i < n * n; i++) {
    const [a, k] = [(10 * ((i % n) + 0.5)) / n, (upper * (Math.floor(i / n) + 0.5)) / n];
    const terms = curve(a, k).map((y, t) => Math.exp(-((y - counts[t]) ** 2) / 0.08) / Math.sqrt(0.08 * Math.PI));
    const weight = terms.filter(Number.isFinite).reduce((x, y) => x * y) / n ** 2;
    [mass, first, second] = [mass + weight, first + weight * k, second + weight * k * k];
  }
  const sd = Math.sqrt(second / mass - (first / mass) ** 2);
  expect(converged).toBe(true);
  expect(Math.abs(summary.k.mean - first / mass)).toBeLessThan(0.15 * sd);
  expect(Math.abs(logEvidence.value - Math.log(mass))).toBeLessThan(0.2);
}

test('new data or a new prior costs a handful of calls, in the same directory or by --previous', async () => {
  const cwd = scratch({ 'm.yaml': yaml(), 'decay.sh': DECAY, 'data.csv': table(COUNTS) });
  const run = async (line, code = 0) => {
    const before = linesOf(cwd, 'calls').length;
    const ended = command(cwd, `${line} --json`);
    return { ...(await ended.json(code)), ...(await ended), calls: linesOf(cwd, 'calls').length - before };
  };
  expectFit(await run('run m.yaml'), COUNTS);
  const old = evaluationsIn(cwd, 'm.run');

  const counts = [5.3, 3.9, 'NA', 2.2, 1.4, 1.1];
  writeFileSync(join(cwd, 'data.csv'), table(counts));
  const [beside, inPlace] = [await run('run m.yaml --out next --previous m.run'), await run('run m.yaml')];
  for (const again of [beside, inPlace]) {
    expectFit(again, counts);
    expect(again.calls).toBeLessThanOrEqual(6);
  }
  expect(inPlace.stderr).toContain('The likelihood or its data have changed');
  expect(evaluationsIn(cwd, 'm.run').slice(0, old.length)).toEqual(old);

  // Another prior, taken up by a command that makes no result: the saved one must not be shown for it.
  writeFileSync(join(cwd, 'm.yaml'), yaml(0.5));
  await run('ask m.yaml --pending');
  expect((await run('status m.run')).state).toBe('unfinished');
  expect((await readResult(join(cwd, 'm.run'))).priors.k.upper).toBe(0.5);
  const narrower = await run('run m.yaml');
  expectFit(narrower, counts, 0.5);
  expect(narrower.calls).toBeLessThanOrEqual(6);
  expect(linesOf(cwd, 'm.run/journal.jsonl').filter((line) => line.includes('"observed"'))).toHaveLength(3);

  writeFileSync(join(cwd, 'data.csv'), table(COUNTS.slice(1)));
  expect(await run('run m.yaml', 2)).toMatchObject({ calls: 0, error: expect.stringContaining('gave 6 outputs') });
  writeFileSync(join(cwd, 'data.csv'), table(COUNTS));
  writeFileSync(join(cwd, 'decay.sh'), DECAY.replace('* t)', '* t) + (t == 3)'));
  expect((await run('run m.yaml', 2)).error).toMatch(/model has changed .* as number 4/);
  writeFileSync(join(cwd, 'm.yaml'), 'parameters: { a: [0, 10], k: [0, 1] }');
  expect((await run('ask m.yaml', 2)).error).toContain("holds a simulator's output");
  expect((await run('tell m.yaml m.run/evaluations.csv --out scalar', 2)).error).toContain('cannot tell which');
});

test('outputs go through ask and tell, and a first attempt of the wrong length is no obstacle', async () => {
  const cwd = scratch({ 'm.yaml': yaml(), 'decay.sh': 'echo 1 2 3', 'data.csv': table(COUNTS) });
  expect((await command(cwd, 'run m.yaml --json').json(1)).error).toContain('gave 3 outputs');
  writeFileSync(join(cwd, 'decay.sh'), DECAY);
  const [header, ...rows] = (await command(cwd, 'ask m.yaml --count 3').then(({ stdout }) => stdout))
    .trim()
    .split('\n');
  expect(header).toBe('a,k,output1,output2,output3,output4,output5,output6');
  const points = rows.map((row) => row.split(',', 2).map(Number));
  const filled = points.map((point, row) => [...point, ...(row === 2 ? ['nan'] : curve(...point))]);
  writeFileSync(join(cwd, 'done.csv'), [header, ...filled].join('\n'));
  expect(await command(cwd, 'tell m.yaml done.csv --json').json()).toMatchObject({ added: 3, failures: 1, pending: 0 });
  expectFit(await command(cwd, 'run m.yaml --json').json(), COUNTS);
});

test('a program of whitened residuals needs one line, and is told so', async () => {
  const bare = 'parameters: { a: [-5, 5] }\nprogram: [sh, r.sh]\ninput: numbers\nseed: 1\n';
  const cwd = scratch({
    'bare.yaml': bare,
    'm.yaml': `${bare}logLikelihood: gaussian`,
    'r.sh': `awk '$1 > 3 { print "nan"; exit } { printf "%.17g %.17g\\n", $1 - 1, $1 + 1 }'`,
  });
  expect((await command(cwd, 'check bare.yaml --at [0] --json').json(1)).error.message).toContain(
    'logLikelihood: gaussian',
  );
  const { summary, logEvidence } = await command(cwd, 'run m.yaml --json').json();
  expect(summary.a.sd).toBeCloseTo(Math.SQRT1_2, 1);
  expect(logEvidence.value).toBeCloseTo(-1 + Math.log(Math.sqrt(Math.PI) / (20 * Math.PI)), 1);
  writeFileSync(join(cwd, 'r.sh'), 'echo 1; echo 2');
  expect((await command(cwd, 'check m.yaml --json').json(1)).error.message).toContain('all on one line');
});

test("a module's simulator runs in workers without the nuisance parameters, and its likelihood here", async () => {
  const source = (shift) => `import { isMainThread } from 'node:worker_threads';
    export default { parameters: { a: [0, 10], k: [0, 1], sd: [0.1999, 0.2001] }, nuisance: ['sd'], seed: 1,
      simulate({ a, k, ...rest }) {
        if (isMainThread || 'sd' in rest) throw new Error('misplaced');
        return { output: Float64Array.from([${TIMES}], (t) => a * Math.exp(-k * t)), derived: { life: 1 / k } };
      },
      logLikelihood({ sd }, { output }) {
        if (!isMainThread) throw new Error('misplaced');
        return [${COUNTS}].reduce((sum, y, t) => sum - ((y + ${shift} - output[t]) / sd) ** 2 / 2 - Math.log(sd * ${Math.sqrt(2 * Math.PI)}), 0);
      } }`;
  const cwd = scratch({ 'm.mjs': source(0) });
  const first = await command(cwd, 'run m.mjs --json').json();
  expectFit(first, COUNTS);
  expect(first.derived.life.median).toBeCloseTo(1 / first.summary.k.median, 1);
  expect(linesOf(cwd, 'm.run/evaluations.csv')[0]).toMatch(/^a,k,output1,.*,derived\.life$/);
  const draws = readFileSync(join(cwd, 'm.run/draws.csv'), 'utf8');
  await command(cwd, 'report m.run --json').json();
  expect(readFileSync(join(cwd, 'm.run/draws.csv'), 'utf8') === draws).toBe(true);

  writeFileSync(join(cwd, 'm.mjs'), source(0.3));
  expect((await command(cwd, 'report m.run --json').json()).logEvidence).toEqual(first.logEvidence);
  expect(linesOf(cwd, 'm.run/draws.csv')[0]).not.toContain('logPosterior');
  const second = await command(cwd, 'run m.mjs --json').json();
  expectFit(
    second,
    COUNTS.map((y) => y + 0.3),
  );
  // The returned quantity is learned again where the mass now is, which takes calls of its own.
  expect(second.evaluations - first.evaluations).toBeLessThanOrEqual(8);
});

test('a probability of failure, then with another threshold from the same calls', async () => {
  const model = (limit) => `over: { load: { normal: [0, 1] }, wind: { normal: [0, 1] } }
program: [awk, '{ printf "%.17g\\n", 3 * $1 + 4 * $2 }']
input: numbers
f: output[0] > ${limit}
tolerance: 0.001
seed: 1`;
  const cwd = scratch({ 'm.yaml': model(10) });
  const first = await command(cwd, 'integrate m.yaml --json').json();
  writeFileSync(join(cwd, 'm.yaml'), model(5));
  const second = await command(cwd, 'integrate m.yaml --json').json();
  // Φ(−2) and Φ(−1).
  expect([first.value, second.value]).toEqual([expect.closeTo(0.02275, 2), expect.closeTo(0.15866, 2)]);
  expect(second.evaluations - first.evaluations).toBeLessThanOrEqual(6);
  expect(await command(cwd, 'tell m.yaml m.run --out told --json').json()).toMatchObject({ added: second.evaluations });
});
