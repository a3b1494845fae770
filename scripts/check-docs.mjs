// Runs every ```js block of README.md and docs/, or of the pages given as arguments, as an ES module against the built
// package. Each block gets a directory of its own. Also checks that every relative link leads to a file and heading.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** Blocks take a few seconds at most; this only ends one that hangs. */
const TIMEOUT_MILLISECONDS = 120_000;
/** Any fenced block, so that a fence shown inside a longer one is not taken for code. */
const FENCED_BLOCK = /^[ \t]*(?<fence>`{3,})(?<language>\w*).*\r?\n(?<code>[\s\S]*?)^[ \t]*\k<fence>/gm;

function allPages() {
  const docs = existsSync('docs') ? readdirSync('docs', { recursive: true }).sort() : [];
  return ['README.md', ...docs.filter((file) => file.endsWith('.md')).map((file) => join('docs', file))];
}

function blocksOf(page) {
  const text = readFileSync(page, 'utf8');
  return [...text.matchAll(FENCED_BLOCK)]
    .filter(({ groups }) => groups.language === 'js')
    .map(({ groups, index }) => ({ place: `${page}:${text.slice(0, index).split('\n').length}`, code: groups.code }));
}

const proseOf = (page) => readFileSync(page, 'utf8').replace(FENCED_BLOCK, '');

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function brokenLinksOf(page) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  const links = [...prose.matchAll(/(?:\]\(|\bsrc=")(?!\w+:)([^)"\s]+)/g)].map(([, link]) => link);
  return links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), decodeURI(path)) : page;
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
}

const pages = process.argv.length > 2 ? process.argv.slice(2) : allPages();
for (const page of pages) {
  for (const link of brokenLinksOf(page)) {
    console.log(`FAILED ${page}: the link to ${link} leads nowhere`);
    process.exitCode = 1;
  }
}

const blocks = pages.flatMap(blocksOf);
const scratch = mkdtempSync(join(tmpdir(), 'frugal-bayes-docs-'));
try {
  mkdirSync(join(scratch, 'node_modules'));
  symlinkSync(resolve('.'), join(scratch, 'node_modules/frugal-bayes'), 'junction');
  for (const { place, code } of blocks) {
    const cwd = mkdtempSync(join(scratch, 'block-'));
    writeFileSync(join(cwd, 'block.mjs'), code);
    const options = { cwd, encoding: 'utf8', timeout: TIMEOUT_MILLISECONDS, stdio: ['ignore', 'ignore', 'pipe'] };
    const { status, stderr, error } = spawnSync(process.execPath, ['block.mjs'], options);
    console.log(status === 0 ? `ok ${place}` : `FAILED ${place}\n${error ?? stderr}`);
    if (status !== 0) process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true });
}
console.log(`Ran ${blocks.length} blocks.`);
