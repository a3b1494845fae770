// What `console.log` shows of a posterior.
import { withError } from '../../numerics/format.js';
import type { Posterior } from './posterior.js';
import type { Summary } from './summary.js';

/** Users' text on one line, with nothing in it that a terminal would obey. */
const plain = (text: string): string =>
  text.replace(/\p{Cc}/gu, (character) =>
    JSON.stringify(character)
      .slice(1, -1)
      .replace(/\p{Cc}/u, '?'),
  );

const HEADINGS = ['', 'mean', 'sd', '2.5%', 'median', '97.5%'];

function cells([name, { mean, sd, lower95, median, upper95 }]: [string, Summary]): string[] {
  return [plain(name), ...[mean, sd, lower95, median, upper95].map((value) => withError(value, sd / 10))];
}

export function describe(posterior: Posterior): string {
  const { converged, stopReason, evaluations, seed, logEvidence, importance, search } = posterior;
  const summary = posterior.summary();
  const rows = [
    HEADINGS,
    ...posterior.names.map((name) => cells([name, summary[name]])),
    ...Object.entries(posterior.derived).map(cells),
  ];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((cells) => cells[column].length)));
  const estimate = ({ value, sd }: typeof logEvidence): string =>
    sd < Infinity ? `${withError(value, sd)} ± ${withError(sd, sd)}` : 'unknown';
  return [
    `${converged ? 'Converged' : 'NOT CONVERGED'} after ${evaluations} evaluation${evaluations === 1 ? '' : 's'} (seed ${seed}): ${plain(stopReason)}.`,
    '',
    ...rows.map((cells) =>
      cells.map((cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]))).join('  '),
    ),
    '',
    `Log evidence: ${estimate(logEvidence)}`,
    ...(importance
      ? [
          `Corrected by ${importance.evaluations} importance samples, worth ${importance.effectiveSampleSize.toFixed(0)}: ${estimate(importance.logEvidence)}`,
        ]
      : []),
    `Other modes: ${search.description}.`,
    ...posterior.failures.map(
      ({ cause, count, message }) => `Failed: ${count} × ${plain(cause)}, first with "${plain(message)}"`,
    ),
    ...posterior.warnings.map((warning) => `Warning: ${plain(warning)}.`),
  ].join('\n');
}
