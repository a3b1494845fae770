// Reads a run directory without changing it, so it is safe while a run is going.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Progress } from '../active/learner.js';
import { sum } from '../numerics/matrix.js';
import { type Result, resultFromJSON } from '../report/results.js';
import { SetupError } from './errors.js';
import { evaluationsOf, type Journal, type Opened, problemOf, readJournal, revive } from './journal.js';
import { liveHolder } from './lock.js';
import { pendingOf, replay } from './replay.js';
import { type Settings, taskOf } from './tasks.js';

export const FILES = { journal: 'journal.jsonl', lock: 'lock', progress: 'progress.json', result: 'result.json' };

/** `finished`: an integral that had no tolerance to meet has spent its budget. */
export type Outcome = 'converged' | 'finished' | 'not converged';

/** The contents of progress.json, which only saves rebuilding the learner. */
export interface Snapshot {
  /** The number of evaluations in the journal when it was written. */
  journalled: number;
  progress: Progress;
  /** The learner's seconds since the journal's last ask. */
  overhead: number;
  /** Present once result.json holds these evaluations. With the same `terms`, the run would go no further. */
  ended?: { state: Outcome; stopReason: string; terms?: string };
}

export interface RunStatus extends Partial<Progress> {
  task: 'infer' | 'integrate';
  seed: number;
  /** `unfinished`: killed, or waiting for `tell`. */
  state: Outcome | 'running' | 'unfinished';
  stopReason?: string;
  process?: { host?: string; pid?: number };
  evaluations: number;
  failures: number;
  /** Points asked for and not yet evaluated. */
  pending: number;
  /** Summed over all calls, so with several slots it exceeds the time that has passed. */
  modelSeconds: number;
  overheadSeconds: number;
}

export function journalOf(directory: string): Journal {
  const journal = readJournal(join(directory, FILES.journal));
  if (journal) return journal;
  throw new SetupError(`${directory} is not a run directory: it has no ${FILES.journal}`);
}

export const lastOpened = ({ entries }: Journal): Opened | undefined => entries.findLast((entry) => 'opened' in entry);

/** Undefined if the file is missing or damaged, since it can be made again. */
export function readDerived(directory: string, file: string): unknown {
  try {
    return JSON.parse(readFileSync(join(directory, file), 'utf8'));
  } catch {
    return undefined;
  }
}

export function snapshotOf(directory: string, journal: Journal): Snapshot | undefined {
  const snapshot = readDerived(directory, FILES.progress) as Snapshot | undefined;
  const current = snapshot?.journalled === evaluationsOf(journal.entries).length;
  return current ? { ...snapshot, progress: revive(snapshot.progress) as Progress } : undefined;
}

/** Where the run in `directory` stands. It is quick, and safe while the run is going. */
export function readStatus(directory: string): RunStatus {
  const journal = journalOf(directory);
  const { header, entries } = journal;
  const evaluations = evaluationsOf(entries);
  const { progress, overhead = 0, ended } = snapshotOf(directory, journal) ?? {};
  const holder = liveHolder(join(directory, FILES.lock));
  return {
    task: header.task,
    seed: header.seed,
    state: holder ? 'running' : (ended?.state ?? 'unfinished'),
    ...(holder ? { process: { host: holder.host, pid: holder.pid } } : { stopReason: ended?.stopReason }),
    evaluations: evaluations.length,
    failures: evaluations.filter((evaluation) => 'error' in evaluation).length,
    ...progress,
    pending: ended?.state === 'converged' ? 0 : pendingOf(entries).length,
    modelSeconds: sum(evaluations.map(({ seconds }) => seconds ?? 0)),
    overheadSeconds: sum(entries.map((entry) => ('asked' in entry ? entry.overhead : 0))) + overhead,
  };
}

/** The settings of the last run that are plain data. */
function storedSettings(journal: Journal): Settings {
  const task = taskOf(journal.header);
  const { space, ...likelihood } = problemOf(journal.entries) ?? { space: journal.header.space };
  const settings = revive(lastOpened(journal)?.settings ?? {}) as Settings;
  return { ...settings, ...(revive(likelihood) as Settings), [task.spaceKey]: task.restoreSpace(space) };
}

/**
 * The answer from the evaluations so far, with no call to the model. If the run has not ended and some of its settings
 * are functions (`logPrior`, say), `loadSettings` must supply those again.
 */
export async function readResult(
  directory: string,
  loadSettings?: () => Settings | Promise<Settings>,
): Promise<Result> {
  const journal = journalOf(directory);
  const saved = snapshotOf(directory, journal)?.ended && readDerived(directory, FILES.result);
  if (saved) return resultFromJSON(saved);
  const needed = lastOpened(journal)?.functions.join(', ');
  if (needed && !loadSettings) {
    throw new SetupError(
      `the result of ${directory} needs ${needed} from your code; let the run end, or stop it cleanly`,
    );
  }
  const settings = { ...(needed && (await loadSettings?.())), ...storedSettings(journal) };
  const { learner, owed } = await replay(
    () => taskOf(journal.header).create({ ...settings, seed: journal.header.seed }),
    journal.entries,
  );
  return learner.result(learner.ask(1).length > 0 || owed.length > 0 ? 'unfinished' : undefined);
}
