import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../node/helpers.js';
import { command, evaluationsIn, linesOf } from './command.js';

const yaml = (shift) => `parameters:
  b: { multivariateNormal: [[0, 0], [[1, 0.5], [0.5, 1]]] }
  shift: ${shift}
  sigma: 1
nuisance: sigma
labels: { b: \\beta }
derived:
  gap: b[0] - b[1]
  double: 2 * output[0]
constraint: gap > 0
logLikelihood: { type: gaussian, observed: [3], sd: sigma }
program: [awk, '{ printf "%.17g\\n", $1 + $2 + $3 }']
input: numbers
seed: 1`;

test('fixed and vector parameters, a constraint and labels go from a model file to the exports', async () => {
  const cwd = scratch({ 'm.yaml': yaml(1), 'other.yaml': yaml(2) });
  const checked = await command(cwd, 'check m.yaml --at {"b":[2,0.5]} --json').json();
  expect(checked).toMatchObject({ point: { b: [2, 0.5], shift: 1 }, stdin: '2 0.5 1\n', value: 3.5 });
  const { summary, fixed, converged, derived } = await command(cwd, 'run m.yaml --json').json();
  // The sum has prior variance 3 and is measured as 2 ± 1. The difference is a standard normal, cut at 0.
  const [first, second] = [summary['b[0]'].mean, summary['b[1]'].mean];
  expect(first + second).toBeCloseTo(1.5, 1);
  expect(first - second).toBeCloseTo(Math.sqrt(2 / Math.PI), 1);
  expect([derived.gap.mean, derived.double.mean]).toEqual([expect.closeTo(first - second, 6), expect.closeTo(5, 1)]);
  expect(linesOf(cwd, 'm.run/draws.csv')[0]).toMatch(/^b\[0\],b\[1\],gap,double,/);
  await command(cwd, 'report m.run --export getdist --json').json();
  expect(linesOf(cwd, 'm.run/getdist.paramnames')[1]).toContain('{\\beta}_{1}');
  expect({ converged, fixed }).toEqual({ converged: true, fixed: { shift: 1, sigma: 1 } });
  expect(linesOf(cwd, 'm.run/evaluations.csv')[0]).toMatch(/^b\[0\],b\[1\],shift,output1,/);

  await command(cwd, 'tell m.yaml m.run/evaluations.csv --out told --json').json();
  const pointsIn = (directory) => evaluationsIn(cwd, directory).map(({ point }) => point);
  expect(pointsIn('told')).toEqual(pointsIn('m.run'));
  expect((await command(cwd, 'tell other.yaml m.run --json').json(2)).error).toContain('not at the fixed values');
  expect((await command(cwd, 'ask other.yaml --out m.run --json').json(2)).error).toContain('fixed at 2');
  const { stderr } = await command(cwd, 'run other.yaml --previous m.run --max-evaluations 1');
  expect(stderr).toMatch(/Took 0 .* another value of a fixed parameter/);
});

test('a table is read by its headings, whatever order JavaScript gives the names', async () => {
  const cwd = scratch({ 'm.yaml': 'parameters: { a: [0, 1], 850: [5, 6] }' });
  writeFileSync(join(cwd, 't.csv'), 'a,850,value\n0.5,5.5,-1');
  await command(cwd, 'tell m.yaml t.csv --json').json();
  expect(evaluationsIn(cwd, 'm.run')).toEqual([{ point: { a: 0.5, 850: 5.5 }, value: -1 }]);
});

test('an integral over an infinite range resumes', async () => {
  const cwd = scratch({
    'm.yaml': `over: { x: [0, inf] }\nprogram: [awk, '{ printf "%.17g\\n", exp(-$1) }']\ninput: numbers\nseed: 1`,
  });
  await command(cwd, 'ask m.yaml --json').json();
  expect((await command(cwd, 'integrate m.yaml --tolerance 0.001 --json').json()).value).toBeCloseTo(1, 2);
});
