import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Posterior, priors } from '../../src/index.js';
import { logNormal, once, run, seed } from './helpers.js';

const reload = (posterior) => Posterior.fromJSON(JSON.parse(JSON.stringify(posterior)));

/** A run with every optional part: a wall, failures, a derived quantity and importance samples. */
const full = once(() =>
  run({
    parameters: { x: priors.normal(0, 2) },
    start: { x: [-1, 3] },
    logLikelihood: ({ x }) =>
      x > 1.5 ? Number.NaN : { logLikelihood: logNormal(1, x, 0.5), derived: { twice: 2 * x } },
    importanceSamples: 3,
  }),
);

test('a round trip keeps everything', async () => {
  const posterior = await full();
  const loaded = reload(posterior);
  expect(loaded.draws(4100)).toHaveLength(4100);
  expect(loaded.draws()).toEqual(posterior.draws());
  for (const key of [
    'converged',
    'logEvidence',
    'records',
    'failures',
    'derived',
    'importance',
    'history',
    'settings',
    'best',
  ]) {
    expect(loaded[key], key).toEqual(posterior[key]);
  }
  expect(String(loaded)).toBe(String(posterior));
  expect(loaded.surrogate({ x: 0.7 }).mean).toBeCloseTo(posterior.surrogate({ x: 0.7 }).mean, 6);
  expect(loaded.surrogate({ x: 2.5 }).mean).toBe(-Infinity);
});

test('a loaded posterior keeps to a constraint that it no longer has, and to its cut', async () => {
  const constraint = ({ phase }) => phase < 0.3 || phase > 5;
  const posterior = await run({
    parameters: { phase: priors.periodic(0, 2 * Math.PI) },
    constraint,
    logLikelihood: ({ phase }) => 5 * Math.cos(phase),
  });
  const loaded = reload(posterior);
  expect(loaded.draws(9000).every(constraint)).toBe(true);
  expect(loaded.summary().phase.mean).toBe(posterior.summary().phase.mean);
});

test('a run aborted before its first evaluation can be stored', async () => {
  const posterior = await run({ parameters: { x: [0, 1] }, logLikelihood: () => 0, signal: AbortSignal.abort() });
  expect(String(reload(posterior))).toBe(String(posterior));
});

test('text, other objects and later versions are refused with the fix', async () => {
  const json = (await full()).toJSON();
  expect(() => Posterior.fromJSON(JSON.stringify(json))).toThrow(/JSON\.parse/);
  expect(() => Posterior.fromJSON({ ...json, version: 4 })).toThrow(/upgrade/);
  fc.assert(
    fc.property(fc.jsonValue(), (value) => void expect(() => Posterior.fromJSON(value)).toThrow(/fromJSON needs/)),
    { seed, numRuns: 30 },
  );
});

/** The path of every field, with the first entry of each list standing for the rest. */
function pathsOf(value, path: string[] = []): string[][] {
  const keys = typeof value !== 'object' ? [] : Object.keys(value).slice(0, Array.isArray(value) ? 1 : undefined);
  return keys.flatMap((key) => [[...path, key], ...pathsOf(value[key], [...path, key])]);
}

const replaced = (value, [key, ...rest]: string[], entry) =>
  Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: rest.length > 0 ? replaced(value[key], rest, entry) : entry,
  });

test('a damaged file gives an error that names the place, or a posterior that works', async () => {
  const json = (await full()).toJSON();
  const paths = pathsOf(json).filter(([key]) => key !== 'summary');
  const places = fc.oneof(fc.constantFrom(...paths), fc.constantFrom(...paths.filter(([key]) => key === 'surrogate')));
  const entries = fc.constantFrom<unknown>(
    undefined,
    null,
    'text',
    'NaN',
    true,
    [],
    [[]],
    {},
    -1,
    0,
    0.5,
    1e300,
    -1e300,
  );
  const property = fc.property(places, entries, (path, entry) => {
    let loaded: Posterior;
    try {
      loaded = Posterior.fromJSON(replaced(json, path, entry));
    } catch (error) {
      expect(['TypeError', 'RangeError'], String(error)).toContain((error as Error).name);
      expect((error as Error).message).toMatch(new RegExp(`${path[0]}|fromJSON|unknown name`));
      return;
    }
    expect(Number.isFinite(loaded.draws(1)[0][loaded.names[0]])).toBe(true);
    expect(loaded.surrogate(loaded.draws(2))).toHaveLength(2);
  });
  fc.assert(property, { seed, numRuns: 300 });
});

test('a file of version 1 still loads', async () => {
  const file = new URL('../fixtures/posterior-v1.json', import.meta.url);
  const posterior = Posterior.fromJSON(JSON.parse(readFileSync(file, 'utf8')));
  // Normal(16/17, 4/17), cut off at 1.5.
  expect(posterior.summary().x.mean).toBeCloseTo(0.827, 1);
  expect(posterior.derived.twice.mean).toBeCloseTo(1.654, 1);
  expect(posterior.logEvidence.value).toBeCloseTo(logNormal(1, 0, Math.sqrt(4.25)) + Math.log(0.875), 1);
  for (const x of [0.2, 1.1]) expect(posterior.surrogate({ x }).mean).toBeCloseTo(logNormal(1, x, 0.5), 2);
  expect(posterior.surrogate({ x: 2.5 }).mean).toBe(-Infinity);
  expect(posterior.draws(4500).every(({ x }) => x < 1.55)).toBe(true);
});

test('a file of version 2 gives the very surrogate that it was saved with', () => {
  const file = new URL('../fixtures/posterior-v2.json', import.meta.url);
  const posterior = Posterior.fromJSON(JSON.parse(readFileSync(file, 'utf8')));
  // What 0.2.0 predicted, for 3x − eˣ.
  for (const [x, mean, sd] of [
    [-1, -3.36788034, 0.00037087],
    [2.2, -2.42501167, 0.00047803],
  ]) {
    expect(posterior.surrogate({ x }).mean).toBeCloseTo(mean, 6);
    expect(posterior.surrogate({ x }).sd).toBeCloseTo(sd, 6);
  }
  expect(posterior.summary().x.mean).toBeCloseTo(0.91071665, 7);
  expect(reload(posterior).draws(4100)).toEqual(posterior.draws(4100));
});
