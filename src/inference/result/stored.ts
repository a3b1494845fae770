// A posterior as plain JSON.
import { readLikelihood } from '../../distributions/likelihoods.js';
import { ParameterSet, parameterFromJSON, parameterToJSON } from '../../distributions/parameters.js';
import {
  checkFinite,
  checkInteger,
  checkInterval,
  checkNonNegative,
  checkPositive,
  isRecord,
  show,
} from '../../numerics/checks.js';
import {
  choiceOf,
  listOf,
  matrixOf,
  objectOf,
  optional,
  type Reader,
  readNumber,
  readText,
  recordOf,
  toPlain,
} from '../../numerics/stored.js';
import { mapStatistics, type Statistics, type Summary } from '../../sampling/summary.js';
import { METHODS } from '../methods.js';
import { PURPOSES } from '../records.js';
import { MAX_PARAMETERS, UNBIASED } from '../settings.js';
import { type OutputLikelihood, Simulator } from '../simulator.js';
import { Space } from '../space.js';
import { piecewiseToJSON, readPiecewise } from '../surrogate/stored.js';
import { type Answer, accuracyOf, modesOf, PROBES } from './answer.js';
import { migratedSurrogate } from './migrate.js';
import { type DerivedSummary, type RunInfo, SAMPLE_SIZE } from './run-info.js';

const FORMAT = 'frugal-bayes/posterior';
const VERSION = 3;

export interface PosteriorJSON {
  readonly format: typeof FORMAT;
  readonly version: typeof VERSION;
  readonly [field: string]: unknown;
}

/** `evaluations` and `summary` are there for other readers; loading works them out again. */
export function store(
  info: RunInfo,
  { piecewise, sample, simulator }: Answer,
  summary: Record<string, Summary>,
): PosteriorJSON {
  const { layout, cuts } = piecewise.space;
  const parameters = piecewise.space.parameters.declared.map(([name, parameter]) => {
    const own = cuts.filter((_, k) => layout.owners[k] === name);
    return { name, prior: parameterToJSON(name, parameter), cut: own.length === 1 ? own[0] : own };
  });
  const likelihood = typeof simulator?.likelihood === 'object' ? simulator.likelihood : undefined;
  const rest = {
    evaluations: info.records.length,
    summary,
    ...info,
    likelihood,
    surrogate: piecewiseToJSON(piecewise),
    sample,
  };
  return { format: FORMAT, version: VERSION, parameters, ...(toPlain(rest) as object) };
}

const flag = choiceOf([true, false]);
const count: Reader<number> = (name, value) => checkInteger(name, value, 0);
const estimate = objectOf({ value: readNumber, sd: readNumber });
const statistics: Reader<Statistics> = (name, value) =>
  mapStatistics((key) => readNumber(`${name}.${key}`, (value as Statistics | undefined)?.[key]));

const summary: Reader<Summary> = (name, value) => ({
  ...statistics(name, value),
  error: statistics(`${name}.error`, (value as Summary).error),
});

/** Version 1 did not say whether a quantity was known, but its errors show: here, to a fifth of its central 68%. */
const derivedSummary: Reader<DerivedSummary> = (name, value) => {
  const read = summary(name, value);
  const known = read.error.median <= (read.upper68 - read.lower68) / 5;
  return {
    ...read,
    known,
    share: 1,
    ...objectOf<Partial<DerivedSummary>>({ known: optional(flag), share: optional(checkPositive) })(name, value),
  };
};

function infoReader(space: Space) {
  const point: Reader<Record<string, number>> = (name, value) => space.named(space.layout.read(name, value));
  return objectOf<Omit<RunInfo, 'modes'> & Partial<RunInfo>>({
    modes: optional(listOf(objectOf({ weight: estimate, point, summary: recordOf(summary) }))),
    advice: optional(readText),
    converged: flag,
    hasJointPrior: flag,
    stopReason: readText,
    warnings: listOf(readText),
    logEvidence: estimate,
    error: readNumber,
    noise: checkNonNegative,
    search: objectOf({ evaluations: count, coverage: checkNonNegative, severalModes: flag, description: readText }),
    derived: recordOf(derivedSummary),
    importance: optional(
      objectOf({
        evaluations: count,
        effectiveSampleSize: readNumber,
        logEvidence: estimate,
        mean: recordOf(estimate),
        sd: recordOf(estimate),
      }),
    ),
    settings: objectOf({
      start: recordOf((name, value) => (Array.isArray(value) ? checkInterval(name, value) : checkFinite(name, value))),
      derived: optional(listOf(readText)),
      labels: optional(recordOf(readText)),
      nuisance: optional(listOf(choiceOf(space.layout.keys))),
      unbiased: optional(choiceOf(UNBIASED)),
      seed: count,
      maxEvaluations: count,
      tolerance: checkPositive,
      search: checkNonNegative,
      importanceSamples: count,
      method: choiceOf(METHODS),
    }),
    records: listOf(
      objectOf({
        point,
        output: optional(listOf(checkFinite)),
        logLikelihood: readNumber,
        sd: optional(checkNonNegative),
        derived: optional(recordOf(readNumber)),
        failure: optional(objectOf({ cause: readText, message: readText })),
        predicted: optional(objectOf({ mean: readNumber, sd: readNumber, inflation: readNumber })),
        purpose: optional(choiceOf(PURPOSES)),
      }),
    ),
    history: listOf(
      objectOf({
        evaluations: count,
        best: readNumber,
        temperature: checkPositive,
        error: readNumber,
        logEvidence: estimate,
      }),
    ),
  });
}

export function restore(json: unknown, logLikelihood?: OutputLikelihood): [RunInfo, Answer] {
  if (!isRecord(json) || json.format !== FORMAT) {
    const fix = typeof json === 'string' ? '; call JSON.parse on the text first' : '';
    throw new TypeError(`fromJSON needs the object that a posterior's toJSON made, not ${show(json)}${fix}`);
  }
  if (![1, 2, VERSION].includes(json.version as number))
    throw new RangeError(
      `this posterior has format version ${show(json.version)}, and only those up to ${VERSION} are known here; upgrade frugal-bayes`,
    );
  const cut: Reader<number[]> = (name, value) => listOf(checkFinite)(name, [value].flat());
  const parameters = listOf(objectOf({ name: readText, prior: parameterFromJSON, cut }))('parameters', json.parameters);
  const set = new ParameterSet(parameters.map(({ name, prior }) => [name, prior]));
  const d = checkInteger('the number of parameters', set.priors.length, 1, MAX_PARAMETERS);
  const cuts = parameters.flatMap((parameter) => parameter.cut);
  checkInteger('the number of cuts in parameters', cuts.length, d, d);
  const space = new Space(set, undefined, cuts);
  const sample = objectOf({
    points: matrixOf(space.dimension),
    effectiveSize: checkPositive,
    inflation: checkPositive,
    errors: optional(matrixOf(PROBES)),
    derived: optional(recordOf((name, value) => Float64Array.from(listOf(readNumber)(name, value)))),
  })('sample', json.sample);
  checkInteger('the number of sample.points', sample.points.rows, SAMPLE_SIZE);
  const info = infoReader(space)('posterior', json);
  for (const name of sample.derived ? Object.keys(info.derived) : []) {
    const { rows } = sample.points;
    checkInteger(`the length of sample.derived.${name}`, sample.derived?.[name]?.length, rows, rows);
  }
  const { nuisance } = info.settings;
  const likelihood =
    json.likelihood === undefined
      ? logLikelihood
      : readLikelihood('likelihood', json.likelihood, space.layout.allNames);
  const simulator = nuisance && new Simulator(space.layout, nuisance, likelihood);
  const surrogate = migratedSurrogate(json, space.dimension);
  const answer = { piecewise: readPiecewise('surrogate', surrogate, space, simulator), sample, simulator };
  return [{ ...info, modes: info.modes?.length ? info.modes : modesOf(answer, accuracyOf(answer)) }, answer];
}
