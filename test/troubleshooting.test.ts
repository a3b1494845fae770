import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('every message that the troubleshooting page quotes is in the source', () => {
  const source = readdirSync('src', { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(`src/${file}`, 'utf8').replace(/['"`] \+\s+['"`]/g, ''))
    .join();
  const firstCells = readFileSync('docs/troubleshooting.md', 'utf8').match(/^\| `.*?` \|/gm);
  const phrases = firstCells.flatMap((cell) => cell.match(/`.*?`/g)).flatMap((code) => code.slice(1, -1).split('…'));
  expect(phrases.length).toBeGreaterThan(40);
  expect(phrases.filter((phrase) => !source.includes(phrase))).toEqual([]);
});
