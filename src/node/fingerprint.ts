// Tells whether a model is still the one whose values a journal holds.
import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { SetupError } from './errors.js';
import type { ModelIdentity } from './evaluator.js';

/** Files that are read for the names of further files. */
export const SOURCE = /\.(?:[cm]?[jt]s|py|r|jl|m|sh|pl|rb|lua)$/i;
const QUOTED = /(['"`])([^'"`\s][^'"`\n]{0,255})\1/g;
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., \t]+)/gm;
/** Places that belong to the system or to a package manager, not to the model. */
const FOREIGN = /^\/(?:dev|proc|sys|etc|usr|bin)\/|[\\/](?:node_modules|site-packages)[\\/]/;

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Size and time of change, or undefined for what is not a file with something in it. */
function stampOf(path: string): string | undefined {
  try {
    const stat = statSync(path);
    return stat.isFile() && stat.size > 0 ? `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/** Where Python may find a module; leading dots climb from the importing file. */
function pythonFiles(module: string): string[] {
  const name = module.replace(/^\.+/, '');
  const path = '../'.repeat(Math.max(0, module.length - name.length - 1)) + name.replaceAll('.', '/');
  return [`${path}.py`, `${path || '.'}/__init__.py`];
}

/** Everything in a source file that may be the name of another. */
function namesIn(path: string): string[] {
  const text = readFileSync(path, 'utf8');
  const quoted = [...text.matchAll(QUOTED)].flatMap(([, , name]) =>
    name.startsWith('.') ? [name, `${name}.js`, `${name}/index.js`] : [name],
  );
  const imports = path.endsWith('.py') ? [...text.matchAll(PYTHON_IMPORT)] : [];
  const modules = imports.flatMap(([, from, list]) => {
    const names = list.split(',').map((item) => item.trim().split(/\s/)[0]);
    return from ? [from, ...names.map((name) => `${from.replace(/(?<=\w)$/, '.')}${name}`)] : names;
  });
  return [...quoted, ...modules.flatMap(pythonFiles)];
}

/** Removes `name: number` where it is the one place that gives a setting its value. */
function withoutSettings(source: string, settings: Record<string, unknown>): string {
  return Object.entries(settings).reduce((text, [name, value]) => {
    const places = [...text.matchAll(new RegExp(String.raw`(?:,\s*)?\b${name}: *([\d._e+-]+)(?=\s*[,}])`, 'g'))];
    const own = places.filter(([, number]) => Number(number.replaceAll('_', '')) === value);
    return own.length === 1 ? text.slice(0, own[0].index) + text.slice(own[0].index + own[0][0].length) : text;
  }, source);
}

export interface FingerprintOptions {
  /** The user's own list of the model's files. With one, no data files are guessed. */
  files?: readonly string[];
  /** Files and folders that are never part of the model. */
  excluded?: readonly string[];
  /** Settings that may be edited in the model's own source without making it another model. */
  adjustable?: Record<string, unknown>;
}

interface Watched {
  path: string;
  /** A file that is merely named may be one that the model writes. */
  guessed: boolean;
  stamp?: string;
}

export class Fingerprint {
  /** A digest for each fact and each file, by a label that stays the same if the project's folder is moved. */
  readonly digests = new Map<string, string>();
  private readonly watched = new Map<string, Watched>();

  private constructor(private readonly options: FingerprintOptions) {}

  static async of(identity: ModelIdentity, options: FingerprintOptions = {}): Promise<Fingerprint> {
    const { facts = {}, files = [], mentions = [] } = identity;
    const base = identity.cwd ?? dirname(files[0] ?? resolve('x'));
    const print = new Fingerprint(options);
    const visit = (path: string, certain = false): void => {
      const label = `the file ${relative(base, path).replaceAll(sep, '/')}`;
      const guessed = !certain && !SOURCE.test(path);
      const excluded = options.excluded?.some((place) => `${path}${sep}`.startsWith(`${resolve(place)}${sep}`));
      if (print.watched.has(label) || (!certain && (excluded || FOREIGN.test(path)))) return;
      if ((guessed && options.files) || !stampOf(path)) return;
      print.watched.set(label, { path, guessed });
      if (!SOURCE.test(path)) return;
      for (const name of namesIn(path)) for (const from of [dirname(path), base, '.']) visit(resolve(from, name));
    };
    for (const file of [...files, ...(options.files ?? [])]) {
      if (!stampOf(file)) throw new SetupError(`files: ${file} is missing, empty or not a file`);
      visit(resolve(file), true);
    }
    for (const [index, word] of mentions.entries()) {
      const path = resolve(base, word.replace(/^-[^=]*=/, ''));
      visit(path, index === 0 && word.includes('/') && !FOREIGN.test(path));
      if (mentions[index - 1] === '-m') for (const name of pythonFiles(word)) visit(resolve(base, name));
    }
    for (const [name, fact] of Object.entries(facts)) print.digests.set(`the ${name}`, digest(JSON.stringify(fact)));
    await print.refresh();
    return print;
  }

  isGuessed(label: string): boolean {
    return this.watched.get(label)?.guessed ?? false;
  }

  forget(label: string): void {
    this.watched.delete(label);
    this.digests.delete(label);
  }

  /** Reads the files that were touched since the last look, and gives the labels of those that differ. */
  async refresh(): Promise<string[]> {
    const changed: string[] = [];
    for (const [label, file] of this.watched) {
      const stamp = stampOf(file.path);
      if (stamp === file.stamp) continue;
      file.stamp = stamp;
      const now = stamp ? await this.digestFile(file.path) : 'missing';
      if (now !== this.digests.get(label)) changed.push(label);
      this.digests.set(label, now);
    }
    return changed;
  }

  private async digestFile(path: string): Promise<string> {
    if (SOURCE.test(path)) {
      const text = readFileSync(path, 'latin1').replaceAll('\r\n', '\n');
      return digest(withoutSettings(text, this.options.adjustable ?? {}));
    }
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    return hash.digest('hex');
  }
}
