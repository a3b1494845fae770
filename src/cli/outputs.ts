// The files and the summary that come of a result.
import { join } from 'node:path';
import { replaceFile } from '../node/files.js';
import { evaluationsOf } from '../node/journal.js';
import { journalOf, readStatus } from '../node/status.js';
import type { Result } from '../node/tasks.js';
import type { Flags } from './arguments.js';
import { evaluationsCSV } from './tables.js';
import { answer, duration } from './terminal.js';

/** Writes everything that is made from a result, and prints the summary. */
export function publish(directory: string, result: Result, flags: Flags): void {
  const { header, entries } = journalOf(directory);
  const { failures, modelSeconds, overheadSeconds } = readStatus(directory);
  const files: Record<string, string> = { 'evaluations.csv': evaluationsCSV(header, evaluationsOf(entries)) };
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
