// The files and the summary that come of a result.

import { basename, join } from 'node:path';
import { blaming } from '../node/errors.js';
import { replaceFile } from '../node/files.js';
import { evaluationsOf } from '../node/journal.js';
import { journalOf, lastOpened, readStatus } from '../node/status.js';
import { type ExportFormat, exportFiles, htmlReport } from '../report/index.js';
import { coordinateName, type Result } from '../report/results.js';
import { duration } from '../report/words.js';
import type { Flags } from './arguments.js';
import { evaluationsCSV } from './tables.js';
import { answer } from './terminal.js';

/** Writes everything that is made from a result, and prints the summary. */
export function publish(directory: string, result: Result, flags: Flags): void {
  const journal = journalOf(directory);
  const { header, entries } = journal;
  const { failures, modelSeconds, overheadSeconds } = readStatus(directory);
  const exports = ['csv', ...(flags.export ?? [])].map((format) =>
    blaming('cannot export', () => exportFiles(result, format as ExportFormat, { draws: flags.draws })),
  );
  const { file } = lastOpened(journal) ?? {};
  const coordinates = header.names.map((name, k) => `${coordinateName(k)} is ${name}`).join(', ');
  const details = {
    ...(file && { 'model file': basename(file) }),
    ...(header.task === 'integrate' && { coordinates }),
  };
  const files: Record<string, string> = {
    'report.html': htmlReport(result, { timing: { modelSeconds, overheadSeconds }, details }),
    'evaluations.csv': evaluationsCSV(header, evaluationsOf(entries)),
    ...Object.assign({}, ...exports),
  };
  for (const [name, text] of Object.entries(files)) replaceFile(join(directory, name), text);

  const { converged, stopReason, warnings, evaluations, seed } = result;
  const estimate =
    'logEvidence' in result
      ? { logEvidence: result.logEvidence, best: result.best, summary: result.summary() }
      : { value: result.value, sd: result.sd, interval: result.interval(0.95) };
  const account = { converged, stopReason, warnings, evaluations, failures, seed, modelSeconds, overheadSeconds };
  answer(
    flags.json,
    { task: header.task, ...estimate, ...account, directory, files: Object.keys(files) },
    `${result}\nTime: ${duration(modelSeconds)} in the model, ${duration(overheadSeconds)} of overhead.\n` +
      `In ${directory}: ${Object.keys(files).join(', ')}`,
  );
}
