import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SetupError } from '../../src/node/errors.js';
import { evaluationsOf, JournalWriter, parseJournal, readJournal } from '../../src/node/journal.js';
import { readResult, readStatus } from '../../src/node/status.js';
import { scratch } from './helpers.js';

const header = { task: 'infer', seed: 1, names: ['μ'], space: {} };
const point = fc.record(
  { μ: fc.double({ min: 1e-300, noNaN: true, noDefaultInfinity: true }) },
  { noNullPrototype: true },
);
const number = fc.double().map((x) => x + 0);
const entry = fc.oneof(
  fc.record({ point, value: fc.oneof(number, fc.record({ logLikelihood: number })) }),
  fc.record({ point, error: fc.record({ name: fc.constant('NaN'), message: fc.string({ unit: 'binary' }) }) }),
  fc.record({ asked: fc.array(point), count: fc.nat(), overhead: fc.nat() }),
);
const FIXTURE = 'test/fixtures/journal-v1';

function write(path, entries, journal = undefined) {
  const writer = new JournalWriter(path, header, journal);
  for (const item of entries) writer.append(item);
  writer.close();
  return readFileSync(path);
}

test('cut at any byte, a journal keeps every whole entry and can be appended to', () => {
  const path = join(scratch(), 'journal.jsonl');
  const property = fc.property(fc.array(entry, { maxLength: 4 }), entry, fc.nat(), (entries, next, where) => {
    const whole = write(path, entries);
    const cut = where % (whole.length + 1);
    writeFileSync(path, whole.subarray(0, cut));
    // A line that lacks only its newline is whole.
    const lines = whole.subarray(0, cut + 1).filter((byte) => byte === 10).length;
    write(path, [next], readJournal(path));
    expect(readJournal(path)).toMatchObject({ header, entries: [...entries.slice(0, Math.max(0, lines - 1)), next] });
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('damage anywhere is read or refused in words, and never drops an earlier line', () => {
  const whole = readFileSync(`${FIXTURE}/journal.jsonl`);
  const { entries } = parseJournal(whole, 'j');
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('\0\n"{}[],:9')));
  const property = fc.property(fc.nat(whole.length - 1), byte, (where, value) => {
    let kept = entries.length;
    try {
      kept = parseJournal(Uint8Array.from(whole).fill(value, where, where + 1), 'j').entries.length;
    } catch (error) {
      expect(error).toBeInstanceOf(SetupError);
    }
    expect(kept).toBeGreaterThanOrEqual(entries.length - 1);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a journal that has been through a Windows editor, or ends in zeros after a power cut, is the same', () => {
  const text = readFileSync(`${FIXTURE}/journal.jsonl`, 'utf8');
  const entriesOf = (variant) => parseJournal(Buffer.from(variant), 'j').entries;
  expect(entriesOf(`\ufeff${text.replaceAll('\n', '\r\n\r\n')}`)).toEqual(entriesOf(text));
  expect(entriesOf(text.replaceAll('\n', '\r'))).toEqual(entriesOf(text));
  expect(entriesOf(`${text}\0\0\0`)).toEqual(entriesOf(text));
});

test.each([
  ['{"format":"frugal-bayes journal","version":2}\n', /version 2; upgrade/],
  ['my notes', /not a frugal-bayes journal/],
  [`${JSON.stringify({ format: 'frugal-bayes journal', version: 1, ...header })}\n{"point":{}}\n`, /line 2 is damaged/],
])('refuses %j', (text, message) => expect(() => parseJournal(Buffer.from(text), 'j')).toThrow(message));

// Never regenerate this fixture. It was killed with calls pending; its likelihood is normal about (1, −2) with sd 0.5,
// -Infinity for a above 4, and throws for b above 4.
test('a journal of format version 1 opens, and gives its posterior', async () => {
  const directory = scratch();
  cpSync(FIXTURE, directory, { recursive: true });
  const evaluations = evaluationsOf(readJournal(join(directory, 'journal.jsonl')).entries);
  expect(evaluations.some(({ value }) => value === -Infinity)).toBe(true);
  expect(evaluations.some(({ error }) => error?.name === 'RangeError')).toBe(true);
  expect(readStatus(directory)).toMatchObject({ state: 'unfinished', evaluations: evaluations.length, seed: 1 });
  const posterior = await readResult(directory);
  expect(posterior.evaluations).toBe(evaluations.length);
  const { a, b } = posterior.summary();
  for (const error of [a.mean - 1, b.mean + 2, a.sd - 0.5, b.sd - 0.5]) expect(Math.abs(error)).toBeLessThan(0.05);
});
