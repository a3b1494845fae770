// The benchmark's output. Columns have fixed widths, so that each row can be printed as its problem finishes.
import { compare, falseClaim, geometricMean, mean, type PeerRun, passed } from './compare.js';
import type { Run } from './run.js';

/** NaN counts as the worst value. */
function median(values: number[]): number {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

type Field = 'evaluations' | 'gsKL' | 'logZSd' | 'cpuSeconds';
const pluck = (runs: Run[], field: Field) => runs.map((run) => run[field]);
const tally = <T>(runs: T[], test: (run: T) => boolean) => `${runs.filter(test).length}/${runs.length}`;
const percent = (share: number, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const coverage = (runs: Run[]) => runs.filter((run) => run.covered).length / runs.length;

/** Median evaluations, with + if a run was capped, and passes. */
function peerCell(peerRuns: PeerRun[], peer: string): string {
  const runs = peerRuns.filter((run) => run.peer === peer);
  if (!runs.length) return '-';
  if (runs.every((run) => run.error)) return 'error';
  const count = median(runs.map((run) => run.evaluations)).toFixed(0);
  return `${count}${runs.some((run) => run.capped) ? '+' : ''} (${tally(runs, passed)})`;
}

const COLUMNS: [title: string, width: number, cell: (runs: Run[], peerRuns: PeerRun[]) => string][] = [
  ['problem', 16, (runs) => runs[0].problem],
  ['median', 6, (runs) => median(pluck(runs, 'evaluations')).toFixed(0)],
  ['mean', 5, (runs) => mean(pluck(runs, 'evaluations')).toFixed(0)],
  ['pass', 6, (runs) => tally(runs, passed)],
  ['conv.', 6, (runs) => tally(runs, (run) => run.claimedConverged)],
  ['false', 5, (runs) => String(runs.filter(falseClaim).length)],
  ['gsKL', 8, (runs) => median(pluck(runs, 'gsKL')).toFixed(4)],
  ['logZ sd', 8, (runs) => median(pluck(runs, 'logZSd')).toFixed(3)],
  ['in 2 sd', 7, (runs) => percent(coverage(runs))],
  ['CPU s', 6, (runs) => median(pluck(runs, 'cpuSeconds')).toFixed(2)],
  ['GPry', 11, (_, peerRuns) => peerCell(peerRuns, 'GPry 3.0.0')],
  ['PyVBMC', 11, (_, peerRuns) => peerCell(peerRuns, 'PyVBMC 1.0.4')],
];

function line(cells: string[], markdown: boolean): string {
  if (markdown) return `| ${cells.join(' | ')} |`;
  return cells.map((cell, i) => (i ? cell.padStart(COLUMNS[i][1]) : cell.padEnd(COLUMNS[i][1]))).join(' ');
}

export function header(markdown: boolean): string {
  const titles = COLUMNS.map(([title]) => title);
  const rule = markdown ? `\n|---|${'--:|'.repeat(titles.length - 1)}` : '';
  return line(titles, markdown) + rule;
}

/** The row for the runs of one problem. */
export function problemRow(runs: Run[], peerRuns: PeerRun[], markdown: boolean): string {
  const theirs = peerRuns.filter((run) => run.problem === runs[0].problem);
  const cells = COLUMNS.map(([, , cell]) => cell(runs, theirs));
  return line(cells, markdown);
}

export function runLine(run: Run): string {
  const verdict = run.ok ? 'pass' : falseClaim(run) ? 'FALSE CLAIM' : 'FAIL';
  return (
    `  ${verdict} ${run.problem} seed ${run.seed}: ${run.evaluations} evaluations, gsKL ${run.gsKL.toFixed(4)}, ` +
    `mmtv ${run.mmtv.toFixed(3)}, dLogZ ${run.dLogZ?.toFixed(3) ?? '-'} (sd ${run.logZSd.toFixed(3)}), ` +
    `${run.cpuSeconds.toFixed(2)} s, converged ${run.claimedConverged}: ${run.stopReason}`
  );
}

export function totals(runs: Run[], peerRuns: PeerRun[]): string[] {
  const { right, falselyConverged, fewer, faster } = compare(runs, peerRuns);
  const lead = Number.isNaN(fewer)
    ? 'no peer has solved any of these problems'
    : `fewer ${fewer.toFixed(2)}x, faster ${faster.toFixed(1)}x`;
  return [
    `Passed: ${percent(right, 1)} (${tally(runs, passed)})`,
    `False convergence: ${percent(falselyConverged, 1)} (${tally(runs, falseClaim)})`,
    `Log evidence: within 2 sd in ${percent(coverage(runs), 1)}, median sd ${median(pluck(runs, 'logZSd')).toFixed(3)}`,
    `Evaluations: geometric mean ${geometricMean(pluck(runs, 'evaluations').filter(Boolean)).toFixed(1)}`,
    `Against the better peer: ${lead}`,
  ];
}
