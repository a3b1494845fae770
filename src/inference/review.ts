// Takes stock of the evaluations so far. A pure function of them, of the seed and of the review before.
import { toRows } from '../numerics/matrix.js';
import { moments } from '../numerics/moments.js';
import { Random } from '../numerics/random.js';
import type { Choice } from './choice.js';
import { type Feelers, feelers } from './feelers.js';
import { dataOf, type EvaluationRecord } from './ledger.js';
import type { Method } from './methods.js';
import { rank } from './modelling.js';
import { Opening } from './opening.js';
import { audit, beyond, ridgeEnds, twin } from './precautions.js';
import { advance, finalSample, fullReach, outsetFrom, type Round, SETTLED_DRIFT } from './round.js';
import { NOT_SEARCHED, type SearchReport, search } from './search/search.js';
import type { WeightedSample } from './sampling/sample.js';
import type { PlainSettings } from './settings.js';
import type { Space } from './space.js';
import type { RunState } from './stopping.js';
import { STREAM } from './streams.js';
import type { Cloud } from './surrogate/frame.js';
import { K } from './knobs.js';

/** What is fixed for a run. */
export interface Setup {
  readonly space: Space;
  readonly method: Method;
  readonly settings: PlainSettings;
}

export interface Review {
  readonly round: Round;
  readonly rounds: RunState['rounds'];
  /** Once the stopping rule is met: the precautions that are still to be taken. */
  readonly precautions: readonly Choice[];
  readonly search: SearchReport;
  readonly finished: boolean;
  /** The final sample, if the precautions got as far as drawing it. */
  readonly sample?: WeightedSample;
}

const openingCloud = ({ space, settings }: Setup): Cloud => new Opening(space, settings.start, new Random(settings.seed, STREAM.cloud)).cloud();

export const feelersOf = (setup: Setup, records: readonly EvaluationRecord[]): Feelers | undefined =>
  feelers(dataOf(records, setup.space), setup.space, () => openingCloud(setup));

function nextRound({ space: first, method, settings }: Setup, records: readonly EvaluationRecord[], previous?: Round): Round {
  const old = previous?.model.space ?? first;
  const seen = dataOf(records, old);
  const best = records[rank(seen, previous?.temperature ?? 1).order[0]].point;
  const space = old.centredOn(old.names.map((name) => best[name]));
  const random = new Random(settings.seed, STREAM.round, records.length);
  if (previous && space === old) return advance(previous, seen, space, method, settings.tolerance, random);
  // Moving the cut of a periodic parameter changes the coordinates, so the model starts afresh from its particles.
  const cloud = previous ? { points: space.toWorking(old.toValues(previous.population.points)) } : (feelersOf({ space, method, settings }, records)?.cloud ?? openingCloud({ space, method, settings }));
  return advance({ ...outsetFrom(cloud), temperature: previous?.temperature ?? Infinity }, dataOf(records, space), space, method, settings.tolerance, random);
}

export function review(setup: Setup, records: readonly EvaluationRecord[], previous?: Review): Review {
  const { method, settings } = setup;
  const round = nextRound(setup, records, previous?.round);
  const { assessment, temperature, population, evaluations, model } = round;
  const { dimension } = model.space;
  const data = dataOf(records, model.space);
  const isSettled = temperature === 1 && round.drift < SETTLED_DRIFT && round.confined < 0.005 && (round.radius === fullReach(dimension) || !method.anneals);
  const { mean, covariance } = moments(population.points);
  const summary = {
    evaluations,
    best: Math.max(...data.values),
    temperature,
    error: isSettled ? assessment.surrogateError + assessment.boundaryError : Infinity,
    logEvidence: temperature === 1 ? { value: population.logMass, sd: assessment.logEvidenceSd } : { value: Number.NaN, sd: Infinity },
    mean: Array.from(mean),
    covariance: toRows(covariance),
  };
  const rounds = [...(previous?.rounds ?? []), summary];
  if (K.trace) {
    const { shape } = round.model.surrogate;
    const f = (x: number) => +x.toPrecision(2);
    const t = shape.theta, d = dimension, n = evaluations;
    console.log(`n=${n} best=${summary.best.toFixed(1)} ${records[n-1].purpose}:${records[n-1].logLikelihood.toFixed(2)}/${records[n-1].predicted?.mean.toFixed(2)}±${f(records[n-1].predicted?.sd ?? 0)} T=${f(round.temperature)} err=${f(assessment.surrogateError)} b=${f(assessment.doubt)} inf=${f(assessment.inflation)} h=${f(round.hyper?.factor ?? 1)} dr=${f(round.drift)} w=${f(round.confined)} r=${f(round.radius)} K=${round.proposal.length} ${shape.form.kind[0]}${shape.form.onAxes ? 'A' : shape.rotation ? 'R' : 'Z'}${shape.form.scaleAxis} lam=${f(Math.exp(t[0]))} g=${f(t[1])} q=${f(Math.exp(t[2]))} a=${f(Math.exp(t[3]))} nz=${f(Math.exp(t[4]))} c=${f(Math.exp(t[5]))}` + (K.trace > 1 ? ` B=${[...t.slice(6, 6 + d)].map((x) => x.toFixed(2))} L=${[...t.slice(6 + d)].map((x) => f(Math.exp(x)))}` : ''));
  }
  const unfinished = { round, rounds, precautions: [], search: previous?.search ?? NOT_SEARCHED, finished: false };
  if (!method.stoppingRule({ dimension, tolerance: settings.tolerance, rounds, records })) return unfinished;
  if (!method.anneals) return { ...unfinished, finished: true };
  const random = new Random(settings.seed, STREAM.search, evaluations);
  const checks = [...twin(round, data, random), ...ridgeEnds(round, data), ...beyond(round, data, random)];
  if (checks.length > 0) return { ...unfinished, precautions: checks };
  const { report, choices } = search(round, data, settings.search, unfinished.search, random);
  if (choices.length > 0) return { ...unfinished, precautions: choices, search: report };
  const sample = finalSample(round, data, random);
  const doubts = audit(round, sample, settings.tolerance, random);
  return { round, rounds, sample, precautions: doubts, search: report, finished: doubts.length === 0 };
}
