import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';

/** The parts of src/, top first. A file may import from its own row and from those below. */
const LAYERS = [
  ['cli'],
  ['node', 'report'],
  ['expression'],
  ['index.ts'],
  ['inference', 'quadrature'],
  ['active', 'emulator', 'sampling'],
  ['gp'],
  ['kernels', 'distributions'],
  ['linalg', 'numerics'],
  ['wasm'],
];
/** Exceptions within a row: the learners are independent, and reports are made in browsers too. */
const FORBIDDEN = ['inference → quadrature', 'quadrature → inference', 'report → node'];
/** Plain helpers, which any file may import. */
const HELPERS = ['numerics/matrix.ts', 'numerics/checks.ts'];
const MAY_USE_NODE = ['node', 'cli'];

const partOf = (file) => file.split('/')[0];
const layerOf = (file) => LAYERS.findIndex((parts) => parts.includes(partOf(file)));

const targetOf = (file, specifier) => posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts');
const scanned = new Map();

function importsIn(source) {
  if (!scanned.has(source)) scanned.set(source, ts.preProcessFile(source).importedFiles);
  return scanned.get(source).map(({ fileName }) => fileName);
}

function isAllowed(file, specifier) {
  if (isBuiltin(specifier)) return MAY_USE_NODE.includes(partOf(file));
  if (!specifier.startsWith('.')) return partOf(specifier) !== 'frugal-bayes';
  const target = targetOf(file, specifier);
  if (HELPERS.includes(target) || target === '../package.json') return true;
  if (HELPERS.includes(file) || FORBIDDEN.includes(`${partOf(file)} → ${partOf(target)}`)) return false;
  return layerOf(target) >= layerOf(file);
}

const violations = (file, source) =>
  importsIn(source)
    .filter((specifier) => !isAllowed(file, specifier))
    .map((specifier) => `${file} imports ${specifier}`);

/** A cycle for each import that leads back to a file still open in a depth-first search. */
function cyclesIn(sources) {
  const [cycles, seen] = [[], new Set()];
  function visit(file, path) {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' → '));
    if (seen.has(file) || !(file in sources)) return;
    seen.add(file);
    for (const specifier of new Set(importsIn(sources[file])))
      if (specifier.startsWith('.')) visit(targetOf(file, specifier), [...path, file]);
  }
  for (const file of Object.keys(sources)) visit(file, []);
  return cycles;
}

const files = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll('\\', '/'));
const sources = Object.fromEntries(files.map((file) => [file, readFileSync(`src/${file}`, 'utf8')]));

test('every source file belongs to a layer', () => {
  expect(files).toEqual(expect.arrayContaining(HELPERS));
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
});

test('imports point down the layers, and only src/node and src/cli use Node', () => {
  expect(files.flatMap((file) => violations(file, sources[file]))).toEqual([]);
});

test.each([
  ['gp/a.ts', "import type { B } from '../active/b.js';"],
  ['inference/a.ts', "export * from '../quadrature/b.js';"],
  ['wasm/a.ts', "import { b } from '../numerics/random.js';"],
  ['index.ts', "export { b } from './node/b.js';"],
  ['report/a.ts', "await import('node:fs');"],
  ['gp/a.ts', "import 'fs';"],
])('the rule catches %s with %s', (file, source) => expect(violations(file, source)).toHaveLength(1));

test('no imports form a cycle, even those of types', () => expect(cyclesIn(sources)).toEqual([]));

test('a cycle is caught through types and re-exports, and two routes to one file are none', () => {
  const acyclic = {
    'a.ts': "import { b } from './x/b.js'; import { c } from './c.js';",
    'x/b.ts': "export * from '../c.js';",
    'c.ts': '',
  };
  expect(cyclesIn(acyclic)).toEqual([]);
  expect(cyclesIn({ ...acyclic, 'c.ts': "import type { A } from './a.js';" })).toEqual(['a.ts → x/b.ts → c.ts → a.ts']);
});
