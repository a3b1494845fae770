// A run that has ended would end the same way again, so its saved result can stand in for a replay.
import manifest from '../../package.json' with { type: 'json' };
import { type Result, resultFromJSON } from '../report/results.js';
import { digest } from './fingerprint.js';
import { encode, evaluationsOf, type Journal } from './journal.js';
import type { Replayed } from './replay.js';
import { FILES, readDerived, snapshotOf } from './status.js';
import { isData, type Settings, type Task } from './tasks.js';

/** Of all that decides the result, beside the journal. Undefined if a setting is a function, which cannot be compared. */
export function digestOfTerms(task: Task, settings: Settings): string | undefined {
  const { seed, [task.spaceKey]: space, ...rest } = settings;
  if (!Object.values(rest).every(isData)) return undefined;
  return digest(encode([manifest.version, task.describeSpace(settings), rest]));
}

/** A learner that asks for nothing and gives the saved result, if the run ended on these terms and that can be read. */
export function finishedLearner(directory: string, journal: Journal, terms: string): Replayed<Result> | undefined {
  const snapshot = snapshotOf(directory, journal);
  if (snapshot?.ended?.terms !== terms) return undefined;
  let result: Result;
  try {
    result = resultFromJSON(readDerived(directory, FILES.result));
  } catch {
    return undefined;
  }
  const refuse = (): never => {
    throw new Error('a run that was opened only to be finished takes no evaluations');
  };
  const learner = {
    seed: journal.header.seed,
    records: evaluationsOf(journal.entries),
    ask: () => [],
    tell: refuse,
    fail: refuse,
    progress: () => snapshot.progress,
    result: () => result,
  };
  return { learner, owed: [] };
}
