// Each task is a fresh process, so Node's own start is in every figure.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Feature, feature } from './feature.js';
import { logLikelihood, parametersOf } from './inference.js';

/** The exit codes of a run that converged, and of one that ran out of budget. */
const FINISHED = [0, 3];

function command(cwd: string, ...args: string[]): void {
  const { status, stderr } = spawnSync(process.execPath, [resolve('dist/cli/main.js'), ...args], {
    cwd,
    encoding: 'utf8',
  });
  if (!FINISHED.includes(status ?? -1)) throw new Error(`${args.join(' ')} failed: ${stderr}`);
}

let root: string | undefined;

/** A new directory that holds model.mjs. */
function modelDirectory(settings: object, key: string, f: unknown): string {
  if (!root) {
    root = mkdtempSync(join(tmpdir(), 'frugal-bayes-bench-'));
    process.on('exit', () => rmSync(root as string, { recursive: true }));
  }
  const directory = mkdtempSync(join(root, 'model-'));
  writeFileSync(
    join(directory, 'model.mjs'),
    `export default { ...${JSON.stringify(settings)}, seed: 1, ${key}: ${f} };`,
  );
  return directory;
}

const posteriorModel = (n: number): string =>
  modelDirectory({ parameters: parametersOf(n) }, 'logLikelihood', logLikelihood);
const integralModel = (maxEvaluations: number): string =>
  modelDirectory(
    {
      over: {
        kind: 'box',
        bounds: [
          [0, 1],
          [0, 2],
        ],
      },
      maxEvaluations,
    },
    'f',
    '([a, b]) => Math.exp(-a * b)',
  );

/** The first run of a model, and then what can be done with the directory that it leaves. */
function runFeatures(verb: string, label: string, sizes: Feature['sizes'], model: (n: number) => string): Feature[] {
  const finished = new Map<number, string>();
  const run = (n: number): string => {
    const directory = model(n);
    command(directory, verb, 'model.mjs');
    finished.set(n, directory);
    return directory;
  };
  const after = (name: string, ...args: string[]): Feature =>
    feature(`${name}, ${label}`, sizes, (n) => {
      const directory = finished.get(n) ?? run(n);
      return () => command(directory, ...args);
    });
  return [
    feature(`\`${verb}\`, ${label}`, sizes, (n) => () => run(n)),
    after('resuming once finished', verb, 'model.mjs'),
    after('`check`', 'check', 'model.mjs'),
    after('`status`', 'status', 'model.run'),
    after('`report`', 'report', 'model.run'),
  ];
}

export const commandFeatures = [
  ...runFeatures('run', 'n parameters', [2, 16], posteriorModel),
  ...runFeatures('integrate', 'n journal lines', [200, 2000], (lines) => integralModel(lines / 2)),
];
