// Bundles each entry point of package.json into dist/. Shared code goes into chunks, so there is one WebAssembly core.
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { exports, bin = {} } = JSON.parse(readFileSync('package.json', 'utf8'));
const outputs = [...Object.values(exports).flatMap((entry) => entry.default ?? []), ...Object.values(bin)];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: outputs
    .filter((path) => path.endsWith('.js'))
    .map((path) => path.replace('dist/', 'src/').replace(/js$/, 'ts')),
  outbase: 'src',
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'neutral',
  target: 'es2022',
});
copyFileSync('build/core.wasm', 'dist/core.wasm');
