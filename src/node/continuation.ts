// Decides whether the journal that a directory holds is this run's.

import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Result } from '../report/results.js';
import { counted } from '../report/words.js';
import { SetupError } from './errors.js';
import type { Fingerprint } from './fingerprint.js';
import { type Entry, encode, evaluationsOf, forgetInPlace, type Header, type Journal, readJournal } from './journal.js';
import { type Replayed, replay } from './replay.js';
import { FILES, snapshotOf } from './status.js';
import { coreOf, type Settings, TASKS } from './tasks.js';

const hasValues = (entries: readonly Entry[]): boolean =>
  evaluationsOf(entries).some((entry) => 'value' in entry && coreOf(entry.value).some(Number.isFinite));

export const storedModel = (entries: readonly Entry[]): Record<string, string> =>
  entries.findLast((entry) => 'model' in entry)?.model ?? {};

/** Why the journal cannot be continued, if it cannot. */
function conflict({ header, entries }: Journal, wanted: Header, print?: Fingerprint): string | undefined {
  const afresh = 'or start a new run in another directory';
  if (header.task !== wanted.task) return `it holds a run of ${header.task}; go on with that, ${afresh}`;
  if (encode([header.names, header.space]) !== encode([wanted.names, wanted.space])) {
    const what = wanted.task === 'infer' ? 'parameters or their priors have' : 'measure has';
    return `the ${what} changed; change back, ${afresh} (--previous carries evaluations over)`;
  }
  if (header.seed !== wanted.seed) return `it has seed ${header.seed}, not ${wanted.seed}; use that seed, ${afresh}`;
  const changed = Object.entries(storedModel(entries)).filter(
    ([label, old]) => print && print.digests.get(label) !== old,
  );
  if (changed.length === 0) return undefined;
  return (
    `the model has changed (${changed.map(([label]) => label).join(', ')}), so its old values may be wrong. If the ` +
    `change cannot affect them, say so with --same-model (sameModel: true); otherwise undo it, ${afresh}`
  );
}

function setAside(directory: string): string {
  for (let number = 1; ; number++) {
    const path = join(directory, `journal.${number}.jsonl`);
    if (existsSync(path)) continue;
    renameSync(join(directory, FILES.journal), path);
    rmSync(join(directory, FILES.progress), { force: true });
    return path;
  }
}

/** This many failures running, at the end of a run that did not converge, may be the model's breakdown. */
const BREAKDOWN = 5;

/**
 * Where the failures begin that may say nothing of their points: a licence server died, say, or a package was missing
 * from the first call on. Failures told from a table are the user's word, and are not doubted.
 */
export function breakdownOf(entries: readonly Entry[]): { start: number; count: number } | undefined {
  const isDoubtful = (entry: Entry): boolean => 'error' in entry && entry.seconds !== undefined;
  const lastSound = entries.findLastIndex((entry) => 'point' in entry && !isDoubtful(entry));
  const failures = entries.slice(lastSound + 1).filter(isDoubtful);
  if (failures.length < (lastSound < 0 ? 1 : BREAKDOWN)) return undefined;
  return { start: entries.indexOf(failures[0]), count: failures.length };
}

/** The entry from which failures are to be forgotten, if any are. */
function startOfForgetting(directory: string, journal: Journal, options: ContinueOptions): number | undefined {
  const first = journal.entries.findIndex((entry) => 'error' in entry);
  if (options.forgetFailures) return first < 0 ? undefined : first;
  return snapshotOf(directory, journal)?.ended?.state === 'converged' ? undefined : breakdownOf(journal.entries)?.start;
}

interface ContinueOptions {
  /** Left out, the model is not checked. */
  print?: Fingerprint;
  forgetFailures?: boolean;
  onNotice(text: string): void;
}

/** The journal and its learner, or neither if the run is to start anew. */
export async function continueJournal(
  directory: string,
  wanted: Header,
  settings: Settings,
  options: ContinueOptions,
): Promise<{ journal?: Journal; replayed?: Replayed<Result>; forgetFrom?: number }> {
  const { print, onNotice } = options;
  const journal = readJournal(join(directory, FILES.journal));
  if (!journal) return {};
  const { header, entries } = journal;
  const seed = settings.seed === undefined ? header.seed : wanted.seed;
  const reason = conflict(journal, { ...wanted, seed }, print);
  if (reason && hasValues(entries)) throw new SetupError(`cannot resume ${directory}: ${reason}`);
  if (reason) {
    // A first attempt that came to nothing, through a typo say, must not stand in the way of the second.
    onNotice(`The last attempt found no finite value. Starting again; its journal is now ${setAside(directory)}.`);
    return {};
  }
  const stored = evaluationsOf(entries).length;
  const forgetFrom = startOfForgetting(directory, journal, options);
  if (forgetFrom !== undefined) forgetInPlace(entries, forgetFrom);
  const kept = evaluationsOf(entries).length;
  if (kept < stored) onNotice(`Forgetting ${counted(stored - kept, 'failed call')}, as if never made.`);
  if (kept > 0) onNotice(`Resuming ${directory} from ${counted(kept, 'evaluation')}.`);
  const replayed = await replay(() => TASKS[header.task].create({ ...settings, seed }), entries);
  return { journal, replayed, forgetFrom };
}
