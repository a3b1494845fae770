import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { PeerRun } from './compare.js';
import { heldOut, tuning } from './families/index.js';
import { large } from './large.js';
import { NEED_DATA, posteriordb } from './posteriordb.js';
import type { ProblemSet } from './problem.js';
import { type Run, runOnce } from './run.js';
import { standard } from './standard.js';
import { header, problemRow, runLine, totals } from './table.js';

const USAGE = `npm run bench -- posteriors [options]

  --set NAMES      standard (the default), tuning, held-out, large or all; several with commas
  --only a,b       these problems, from any set unless --set is given
  --suite PATH     the folder that holds data/posteriordb, for the problems with real data
  --seeds N        runs of each problem (10)
  --first-seed K   the seed of the first run (1)
  --method NAME    the method of infer, such as gpry
  --options JSON   merged into the options of infer
  --jsonl FILE     write each run to FILE, one a line
  --verbose        a line for every run, not only the failed ones
  --markdown       print the table as Markdown`;

const { values: flags } = parseArgs({
  options: {
    set: { type: 'string' },
    only: { type: 'string' },
    suite: { type: 'string' },
    seeds: { type: 'string', default: '10' },
    'first-seed': { type: 'string', default: '1' },
    method: { type: 'string' },
    options: { type: 'string', default: '{}' },
    jsonl: { type: 'string' },
    verbose: { type: 'boolean', default: false },
    markdown: { type: 'boolean', default: false },
    help: { type: 'boolean', default: false },
  },
});

function wholeNumber(flag: 'seeds' | 'first-seed', least: number): number {
  const value = Number(flags[flag]);
  if (Number.isInteger(value) && value >= least) return value;
  throw new Error(`--${flag}: expected a whole number of at least ${least}, got ${flags[flag]}`);
}

/** The problems to run, and the names of those that were asked for but have no data. */
function select(): { chosen: [string, ProblemSet[string]][]; skipped: string[] } {
  const sets: Record<string, ProblemSet> = {
    standard: { ...standard, ...(flags.suite && posteriordb(flags.suite)) },
    tuning,
    'held-out': heldOut,
    large,
  };
  const asked = flags.set ?? (flags.only ? 'all' : 'standard');
  const setNames = asked === 'all' ? Object.keys(sets) : asked.split(',');
  const stray = setNames.find((name) => !Object.hasOwn(sets, name));
  if (stray !== undefined) throw new Error(`--set: expected ${Object.keys(sets).join(', ')} or all, got ${stray}`);

  const available = new Map(setNames.flatMap((name) => Object.entries(sets[name])));
  const known = new Set([...available.keys(), ...(setNames.includes('standard') ? NEED_DATA : [])]);
  const names = flags.only?.split(',') ?? [...known];
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined) throw new Error(`--only: no problem ${unknown}; choose from ${[...known].join(', ')}`);
  return {
    chosen: [...available].filter(([name]) => names.includes(name)),
    skipped: names.filter((name) => !available.has(name)),
  };
}

async function main(): Promise<void> {
  const { chosen, skipped } = select();
  const seeds = wholeNumber('seeds', 1);
  const firstSeed = wholeNumber('first-seed', 0);
  const options = { ...(flags.method && { method: flags.method }), ...JSON.parse(flags.options) };
  const peerLines = readFileSync('bench/posteriors/peers.jsonl', 'utf8').trim().split('\n');
  const peerRuns: PeerRun[] = peerLines.map((line) => JSON.parse(line));
  const { jsonl, markdown, verbose } = flags;

  if (skipped.length) console.log(`Skipped for want of data (give --suite PATH): ${skipped.join(', ')}\n`);
  if (!chosen.length) return;
  if (jsonl) writeFileSync(jsonl, '');
  // Lines about single runs would break a Markdown table, so there they go to stderr.
  const note = markdown ? console.error : console.log;
  console.log(header(markdown));
  const runs: Run[] = [];
  for (const [name, instance] of chosen) {
    for (let seed = firstSeed; seed < firstSeed + seeds; seed++) {
      const run = await runOnce(name, instance(seed), seed, options);
      runs.push(run);
      if (jsonl) appendFileSync(jsonl, `${JSON.stringify(run)}\n`);
      if (verbose || !run.ok) note(runLine(run));
    }
    console.log(problemRow(runs.slice(-seeds), peerRuns, markdown));
  }
  console.log();
  for (const line of totals(runs, peerRuns)) console.log(markdown ? `- ${line}` : line);
}

if (flags.help) console.log(USAGE);
else await main();
