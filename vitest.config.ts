import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { defineConfig } from 'vitest/config';

// Vitest's own loader turns each use of an import into a call of a getter, which slows numerical loops. So these
// folders are compiled first, file for file, and Node loads them itself.
const FOLDERS = ['src', 'bench'];

mkdirSync('build', { recursive: true });
const outdir = mkdtempSync(resolve('build/compiled-'));
process.on('exit', () => rmSync(outdir, { recursive: true, force: true }));
const files = FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((file) => join(folder, `${file}`)),
);
await build({
  entryPoints: ['package.json', ...files.filter((file) => /\.(?:ts|json)$/.test(file))],
  loader: { '.json': 'copy' },
  outbase: '.',
  outdir,
  sourcemap: 'inline',
  sourcesContent: false,
});

function resolveId(source: string, importer = ''): string | undefined {
  const path = source === 'frugal-bayes' ? 'src/index.js' : relative('.', resolve(dirname(importer), source));
  return files.includes(path.replace(/\.js$/, '.ts')) && path.endsWith('.js') ? join(outdir, path) : undefined;
}

export default defineConfig({
  plugins: [{ name: 'compiled', enforce: 'pre', resolveId }],
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 120_000,
    server: { deps: { external: [/\/build\/compiled-/] } },
    provide: { compiled: outdir },
    watch: false,
    // One process for every file, so that the engine optimises the library once. A test must undo what it changes.
    isolate: false,
    // Fewer collections, and no threads to share them out among.
    execArgv: ['--min-semi-space-size=32', '--max-semi-space-size=32', '--single-threaded-gc'],
    maxWorkers: 1,
  },
});
