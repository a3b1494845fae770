// Digests of what is known of a model without calling it. Whether its values still hold is for recheck.ts to say.
import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { SetupError } from './errors.js';
import type { ModelIdentity } from './evaluator.js';

export const SOURCE = /\.(?:[cm]?[jt]s|py|r|jl|m|sh|pl|rb|lua)$/i;

export const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Size and time of change, or undefined for what is not a file. */
function stampOf(path: string): string | undefined {
  try {
    const stat = statSync(path);
    return stat.isFile() ? `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/** A script is the same whichever way its lines end. */
async function digestFile(path: string): Promise<string> {
  if (SOURCE.test(path)) return digest(readFileSync(path, 'latin1').replaceAll('\r\n', '\n'));
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

export class Fingerprint {
  /** A digest for each fact and each file, by a label that stays the same if the project's folder is moved. */
  readonly digests = new Map<string, string>();
  /** The labels of its code, which may be edited without changing a value. */
  private readonly code = new Set<string>();
  private readonly watched = new Map<string, { path: string; stamp?: string }>();

  /** `listed` is the user's own list of the files that the values depend on. */
  static async of(identity: ModelIdentity, listed: readonly string[] = []): Promise<Fingerprint> {
    const { facts = {}, files = [], source } = identity;
    const base = identity.cwd ?? dirname(files[0] ?? resolve('x'));
    const labelOf = (path: string): string => `the file ${relative(base, path).replaceAll(sep, '/')}`;
    const print = new Fingerprint();
    for (const [name, fact] of Object.entries(facts)) print.digests.set(`the ${name}`, digest(JSON.stringify(fact)));
    if (source !== undefined) print.digests.set('the function', digest(JSON.stringify(source)));
    for (const label of ['the function', ...files.map(labelOf)]) print.code.add(label);
    for (const file of listed) {
      if (!stampOf(file)) throw new SetupError(`files: ${file} is missing or not a file`);
      print.code.delete(labelOf(file));
    }
    for (const file of [...files, ...listed]) print.watched.set(labelOf(file), { path: resolve(file) });
    await print.refresh();
    return print;
  }

  /** The labels that differ from the `stored` digests: those of its code, and the others. */
  changesFrom(stored: Record<string, string>): { code: string[]; declared: string[] } {
    const changed = [...this.digests].filter(([label, now]) => (stored[label] ?? now) !== now).map(([label]) => label);
    return {
      code: changed.filter((label) => this.code.has(label)),
      declared: changed.filter((label) => !this.code.has(label)),
    };
  }

  /** Reads the files that were touched since the last look, and gives the labels of those that differ. */
  async refresh(): Promise<string[]> {
    const changed: string[] = [];
    for (const [label, file] of this.watched) {
      const stamp = stampOf(file.path);
      if (stamp === file.stamp) continue;
      file.stamp = stamp;
      const now = stamp ? await digestFile(file.path) : 'missing';
      if (now !== this.digests.get(label)) changed.push(label);
      this.digests.set(label, now);
    }
    return changed;
  }
}
