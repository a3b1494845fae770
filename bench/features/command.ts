// Each task is a fresh process, so Node's own start is in every figure.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Feature, feature, scratch } from './feature.js';
import { logLikelihood, parametersOf } from './inference.js';
import { curve, OUTPUTS } from './simulators.js';

/** The exit codes of a run that converged, and of one that ran out of budget. */
const FINISHED = [0, 3];

function command(cwd: string, ...args: string[]): void {
  const { status, stderr } = spawnSync(process.execPath, [resolve('dist/cli/main.js'), ...args], {
    cwd,
    encoding: 'utf8',
  });
  if (!FINISHED.includes(status ?? -1)) throw new Error(`${args.join(' ')} failed: ${stderr}`);
}

function directoryWith(files: Record<string, string>): string {
  const directory = scratch();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  return directory;
}

const modelDirectory = (settings: object, key: string, f: unknown): string =>
  directoryWith({ 'model.mjs': `export default { ...${JSON.stringify(settings)}, seed: 1, ${key}: ${f} };` });

/** A persistent program, with its data in a table, a constraint and a derived quantity. */
const simulatorModel = (n: number): string =>
  directoryWith({
    'model.yaml': `parameters: { top: [1, 3], half: [0.1, 1] }
constraint: half < top / 3
derived: { slope: top / half }
logLikelihood: { type: gaussian, observed: data.csv, sd: 0.5 }
program: [python3, model.py]
persistent: true
input: numbers
seed: 1`,
    'model.py': `import sys
for line in sys.stdin:
    top, half = map(float, line.split())
    print("@reply", line.strip(), "=", [top * i / (half * ${n} + i) for i in range(1, ${n} + 1)])`,
    'data.csv': curve(n, 2, 0.3).join('\n'),
  });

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
function runFeatures(
  verb: string,
  label: string,
  sizes: Feature['sizes'],
  model: (n: number) => string,
  file = 'model.mjs',
): Feature[] {
  const finished = new Map<number, string>();
  const run = (n: number): string => {
    const directory = model(n);
    command(directory, verb, file);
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
    after('resuming once finished', verb, file),
    after('`check`', 'check', file),
    after('`status`', 'status', 'model.run'),
    after('`report`', 'report', 'model.run'),
    after('`ask`', 'ask', file),
    after('`tell`, the whole run', 'tell', file, 'model.run', '--out', 'told.run'),
    ...(verb === 'run' ? [after('`compare`', 'compare', 'model.run', './model.run', '--html', 'both.html')] : []),
  ];
}

export const commandFeatures = [
  ...runFeatures('run', 'n parameters', [2, 16], posteriorModel),
  ...runFeatures('run', 'n outputs', OUTPUTS, simulatorModel, 'model.yaml'),
  ...runFeatures('integrate', 'n journal lines', [200, 2000], (lines) => integralModel(lines / 2)),
];
