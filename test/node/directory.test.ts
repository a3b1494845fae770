import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { InferenceLearner, infer, integrate, LostEvaluationError, measures } from '../../src/index.js';
import { RunDirectory } from '../../src/node/directory.js';
import { programEvaluator, readResult, readStatus, resumableInfer, resumableIntegrate } from '../../src/node/index.js';
import { TASKS } from '../../src/node/tasks.js';
import { closing, scratch } from './helpers.js';

const parameters = { a: [-5, 5], b: [-5, 5] };
const normal = ({ a, b }) => -2 * (a - 1) ** 2 - 2 * (b + 2) ** 2;
const over = measures.box([[0, 1]]);
const plain = (result) => JSON.parse(JSON.stringify(result));

/** Ends the run as a kill would: `count` evaluations are stored, and the learner never hears of the last. */
const dyingAfter = (count) => () => {
  if (--count === 0) throw new Error('killed');
};

function logging(f, calls) {
  return async (point, { signal }) => {
    await sleep(Math.abs(Object.values(point)[0] * 1000) % 3);
    if (!signal.aborted) calls.push(JSON.stringify(point));
    return f(point);
  };
}

test.each([
  ['infer', infer, resumableInfer, 'logLikelihood', { parameters }, normal],
  ['integrate', integrate, resumableIntegrate, 'f', { over, maxEvaluations: 16 }, ([x]) => Math.exp(x)],
])('%s: a broken run ends as an unbroken one, and repeats no call', async (_, whole, resumable, key, settings, f) => {
  const calls = [];
  const options = { ...settings, [key]: logging(f, calls), directory: scratch(), sameModel: true };
  for (const count of [2, 5])
    await expect(resumable({ ...options, onEvaluation: dyingAfter(count) })).rejects.toThrow('killed');
  expect((await readResult(options.directory)).evaluations).toBe(7);
  const resumed = await resumable(options);
  // The seed was drawn, so this also shows that it is stored.
  expect(plain(resumed)).toEqual(plain(await whole({ ...settings, [key]: f, seed: resumed.seed })));
  expect(plain(await readResult(options.directory))).toEqual(plain(resumed));
  expect(calls).toHaveLength(resumed.evaluations);
});

test('a parallel run resumes with another number of slots, and once ended makes only the call that checks the model', async () => {
  const calls = [];
  const options = { parameters, logLikelihood: logging(normal, calls), directory: scratch(), seed: 1 };
  let begun = 0;
  const stuckOnce = (point) => (begun++ === 0 ? new Promise(() => {}) : normal(point));
  const dying = { logLikelihood: stuckOnce, concurrency: 4, onEvaluation: dyingAfter(3) };
  await expect(resumableInfer({ ...options, ...dying })).rejects.toThrow('killed');
  expect(readStatus(options.directory).pending).toBeGreaterThan(0);
  const posterior = await resumableInfer({ ...options, concurrency: 2, sameModel: true });
  expect(posterior.converged).toBe(true);
  expect(posterior.summary().a.mean).toBeCloseTo(1, 1);
  expect(new Set(posterior.records.map(({ point }) => JSON.stringify(point))).size).toBe(posterior.evaluations);
  expect(readStatus(options.directory)).toMatchObject({ state: 'converged', pending: 0 });
  calls.length = 0;
  expect(plain(await resumableInfer({ ...options, concurrency: 8 }))).toEqual(plain(posterior));
  expect(calls).toHaveLength(1);
});

test.each([
  ['infer', resumableInfer, 'logLikelihood', { parameters }, normal, [4, 2, 5, 7]],
  ['integrate', resumableIntegrate, 'f', { over }, ([x]) => Math.exp(x), [6, 3, 12, 30]],
])('%s: the budget may go down and up, and no point is repeated', async (_, resumable, key, settings, f, budgets) => {
  const calls = [];
  const options = {
    ...settings,
    [key]: logging(f, calls),
    directory: scratch(),
    seed: 1,
    concurrency: 3,
    sameModel: true,
  };
  for (const [index, maxEvaluations] of budgets.entries()) {
    const { evaluations } = await resumable({ ...options, maxEvaluations });
    const most = Math.max(...budgets.slice(0, index + 1));
    expect([evaluations, calls.length, new Set(calls).size]).toEqual([most, most, most]);
  }
});

test('a run that has ended is replayed only if a setting may have changed, or its result is damaged', async () => {
  const ask = vi.spyOn(InferenceLearner.prototype, 'ask');
  onTestFinished(() => ask.mockRestore());
  const logLikelihood = ({ a }) => -a * a;
  const options = { parameters: { a: [-5, 5] }, logLikelihood, directory: scratch(), seed: 1 };
  const first = plain(await resumableInfer(options));
  const isReplayed = async (more = {}) => {
    ask.mockClear();
    const result = plain(await resumableInfer({ ...options, ...more }));
    if (Object.keys(more).length === 0) expect(result).toEqual(first);
    return ask.mock.calls.length > 0;
  };
  expect([await isReplayed(), await isReplayed({ seed: undefined, concurrency: 2 })]).toEqual([false, false]);
  writeFileSync(join(options.directory, 'result.json'), '{}');
  expect([await isReplayed(), await isReplayed()]).toEqual([true, false]);
  const derived = { twice: ({ a }) => 2 * a };
  for (const more of [{ labels: { a: 'x' } }, { derived }, { derived }]) expect(await isReplayed(more)).toBe(true);
});

test('after a change of budget, points that are handed out are still remembered', async () => {
  const directory = scratch();
  const asked = [];
  for (const maxEvaluations of [2, 9, 9, 9]) {
    const run = await RunDirectory.open(directory, TASKS.infer, { parameters, maxEvaluations });
    const points = run.askNew(3);
    if (asked.length === 0) for (const point of points) run.add({ point, value: normal(point) });
    asked.push(...points.map(({ a }) => a));
    await run.close();
  }
  expect([asked.length, new Set(asked).size]).toEqual([9, 9]);
});

test('lost calls and refused values never reach the journal; failures do, with their cause', async () => {
  const outcomes = [new LostEvaluationError('node down'), new RangeError('stiff'), -1, Infinity];
  const logLikelihood = () => (outcomes[0] instanceof Error ? Promise.reject(outcomes.shift()) : outcomes.shift());
  const directory = scratch();
  await expect(resumableInfer({ parameters, logLikelihood, directory })).rejects.toThrow('Infinity');
  expect(readStatus(directory)).toMatchObject({ evaluations: 2, failures: 1, pending: 1 });
  expect(readFileSync(join(directory, 'journal.jsonl'), 'utf8')).toContain('{"name":"RangeError","message":"stiff"}');
});

test.each([
  [{ parameters: { a: [-5, 6], b: [-5, 5] } }, /parameters or their priors have changed/],
  [{ parameters: { b: [-5, 5], a: [-5, 5] } }, /parameters or their priors have changed/],
  [{ logLikelihood: (point) => 2 * normal(point) }, /model has changed \(the function; at .* and now/],
  [{ seed: 2 }, /seed 1, not 2/],
  [{ maxEvaluation: 5 }, /did you mean "maxEvaluations"/],
])('resuming with %o is refused, and the journal is untouched', async (change, message) => {
  const options = { parameters, logLikelihood: normal, directory: scratch(), seed: 1 };
  await expect(resumableInfer({ ...options, onEvaluation: dyingAfter(2) })).rejects.toThrow('killed');
  const journal = () => readFileSync(join(options.directory, 'journal.jsonl'), 'utf8');
  const before = journal();
  await expect(resumableInfer({ ...options, ...change })).rejects.toThrow(message);
  expect(journal()).toBe(before);
  expect(existsSync(join(options.directory, 'lock'))).toBe(false);
});

test('an attempt in which every call failed is not held against the next', async () => {
  let broken = true;
  const f = ([x]) => (broken ? Promise.reject(new Error('No module named numpy')) : x);
  const options = { over, f, maxEvaluations: 12, directory: scratch() };
  await expect(resumableIntegrate(options)).rejects.toThrow('numpy');
  broken = false;
  expect(await resumableIntegrate(options)).toMatchObject({ value: expect.closeTo(0.5, 2), failures: [] });
  expect(readFileSync(join(options.directory, 'journal.jsonl'), 'utf8')).toContain('numpy');
});

test('an attempt with no finite value is set aside when the model changes', async () => {
  const options = { parameters, maxEvaluations: 4, directory: scratch() };
  await expect(resumableInfer({ ...options, logLikelihood: () => -Infinity })).rejects.toThrow('none of 4 calls');
  expect((await resumableInfer({ ...options, logLikelihood: normal })).best).toBeDefined();
  expect(readFileSync(join(options.directory, 'journal.1.jsonl'), 'utf8')).toContain('-Infinity');
});

/** Throws from its `first` call to its `last`, or until it is mended. */
function withOutage(f, first, last = Infinity) {
  let calls = 0;
  const call = (...args) => (++calls >= first && calls <= last ? Promise.reject(new Error('no licence')) : f(...args));
  return Object.assign(call, { mend: () => (last = 0) });
}

test.each([
  ['infer', infer, resumableInfer, 'logLikelihood', { parameters, maxEvaluations: 20 }, normal],
  ['integrate', integrate, resumableIntegrate, 'f', { over, maxEvaluations: 16 }, ([x]) => Math.exp(x)],
])('%s: once a breakdown is mended, the run ends as an unbroken one', async (_, whole, resumable, key, settings, f) => {
  const model = withOutage(f, 7);
  const options = { ...settings, [key]: model, directory: scratch(), seed: 1 };
  expect((await resumable(options)).failures).toHaveLength(1);
  await expect(resumable(options)).rejects.toThrow('now fails: no licence');
  model.mend();
  const expected = plain(await whole({ ...settings, [key]: f, seed: 1 }));
  for (let attempt = 0; attempt < 2; attempt++) expect(plain(await resumable(options))).toEqual(expected);
  expect(readStatus(options.directory)).toMatchObject({ failures: 0, pending: 0 });
});

test('failures amid a run stay, until the user has them forgotten; its values stay even then', async () => {
  const calls = [];
  const f = withOutage(
    logging(([x]) => Math.exp(x), calls),
    3,
    8,
  );
  const options = { over, f, maxEvaluations: 16, directory: scratch(), seed: 1, sameModel: true };
  for (let attempt = 0; attempt < 2; attempt++) expect((await resumableIntegrate(options)).nodes).toHaveLength(10);
  for (const forgetFailures of [true, false]) {
    const { value, nodes, failures } = await resumableIntegrate({ ...options, forgetFailures });
    expect([nodes.length, failures, calls.length, new Set(calls).size]).toEqual([16, [], 16, 16]);
    expect(value).toBeCloseTo(Math.E - 1, 4);
  }
});

test('an edit that mends a failing region has its failures forgotten', async () => {
  const options = { over, maxEvaluations: 16, directory: scratch(), seed: 1 };
  const broken = ([x]) => (x > 0.8 ? Promise.reject(new Error('stiff')) : Math.exp(x));
  expect((await resumableIntegrate({ ...options, f: broken })).failures).toHaveLength(1);
  const { value, failures } = await resumableIntegrate({ ...options, f: ([x]) => Math.exp(x) });
  expect([value, failures]).toEqual([expect.closeTo(Math.E - 1, 3), []]);
});

test('an edit stops a run, which resumes if the values hold; a listed file may not change at all', async () => {
  const home = scratch();
  let cwd = scratch({ 'model.sh': 'cat', 'level.txt': '2' });
  const run = (maxEvaluations, more = {}) => {
    const f = closing(programEvaluator(['sh', 'model.sh'], { cwd, input: 'numbers' }));
    const files = [join(cwd, 'level.txt')];
    return resumableIntegrate({ over, f, maxEvaluations, files, directory: join(cwd, 'run'), ...more });
  };
  await run(3);
  renameSync(cwd, join(home, 'moved'));
  cwd = join(home, 'moved');
  expect((await run(4)).evaluations).toBe(4);

  const edit = () => appendFileSync(join(cwd, 'model.sh'), ' # a comment');
  await expect(run(8, { onEvaluation: edit })).rejects.toThrow('model.sh changed during the run');
  expect(readStatus(join(cwd, 'run')).evaluations).toBe(5);
  await run(6);
  writeFileSync(join(cwd, 'level.txt'), '3');
  await expect(run(7)).rejects.toThrow('changed (the file level.txt)');
  await run(7, { sameModel: true });
  expect((await run(8)).evaluations).toBe(8);
});
