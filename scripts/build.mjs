// Bundles each entry point of package.json into dist/. Shared code goes into chunks, so there is one WebAssembly core.
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { exports, bin = {} } = JSON.parse(readFileSync('package.json', 'utf8'));
const outputs = [...Object.values(exports).flatMap((entry) => entry.default ?? []), ...Object.values(bin)];

// Further entry points cut the chunks where a user's bundler should be able to drop whole features.
const CUTS = ['src/gp/gaussian-process.ts', 'src/inference/infer.ts', 'src/quadrature/integrate.ts'];

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: [
    ...outputs.filter((path) => path.endsWith('.js')).map((path) => path.replace('dist/', 'src/').replace(/js$/, 'ts')),
    ...CUTS,
  ],
  metafile: true,
  outbase: 'src',
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'neutral',
  target: 'es2022',
});
// No chunk has side effects, so bare imports, which only keep their order, would just make bundlers warn.
for (const path of Object.keys(metafile.outputs))
  writeFileSync(path, readFileSync(path, 'utf8').replace(/^import "[./]+chunk-\w+\.js";\n/gm, ''));
copyFileSync('build/core.wasm', 'dist/core.wasm');
