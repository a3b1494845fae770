import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseArguments } from '../../src/cli/arguments.js';
import { scratch } from '../node/helpers.js';
import { command, evaluationsIn, expectNormal, launch, linesOf, NORMAL, PARAMETERS } from './command.js';

const moduleWith = (body, rest = '') =>
  `export default { parameters: ${JSON.stringify(PARAMETERS)}, logLikelihood({ a, b }) { ${body} }${rest} }`;

test('the starters work as they are, and init overwrites nothing', async () => {
  const cwd = scratch();
  for (const line of ['init', 'init javascript js']) expect((await command(cwd, line)).code).toBe(0);
  expect(await command(cwd, 'init')).toMatchObject({ code: 2, stderr: expect.stringContaining('exists already') });
  const at = '--at {"slope":2,"intercept":1} --json';
  const checked = await command(cwd, `check model.yaml ${at}`).json();
  const value = [1, 3, 5, 7, 9, 11, 13, 15];
  // The squared residuals sum to 0.33, and the best sigma is the root of their mean.
  const logLikelihood = expect.closeTo(-4 - 4 * Math.log((2 * Math.PI * 0.33) / 8), 0);
  expect(checked).toMatchObject({ stdin: '{"slope":2,"intercept":1}\n', value, outputs: 8, logLikelihood });
  expect(await command(cwd, `check js/model.mjs ${at}`).json()).toMatchObject({ value, logLikelihood });

  const { code, stdout, stderr } = await command(cwd, 'run model.yaml --seed 1');
  expect(code).toBe(0);
  expect(stdout).toMatch(/slope +(1\.99|2\.00)/);
  expect(stderr).toMatch(/^\S+Z \d+ evaluations, 0 failed, best [-\d.]+, error \S+ \(tolerance \S+\)$/m);
  expect(stderr).not.toMatch(/[^\P{Cc}\n]/u);
  const written = ['draws.csv', 'evaluations.csv', 'journal.jsonl', 'progress.json', 'report.html', 'result.json'];
  expect(readdirSync(join(cwd, 'model.run')).sort()).toEqual(written);

  rmSync(join(cwd, 'model.py'));
  const { files } = await command(cwd, 'report model.run --export stan --export getdist --draws 50 --json').json();
  expect(files).toEqual(expect.arrayContaining(['stan.csv', 'getdist.txt']));
  expect(linesOf(cwd, 'model.run/draws.csv')).toHaveLength(51);
  expect((await command(cwd, 'report model.run --export excel --json').json(2)).error).toContain('"getdist"');
});

test('a budget that is too small exits with 3; raising it in the module goes on; another model is refused', async () => {
  const body = `return ${NORMAL}`;
  const cwd = scratch({ 'm.mjs': moduleWith(`console.log('chatter'); ${body}`, ', seed: 1, maxEvaluations: 5') });
  expect(await launch(cwd, 'run m.mjs --json').json(3)).toMatchObject({ converged: false, evaluations: 5 });
  const report = readFileSync(join(cwd, 'm.run/report.html'), 'utf8');
  expect(report).toContain('frugal-bayes run m.mjs --out m.run --max-evaluations 10');
  const first = evaluationsIn(cwd, 'm.run');
  writeFileSync(join(cwd, 'm.mjs'), moduleWith(body, ', seed: 1, maxEvaluations: 500, concurrency: 2'));
  expectNormal(await command(cwd, 'run m.mjs --json').json());
  expect(evaluationsIn(cwd, 'm.run').slice(0, 5)).toEqual(first);

  writeFileSync(join(cwd, 'm.mjs'), moduleWith('return 0'));
  expect((await command(cwd, 'run m.mjs --json').json(2)).error).toContain('the file m.mjs');
  writeFileSync(join(cwd, 'm.mjs'), moduleWith(body));
  const again = await command(cwd, 'run m.mjs --out next --seed 2 --previous m.run/evaluations.csv --json').json();
  expectNormal(again);
  const { runs } = await command(cwd, 'compare m.run next --html both.html --json').json();
  expect(runs[1].logBayesFactor.value).toBeCloseTo(0, 1);
  expect(readFileSync(join(cwd, 'both.html'), 'utf8')).toContain('<svg');
  const old = evaluationsIn(cwd, 'm.run').map(({ point, value }) => ({ point, value }));
  expect(evaluationsIn(cwd, 'next').slice(0, old.length)).toEqual(old);
});

test('a model that always throws fails with its own words; bad input touches no directory', async () => {
  const cwd = scratch({ 'typo.mjs': moduleWith('return Math.sqr(a)'), 'bad.json': '{"parameters": {"a": [1, 0]}}' });
  expect((await command(cwd, 'run typo.mjs --json').json(1)).error).toContain('Math.sqr is not a function');
  expect((await command(cwd, 'run bad.json --json').json(2)).error).toContain('bad.json: parameters.a: lower (1)');
  expect(existsSync(join(cwd, 'bad.run'))).toBe(false);
});

test('ask and tell carry an integral through a spreadsheet', async () => {
  const cwd = scratch({ 'lab.yaml': 'over:\n  "=μ, \\"m\\"": [0, 1]\nmaxEvaluations: 8\nseed: 1' });
  const save = (points, digits) => {
    const rows = points.map(([x]) => `${x ** 2};${x.toPrecision(digits)}`.replaceAll('.', ','));
    writeFileSync(join(cwd, 'done.csv'), `\ufeffMonday\r\nValue;"'=μ, ""m"""\r\n${rows.join('\r\n')}\r\n;\r\n`);
  };
  const { stdout } = await command(cwd, 'ask lab.yaml --count 3');
  const [header, ...rows] = stdout.trimEnd().split('\n');
  expect(header).toBe('"\'=μ, ""m""",value');
  let points = rows.map((row) => [Number.parseFloat(row)]);
  expect(await command(cwd, 'ask lab.yaml --pending --json').json()).toEqual({ points, finished: false });

  save(points, 3);
  expect((await command(cwd, 'tell lab.yaml done.csv --json').json(2)).error).toMatch(/line 3.*--rounded/);
  expect(await command(cwd, 'tell lab.yaml done.csv --rounded --json').json()).toMatchObject({ added: 3, pending: 0 });
  for (const told = points; ; ) {
    ({ points } = await command(cwd, 'ask lab.yaml --count 8 --json').json());
    if (points.length === 0) break;
    told.push(...points);
    save(told, 9);
    expect(await command(cwd, 'tell lab.yaml done.csv --json').json()).toMatchObject({
      added: points.length,
      pending: 0,
    });
  }
  expect(await command(cwd, 'report lab.run --json').json()).toMatchObject({
    evaluations: 8,
    value: expect.closeTo(1 / 3, 2),
  });
});

test('a table with one bad row adds nothing', async () => {
  const cwd = scratch({ 'm.json': JSON.stringify({ parameters: PARAMETERS }), 't.csv': 'a,b,value\n0,0,-1\n1,1,inf' });
  expect((await command(cwd, 'tell m.json t.csv --json').json(2)).error).toContain('t.csv: line 3');
  expect(readFileSync(join(cwd, 'm.run/journal.jsonl'), 'utf8')).not.toContain('"point"');
});

test.each([
  ['runn m.yaml', /did you mean "run"/],
  ['run m.yaml --concurency 2', /did you mean "--concurrency"/],
  ['run m.yaml --seed one', /--seed must be a number/],
  ['tell m.yaml', /write: frugal-bayes tell MODEL TABLE/],
])('refuses %s', (line, message) => expect(() => parseArguments(line.split(' '))).toThrow(message));
