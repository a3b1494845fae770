import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { codeOf, SetupError } from './errors.js';

/** A user's file as text: UTF-8, or UTF-16 with a byte order mark. Descriptor 0 is standard input. */
export function readText(path: string | 0): string {
  try {
    return legacyHookDecode(readFileSync(path));
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'there is no such file' : (cause as Error).message;
    throw new SetupError(`cannot read ${path}: ${reason}`, { cause });
  }
}

/** Replaces a file in one step, so that a reader, or a kill, never finds half of it. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, text);
  renameSync(draft, path);
}
