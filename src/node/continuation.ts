// Decides whether the journal that a directory holds is this run's.

import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Result } from '../report/results.js';
import { counted } from '../report/words.js';
import { SetupError, toFailure } from './errors.js';
import type { Fingerprint } from './fingerprint.js';
import { finishedLearner } from './finished.js';
import {
  type Entry,
  type Evaluated,
  encode,
  evaluationsOf,
  forgetInPlace,
  type Header,
  type Journal,
  readJournal,
} from './journal.js';
import { isMended, type Rechecking, recheck } from './recheck.js';
import { inform, type Replayed, replay } from './replay.js';
import { FILES, snapshotOf } from './status.js';
import { coreOf, type Settings, taskOf } from './tasks.js';

const isValued = (entry: Entry): boolean => 'value' in entry && coreOf(entry.value).some(Number.isFinite);
const hasValues = (entries: readonly Entry[]): boolean => entries.some(isValued);

export const storedModel = (entries: readonly Entry[]): Record<string, string> =>
  entries.findLast((entry) => 'model' in entry)?.model ?? {};

const AFRESH = 'or start a new run in another directory';

/** What must stay as it is. A simulator's output holds under any prior. */
const termsOf = ({ simulator, names, space }: Header): unknown[] => (simulator ? names : [names, space]);

/** Why the journal is of another problem, if it is. */
function conflict(header: Header, wanted: Header): string | undefined {
  if (header.task !== wanted.task) return `it holds a run of ${header.task}; go on with that, ${AFRESH}`;
  if (header.simulator !== wanted.simulator) {
    const what = header.simulator
      ? "a simulator's output, and this model has no"
      : 'single values, and this model has a';
    return `it holds ${what} simulator; change back, ${AFRESH}`;
  }
  if (encode(termsOf(header)) !== encode(termsOf(wanted))) {
    const space = wanted.task === 'infer' ? 'parameters or their priors have' : 'measure has';
    const what = wanted.simulator ? "simulator's parameters have" : space;
    return `the ${what} changed; change back, ${AFRESH} (--previous carries evaluations over, if the model still gives them)`;
  }
  return header.seed === wanted.seed
    ? undefined
    : `it has seed ${header.seed}, not ${wanted.seed}; use that seed, ${AFRESH}`;
}

/** The evaluations to check, in groups of one origin: those told since the model was last called, and the earlier ones. */
function groupsOf(entries: readonly Entry[]): Evaluated[][] {
  const since = entries.slice(entries.findLastIndex((entry) => 'opened' in entry && entry.sameModel) + 1);
  const all = evaluationsOf(hasValues(since) ? since : entries);
  const end = all.findLastIndex(({ seconds }) => seconds !== undefined) + 1;
  const called = all.slice(0, end).filter(({ seconds }) => seconds !== undefined);
  return [hasValues(called) ? called : all.slice(0, end), all.slice(end)];
}

/** What has changed in the model, if anything has. */
async function changeOf(
  { entries }: Journal,
  { print, rechecking, onlyIfEdited }: ModelCheck,
): Promise<string | undefined> {
  const { code, declared } = print.changesFrom(storedModel(entries));
  if (declared.length > 0) return declared.join(', ');
  if (onlyIfEdited && code.length === 0) return undefined;
  for (const group of groupsOf(entries)) {
    const disagreement = await recheck(group, rechecking, code);
    if (disagreement) return disagreement;
  }
  return undefined;
}

async function modelConflict(journal: Journal, check?: ModelCheck): Promise<string | undefined> {
  const change = check && (await changeOf(journal, check));
  if (!change) return undefined;
  return (
    `the model has changed (${change}), so its old values may be wrong. If the change cannot affect them, say so ` +
    `with --same-model (sameModel: true); otherwise undo it, ${AFRESH}`
  );
}

/** Why a new learner will take none of a simulator's outputs, as when the data are of another length. */
function refusalOf({ header, entries }: Journal, settings: Settings): string | undefined {
  if (!header.simulator) return undefined;
  const learner = taskOf(header).create(settings);
  let refusal: string | undefined;
  for (const evaluation of evaluationsOf(entries).filter(isValued)) {
    try {
      inform(learner, evaluation);
      return undefined;
    } catch (error) {
      refusal ??= toFailure(error).message;
    }
  }
  return refusal;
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
function startOfForgetting(directory: string, journal: Journal, forgetFailures: boolean): number | undefined {
  const first = journal.entries.findIndex((entry) => 'error' in entry);
  if (forgetFailures) return first < 0 ? undefined : first;
  return snapshotOf(directory, journal)?.ended?.state === 'converged' ? undefined : breakdownOf(journal.entries)?.start;
}

interface ModelCheck {
  print: Fingerprint;
  rechecking: Rechecking;
  onlyIfEdited?: boolean;
}

interface ContinueOptions {
  /** Left out, the model is not checked. */
  check?: ModelCheck;
  /** If the run ended on these terms, it is not replayed. */
  terms?: string;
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
  const { check, terms, onNotice } = options;
  const journal = readJournal(join(directory, FILES.journal));
  if (!journal) return {};
  const { header, entries } = journal;
  const seed = settings.seed === undefined ? header.seed : wanted.seed;
  const clash = conflict(header, { ...wanted, seed });
  const refusal = clash ? undefined : refusalOf(journal, settings);
  // A run whose first output was refused asked for nothing more.
  const hasWorked = refusal
    ? entries.slice(entries.findIndex(isValued)).some((entry) => 'asked' in entry)
    : hasValues(entries);
  const reason = clash ?? (refusal && hasWorked ? `${refusal}, ${AFRESH}` : await modelConflict(journal, check));
  if (reason ? hasWorked : refusal) throw new SetupError(`cannot resume ${directory}: ${reason ?? refusal}`);
  if (reason) {
    // A first attempt that came to nothing, through a typo say, must not stand in the way of the second.
    onNotice(`The last attempt found no usable value. Starting again; its journal is now ${setAside(directory)}.`);
    return {};
  }
  if (journal.isTorn)
    onNotice('The last line of the journal was cut short and is dropped; if it held a call, that is made again.');
  const stored = evaluationsOf(entries).length;
  const isEdited = check !== undefined && check.print.changesFrom(storedModel(entries)).code.length > 0;
  const forgetFailures =
    options.forgetFailures || (isEdited && (await isMended(evaluationsOf(entries), check.rechecking)));
  const forgetFrom = startOfForgetting(directory, journal, forgetFailures);
  if (forgetFrom !== undefined) forgetInPlace(entries, forgetFrom);
  const kept = evaluationsOf(entries).length;
  if (kept < stored) onNotice(`Forgetting ${counted(stored - kept, 'failed call')}, as if never made.`);
  if (kept > 0) onNotice(`Resuming ${directory} from ${counted(kept, 'evaluation')}.`);
  const finished = terms && forgetFrom === undefined && finishedLearner(directory, journal, terms);
  if (finished) return { journal, replayed: finished };
  const replayed = await replay(() => taskOf(header).create({ ...settings, seed }), entries);
  if (replayed.skippedFrom !== undefined && kept > 0) {
    onNotice('With these settings and versions the run chooses other points than before. Every evaluation is kept.');
  }
  return { journal, replayed, forgetFrom };
}
