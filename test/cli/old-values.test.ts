import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../node/helpers.js';
import { command, evaluationsIn, expectNormal, linesOf, NORMAL, PARAMETERS } from './command.js';

test('data that no source names are still part of the model, for resuming and for --previous', async () => {
  const yaml = (upper) =>
    `parameters: { x: [-9, ${upper}] }\nprogram: [sh, run.sh]\ninput: numbers\nseed: 1\nmaxEvaluations: 4`;
  const cwd = scratch({
    'm.yaml': yaml(9),
    'wider.yaml': yaml(12),
    'run.sh': `echo >> calls; awk -v m=$(cat me*) '{ printf "%.17g\\n", -2 * ($1 - m) ^ 2 }'`,
    mean: '2',
  });
  const callsOf = async (line, code) => {
    const before = linesOf(cwd, 'calls').length;
    const { error = '' } = await command(cwd, `${line} --json`).json(code);
    return [linesOf(cwd, 'calls').length - before, /model has changed \(at/.test(error)];
  };
  expect(await callsOf('run m.yaml --out .', 3)).toEqual([4, false]);
  expect(await callsOf('run m.yaml --out .', 3)).toEqual([1, false]);
  writeFileSync(join(cwd, 'mean'), '7');
  const journal = linesOf(cwd, 'journal.jsonl');
  expect(await callsOf('run m.yaml --out .', 2)).toEqual([2, true]);
  expect(linesOf(cwd, 'journal.jsonl')).toEqual(journal);
  expect(await callsOf('run wider.yaml --previous evaluations.csv', 2)).toEqual([2, true]);
  expect(evaluationsIn(cwd, 'wider.run')).toEqual([]);
  expect(await callsOf('report .', 0)).toEqual([0, false]);
  expect(await callsOf('run m.yaml --out . --same-model', 3)).toEqual([0, false]);
});

test('derived quantities survive evaluations.csv; a deleted parameter is refused by name', async () => {
  const model = (parameters) => `export default { parameters: ${JSON.stringify(parameters)}, seed: 1, maxEvaluations: 4,
    logLikelihood: ({ a, b = 0 }) => ({ logLikelihood: ${NORMAL}, derived: a > 0 ? { '=M, "x"': 10 ** a, sd: b } : { sd: b } }) }`;
  const cwd = scratch({ 'm.mjs': model(PARAMETERS), 'less.mjs': model({ a: [-5, 5] }) });
  await command(cwd, 'run m.mjs --main-thread --json').json(3);
  await command(cwd, 'run m.mjs --main-thread --out next --previous m.run/evaluations.csv --json').json(3);
  await command(cwd, 'tell m.mjs m.run/evaluations.csv --out told --json').json();
  const old = evaluationsIn(cwd, 'm.run').map(({ point, value }) => ({ point, value }));
  expect([evaluationsIn(cwd, 'next'), evaluationsIn(cwd, 'told')]).toEqual([old, old]);
  const { error } = await command(cwd, 'run less.mjs --previous m.run/evaluations.csv --json').json(2);
  expect(error).toContain('the column "b"');
});

test('a corrected typo replaces the old value, and replicates in one sheet are all kept', async () => {
  const cwd = scratch({ 'lab.yaml': 'over: { x: [0, 1] }\nmaxEvaluations: 8\nseed: 1' });
  const { points } = await command(cwd, 'ask lab.yaml --count 8 --json').json();
  const sheet = (slip) =>
    `x,value,room °C\n${points.map(([x], row) => `${x},${x * x + (row === 2 ? slip : 0)},21.5`).join('\n')}`;
  writeFileSync(join(cwd, 's.csv'), sheet(9));
  await command(cwd, 'tell lab.yaml s.csv');
  writeFileSync(join(cwd, 's.csv'), sheet(0));
  const corrected = command(cwd, 'tell lab.yaml s.csv --json');
  expect(await corrected.json()).toMatchObject({ added: 1, corrected: 1, evaluations: points.length });
  expect((await corrected).stderr).toMatch(/Line 4 corrects .* replaces 9\./);
  expect((await command(cwd, 'report lab.run --json').json()).value).toBeCloseTo(1 / 3, 1);
  appendFileSync(join(cwd, 's.csv'), `\n${points[0]},${points[0] ** 2 + 0.001}`);
  expect(await command(cwd, 'tell lab.yaml s.csv --ignore room°C --json').json()).toMatchObject({
    added: 1,
    corrected: 0,
  });
});

test('a point that failed and is asked for again may fail again, or give a value', async () => {
  const cwd = scratch({
    'm.json': JSON.stringify({ parameters: PARAMETERS }),
    't.csv': 'a,b,value\n0,0,-10\n1,1,failed',
  });
  const askAgain = () =>
    appendFileSync(join(cwd, 'm.run/journal.jsonl'), '{"asked":[{"a":1,"b":1}],"count":1,"overhead":0}\n');
  const tell = () => command(cwd, 'tell m.json t.csv --json').json();
  await tell();
  askAgain();
  expect(await tell()).toMatchObject({ added: 1, pending: 0, evaluations: 3 });
  askAgain();
  writeFileSync(join(cwd, 't.csv'), 'a,b,value\n1,1,-18');
  expect(await tell()).toMatchObject({ added: 1, corrected: 0, pending: 0, evaluations: 4 });
  expect(await tell()).toMatchObject({ added: 0 });
});

test('a journal of 0.1.0 resumes with every evaluation, and a torn line is announced', async () => {
  const cwd = scratch({
    'model.mjs': `export default { parameters: ${JSON.stringify(PARAMETERS)}, logLikelihood({ a, b }) {
      if (b > 4) throw new RangeError('too high');
      return a > 4 ? -Infinity : ${NORMAL} } }`,
  });
  cpSync('test/fixtures/journal-v1', join(cwd, 'model.run'), { recursive: true });
  const old = evaluationsIn(cwd, 'model.run');
  appendFileSync(join(cwd, 'model.run/journal.jsonl'), '{"point":{"a":0.12');
  const run = command(cwd, 'run model.mjs --json');
  expectNormal(await run.json());
  expect((await run).stderr).toContain('cut short');
  const { records } = JSON.parse(readFileSync(join(cwd, 'model.run/result.json'), 'utf8'));
  expect(records.slice(0, old.length).map(({ point }) => point)).toEqual(old.map(({ point }) => point));
});
