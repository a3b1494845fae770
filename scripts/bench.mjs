// `npm run bench -- NAME ARGS...` bundles bench/NAME/main.ts and runs it. NAME defaults to `core`.
import { spawnSync } from 'node:child_process';
import { build } from 'esbuild';

const [name = 'core', ...args] = process.argv.slice(2);
const outfile = `build/bench/${name}.mjs`;
await build({
  entryPoints: [`bench/${name}/main.ts`],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});
process.exitCode = spawnSync(process.execPath, [outfile, ...args], { stdio: 'inherit' }).status ?? 1;
