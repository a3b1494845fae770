// `npm run bench -- posteriors/references [FAMILY...]` recomputes families/references.json, without the library's
// samplers. A reference is stored only if an independent run agrees with it.
import { readFileSync, writeFileSync } from 'node:fs';
import { MEMBERS, type Member, member } from '../families/family.js';
import { heldOutFamilies } from '../families/held-out.js';
import { tuningFamilies } from '../families/tuning.js';
import { random, times } from '../generators.js';
import { LEVELS, moments, type Reference, score } from '../score.js';
import { exactSample } from './exact.js';
import { type Estimate, importanceSample } from './importance.js';
import { effectiveSize, temper } from './tempering.js';

const FILE = 'bench/posteriors/families/references.json';
const DRAWS = 200_000;
/** How far the independent run may differ: a small part of what the pass rule allows. */
const AGREEMENT = { gsKL: 0.005, mmtv: 0.02, dLogZ: 0.025 };

/** Nine digits keep the narrow direction of a nearly singular covariance. */
const round = (value: number, digits = 9) => +value.toPrecision(digits);

function quantiles({ samples, weights }: Estimate, i: number): number[] {
  const values = Float64Array.from(samples, (x) => x[i]);
  const found: number[] = [];
  let mass = 0;
  for (const n of Uint32Array.from(values.keys()).sort((a, b) => values[a] - values[b])) {
    mass += weights[n];
    while (mass >= LEVELS[found.length]) found.push(round(values[n], 6));
  }
  return found;
}

function summarise(estimate: Estimate, method: string): Reference {
  const { mean, cov } = moments(estimate.samples, estimate.weights);
  return {
    logZ: round(estimate.logZ),
    logZError: round(estimate.logZError, 2),
    mean: mean.map((value) => round(value)),
    cov: cov.map((row) => row.map((value) => round(value))),
    quantiles: mean.map((_, i) => quantiles(estimate, i)),
    method: `${method}, effective size ${Math.round(effectiveSize(estimate.weights))}.`,
  };
}

function compute(label: string, problem: Member): { reference: Reference; agreed: boolean } {
  const source = random(1);
  const reference = problem.draw
    ? summarise(exactSample(problem, problem.draw, DRAWS, source), 'Exact draws')
    : summarise(importanceSample(problem, temper(problem, source), DRAWS, source), 'Importance sampling');

  const chains = temper(problem, source);
  // The shapes with exact draws are the least Gaussian, and so the noisiest under importance sampling.
  const checkDraws = problem.draw ? 2 * DRAWS : DRAWS;
  const { gsKL, mmtv, dLogZ } = score(reference, importanceSample(problem, chains, checkDraws, source));
  const byChains = score(reference, { samples: chains });
  const agreed =
    byChains.ok && gsKL <= AGREEMENT.gsKL && mmtv <= AGREEMENT.mmtv && Math.abs(dLogZ ?? Infinity) <= AGREEMENT.dLogZ;
  console.log(
    `${agreed ? 'agreed' : 'DISAGREED'} ${label}: ${reference.method}`,
    `Second run: gsKL ${gsKL.toFixed(4)}, mmtv ${mmtv.toFixed(3)}, dLogZ ${dLogZ?.toFixed(4)}.`,
    `Chains: gsKL ${byChains.gsKL.toFixed(4)}, mmtv ${byChains.mmtv.toFixed(3)}.`,
  );
  return { reference, agreed };
}

const families = { ...tuningFamilies, ...heldOutFamilies };
const stored: Record<string, Reference[]> = JSON.parse(readFileSync(FILE, 'utf8'));
const asked = process.argv.slice(2);
for (const name of asked.length ? asked : Object.keys(families)) {
  if (!Object.hasOwn(families, name))
    throw new Error(`no family ${name}; choose from ${Object.keys(families).join(', ')}`);
  const results = times(MEMBERS, (index) => compute(`${name} ${index}`, member(name, families[name], index)));
  if (results.every(({ agreed }) => agreed)) stored[name] = results.map(({ reference }) => reference);
  else process.exitCode = 1;
  const lines = Object.entries(stored).map(([key, list]) => `"${key}": ${JSON.stringify(list)}`);
  writeFileSync(FILE, `{\n${lines.join(',\n')}\n}\n`);
}
