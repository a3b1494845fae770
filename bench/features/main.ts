// npm run bench -- features [SECTION...] [--only TEXT]. Everything goes through the built package.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { checkChoice } from '../../src/numerics/checks.js';
import { commandFeatures } from './command.js';
import { timeFeatures } from './feature.js';
import { inferenceFeatures } from './inference.js';
import { measureFeatures, methodFeatures } from './quadrature.js';
import { readingFeatures } from './reading.js';
import { factorFeatures, kernelFeatures, modelFeatures } from './regression.js';
import { simulatorFeatures } from './simulators.js';

const { values, positionals } = parseArgs({
  options: { only: { type: 'string', default: '' } },
  allowPositionals: true,
});
const sections = {
  factor: factorFeatures,
  kernels: kernelFeatures,
  model: modelFeatures,
  measures: measureFeatures,
  methods: methodFeatures,
  inference: inferenceFeatures,
  simulators: simulatorFeatures,
  reading: readingFeatures,
  command: commandFeatures,
};
const names = Object.keys(sections) as (keyof typeof sections)[];
const chosen = positionals.length > 0 ? positionals.map((name) => checkChoice('the section', name, names)) : names;

console.log(`Node ${process.versions.node}, ${cpus()[0]?.model}`);
for (const section of chosen) {
  await timeFeatures(
    section,
    sections[section].filter(({ name }) => name.includes(values.only)),
  );
}
