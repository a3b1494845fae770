// npm run bench -- quadrature [SET…] [--seeds 5] [--first 1] [--only NAME,…] [--each] [--budgets 32,128]
//   [--dimensions one|several] [--tolerance [--most 1024]] [--without RULE,…|each]
// npm run bench -- quadrature evidence [--methods NAME,…] [--plot FILE]

import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { dimensionOf, massOf } from '../../src/distributions/measures.js';
import { argmax } from '../../src/numerics/matrix.js';
import { Design } from '../../src/quadrature/measures/design.js';
import { standardTransform } from '../../src/quadrature/measures/transform.js';
import { ABLATIONS, without } from './ablations.js';
import { awkward, awkwardHeldOut } from './awkward.js';
import { BASELINES, runBaseline } from './baselines.js';
import { evidence } from './evidence.js';
import { FIELD } from './field.js';
import type { Problem } from './problem.js';
import { heldOut, tuning } from './random.js';
import {
  type Case,
  coverageOf,
  errorOf,
  geometricMean,
  mean,
  type Options,
  percent,
  printRow,
  type Run,
  run,
  shareOf,
} from './run.js';
import { STANDARD } from './standard.js';
import { callsOf, isFalse, isRight, tolerance, toTolerance } from './tolerance.js';
import { unseen } from './unseen.js';

const SETS: Record<string, (seed: number) => Problem[]> = {
  standard: () => STANDARD,
  tuning,
  heldOut,
  field: () => FIELD,
  awkward,
  awkwardHeldOut,
  unseen,
};
/** One squared exponential on Sobol points, which is the peers' model, for the problems that they were not run on. */
const BASELINE: Options = { method: 'bayes-hermite', nodes: 'sobol' };
/** Sobol's error varies much between scrambles and costs little, so each run is set beside this many. */
const SCRAMBLES = 8;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    budgets: { type: 'string', default: '32,128' },
    seeds: { type: 'string', default: '5' },
    first: { type: 'string', default: '1' },
    only: { type: 'string' },
    tolerance: { type: 'boolean' },
    most: { type: 'string', default: '1024' },
    without: { type: 'string' },
    each: { type: 'boolean' },
    dimensions: { type: 'string' },
    methods: { type: 'string' },
    plot: { type: 'string' },
  },
});
const seeds = Array.from({ length: Number(values.seeds) }, (_, i) => Number(values.first) + i);

const budgets = values.budgets.split(',').map(Number);

const peers: (Run & { method: string; n: number })[] = readFileSync('bench/quadrature/peers.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((text) => JSON.parse(text));

/** One scrambled sequence, which is more accurate than the replicates that an error bar needs. */
function sobol({ name, over, f, exact }: Problem, n: number, seed: number): Run {
  const design = new Design(standardTransform(over), 'sobol', seed);
  const value = massOf(over) * mean(Array.from({ length: n }, (_, i) => f(design.at(i))));
  return { problem: name, error: Math.abs(value / exact - 1), halfWidth: null, seconds: 0 };
}

function report(label: string, runs: readonly Run[], note = ''): void {
  const widths = runs.flatMap(({ halfWidth }) => halfWidth ?? []);
  const cells = [
    errorOf(runs).toExponential(1),
    widths.length > 0 ? percent(coverageOf(runs)) : '',
    widths.length > 0 ? (geometricMean(widths) / errorOf(runs)).toFixed(1) : '',
    mean(runs.map(({ seconds }) => seconds)).toFixed(3),
  ];
  printRow(label, cells, note);
}

/** Each run has a seed of its own, so that no two problems share their first nodes. */
function casesOf(set: string): Case[] {
  if (!(set in SETS)) throw new Error(`unknown benchmark ${set}; use ${Object.keys(SETS).join(', ')} or evidence`);
  return seeds
    .flatMap((seed) => SETS[set](seed).map((problem, i) => ({ problem, seed: 1000 * seed + i })))
    .filter(({ problem }) => values.only?.split(',').includes(problem.name) ?? true)
    .filter(({ problem }) => values.dimensions !== (dimensionOf(problem.over) === 1 ? 'several' : 'one'));
}

/** A rule's effect on the error, or on the calls to a tolerance, is the geometric mean of the ratios of paired runs. */
function ablate(cases: readonly Case[], rules: readonly string[]): void {
  const runAll = () =>
    values.tolerance
      ? cases.map((own) => toTolerance(own, Number(values.most)))
      : budgets.flatMap((n) => cases.map(({ problem, seed }) => run(problem, n, seed)));
  const size = values.tolerance ? callsOf : errorOf;
  const usual = runAll();
  const names = [...new Set(usual.map(({ problem }) => problem))];
  const print = (label: string, runs: readonly Run[]) => {
    const logs = runs.map((own, i) => Math.log(size([own]) / size([usual[i]])) || 0);
    const ratios = names.map((name) => Math.exp(mean(logs.filter((_, i) => runs[i].problem === name))));
    const worst = argmax(ratios);
    const cells = [
      Math.exp(mean(logs)).toFixed(2),
      Math.sqrt((mean(logs.map((log) => log * log)) - mean(logs) ** 2) / logs.length).toFixed(2),
    ];
    const shares = [coverageOf(runs), ...(values.tolerance ? [shareOf(runs, isRight), shareOf(runs, isFalse)] : [])];
    const seconds = mean(runs.map((own) => own.seconds)).toFixed(3);
    printRow(
      label,
      [...cells, seconds, ...shares.map(percent)],
      `   ${names[worst]} × ${ratios[worst].toPrecision(2)}`,
    );
  };
  printRow('without', ['ratio', 'log sd', 'seconds', 'coverage', ...(values.tolerance ? ['right', 'false'] : [])]);
  print('nothing', usual);
  for (const rule of rules) print(rule, without(rule, runAll));
}

function measure(set: string, n: number): void {
  const cases = casesOf(set);
  const runs = cases.map(({ problem, seed }) => run(problem, n, seed));
  const plain = cases.flatMap(({ problem, seed }) =>
    Array.from({ length: SCRAMBLES }, (_, r) => sobol(problem, n, SCRAMBLES * seed + r)),
  );
  console.log(`\n${`${set}, n = ${n}`.padEnd(26)}     error  coverage width/err   seconds`);
  report('default', runs);
  const own = set === 'standard' ? peers.filter((peer) => peer.n === n) : [];
  for (const method of new Set(own.map((peer) => peer.method))) {
    report(
      `${method} (recorded)`,
      own.filter((peer) => peer.method === method),
    );
  }
  if (own.length === 0) {
    report(
      'one kernel',
      cases.map(({ problem, seed }) => run(problem, n, seed, BASELINE)),
    );
  }
  report('sobol', plain);
  const rules = Object.entries(set.startsWith('awkward') ? {} : BASELINES).map(([name, baseline]) => ({
    name,
    runs: cases.flatMap(({ problem }) => runBaseline(baseline, problem, n)),
  }));
  const among = (list: readonly Run[], others: readonly Run[]) =>
    list.filter((own) => others.some(({ problem }) => problem === own.problem));
  for (const rule of rules) {
    const names = [...new Set(rule.runs.map(({ problem }) => problem))];
    const errorOn = (list: readonly Run[], name: string) => errorOf(list.filter(({ problem }) => problem === name));
    const wins = names.filter((name) => errorOn(rule.runs, name) < errorOn(runs, name) / 2);
    const ours = errorOf(among(runs, rule.runs)).toExponential(1);
    report(rule.name, rule.runs, `   ours ${ours} on its ${names.length}; under half our error on ${wins.join(' ')}`);
  }
  const groupOf = new Map(cases.map(({ problem }) => [problem.name, values.each ? problem.name : problem.family]));
  for (const group of new Set(groupOf.values())) {
    const [ours, theirs] = [runs, plain].map((list) => list.filter(({ problem }) => groupOf.get(problem) === group));
    report(`  ${group}`, ours, `   ${(errorOf(ours) / errorOf(theirs)).toPrecision(2)} of Sobol's error`);
  }
}

const sets = positionals.length > 0 ? positionals : ['standard', 'tuning', 'heldOut'];
if (values.without) {
  ablate(sets.flatMap(casesOf), values.without === 'each' ? Object.keys(ABLATIONS) : values.without.split(','));
} else {
  for (const name of sets) {
    if (name === 'evidence') await evidence(seeds, values.methods?.split(','), values.plot);
    else if (values.tolerance) tolerance(name, casesOf(name), Number(values.most), values.each);
    else for (const n of budgets) measure(name, n);
  }
}
