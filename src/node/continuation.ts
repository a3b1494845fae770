// Decides whether the journal that a directory holds is this run's.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from './errors.js';
import type { Fingerprint } from './fingerprint.js';
import { type Entry, encode, evaluationsOf, type Header, type Journal, readJournal } from './journal.js';
import { type Replayed, replay } from './replay.js';
import { FILES } from './status.js';
import { coreOf, type Result, type Settings, TASKS } from './tasks.js';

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

/** The journal and its learner, or neither if the run is to start anew. Without `print`, the model is not checked. */
export async function continueJournal(
  directory: string,
  wanted: Header,
  settings: Settings,
  print: Fingerprint | undefined,
  onNotice: (text: string) => void,
): Promise<{ journal?: Journal; replayed?: Replayed<Result> }> {
  const journal = readJournal(join(directory, FILES.journal));
  if (!journal) return {};
  const { header, entries } = journal;
  const seed = settings.seed === undefined ? header.seed : wanted.seed;
  const reason = conflict(journal, { ...wanted, seed }, print);
  if (reason && hasValues(entries)) throw new SetupError(`cannot resume ${directory}: ${reason}`);
  if (!reason) {
    const { length } = evaluationsOf(entries);
    if (length > 0) onNotice(`Resuming ${directory} from ${length} evaluations.`);
    const replayed = await replay(() => TASKS[header.task].create({ ...settings, seed }), entries);
    if (replayed.gaveUp === undefined || hasValues(entries)) return { journal, replayed };
  }
  // A first attempt that came to nothing, through a typo say, must not stand in the way of the second.
  onNotice(`The last attempt found no finite value. Starting again; its journal is now ${setAside(directory)}.`);
  return {};
}
