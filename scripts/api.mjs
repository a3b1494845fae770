// Writes docs/api.md from the declarations and doc comments of every entry point. With --check, fails if it is stale.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import ts from 'typescript';

const PAGE = 'docs/api.md';
const DECLARATIONS = 'build/declarations';

rmSync(DECLARATIONS, { recursive: true, force: true });
const compile = ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json', '--outDir', DECLARATIONS];
execFileSync(process.execPath, compile, { stdio: 'inherit' });

const { name: packageName, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.entries(exports)
  .filter(([, { types }]) => types)
  .map(([path, { types }]) => ({ title: packageName + path.slice(1), file: types.replace('./dist', DECLARATIONS) }));
const files = entries.map(({ file }) => file);
const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();

const unaliased = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const exportsOf = (file) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).map(unaliased);
const exported = new Set(files.flatMap(exportsOf));
const isValue = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Value);

/** A symbol's top-level statements, if it is one of this package's own. */
const statementsOf = (symbol) =>
  (symbol.declarations ?? [])
    .map((node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node))
    .filter(
      ({ parent }) => parent && ts.isSourceFile(parent) && resolve(parent.fileName).startsWith(resolve(DECLARATIONS)),
    );

/** Private members, and constructors that need something which the package does not export. */
const isHidden = (node) =>
  ts.isClassElement(node) &&
  (Boolean(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private) ||
    (node.name && (ts.isPrivateIdentifier(node.name) || ts.isComputedPropertyName(node.name))) ||
    (ts.isConstructorDeclaration(node) && node.parameters.flatMap(mentions).some((symbol) => !exported.has(symbol))));

/** The package's own symbols that a declaration names. */
function mentions(node) {
  if (isHidden(node)) return [];
  const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
  if (symbol) return [unaliased(symbol)].filter((named) => statementsOf(named).length > 0);
  return node.getChildren().flatMap(mentions);
}

/** The compiler gives each field a line; braces that hold no comment go on one if that is short. */
const PLAIN_FIELDS = /\{\n[^{}*]*\}/g;
const SHORT = 80;
const oneLine = (fields) => fields.replace(/\s+/g, ' ').replace('; }', ' }');

function textOf(statement) {
  const hidden = (statement.members ?? []).filter(isHidden);
  return hidden
    .reduce((text, member) => text.replace(member.getFullText(), ''), statement.getFullText())
    .replace(/^(?:export )?(?:declare )?/gm, '')
    .replace(/import\("[^"]*"\)\.|\breadonly (?=[\w'-]+\??:| ?\w+ =)/g, '')
    .replace(/^(?: {4})+/gm, (indent) => indent.slice(indent.length / 2))
    .replace(PLAIN_FIELDS, (fields) => (oneLine(fields).length <= SHORT ? oneLine(fields) : fields))
    .trim();
}

const shown = new Set();

/** A symbol, and then the types that it needs and that have not been shown yet. */
function withTypes(symbol) {
  if (shown.has(symbol)) return [];
  shown.add(symbol);
  const statements = statementsOf(symbol);
  const types = statements.flatMap(mentions).filter((named) => !(exported.has(named) && isValue(named)));
  return [...statements.map(textOf), ...types.flatMap(withTypes)];
}

const block = (heading, texts) =>
  texts.length > 0 ? `### ${heading}\n\n\`\`\`ts\n${texts.join('\n\n')}\n\`\`\`\n` : [];

/** Where a reader starts; the other names follow in the order of the alphabet. */
const FIRST = ['infer', 'Posterior', 'priors', 'integrate', 'Integral', 'measures', 'GaussianProcess', 'kernels'];
const rank = ({ name }) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
const valuesOf = (file) =>
  exportsOf(file)
    .filter(isValue)
    .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, 'en'));

const contents = entries.map(({ title, file }) => {
  const links = valuesOf(file).map(({ name }) => `[${name}](#${name.toLowerCase()})`);
  return `| \`${title}\` | ${links.join(', ')} |`;
});
const sections = entries.flatMap(({ title, file }) => [
  `## ${title}\n`,
  ...valuesOf(file).flatMap((symbol) => block(symbol.name, withTypes(symbol))),
  ...[block(`Other types of ${title}`, exportsOf(file).flatMap(withTypes))].flat(),
]);
const text = `# API reference

Generated from the source by \`npm run docs:api\`. A type stands under the first export that needs it. Results are
read-only.

| Import from | Exports |
|---|---|
${contents.join('\n')}

${sections.join('\n')}`;

if (!process.argv.includes('--check')) writeFileSync(PAGE, text);
else if (readFileSync(PAGE, 'utf8') !== text) throw new Error(`${PAGE} is out of date; run npm run docs:api`);
