import { drive, RUN_OPTIONS, type RunOptions } from '../active/driver.js';
import type { Evaluator } from '../active/learner.js';
import { dimensionOf, type Measure } from '../distributions/measures.js';
import { checkFunction, checkKeys, checkPoints, isList, show } from '../numerics/checks.js';
import { fromRows, toRows } from '../numerics/matrix.js';
import { Random } from '../numerics/random.js';
import { RunHistory } from './history.js';
import { type IntegrandValue, QuadratureLearner } from './learner.js';
import { checkPoint, scoresAt } from './measures/transform.js';
import { MODELLED_OF_MANY, MOST_MODELLED } from './methods/catalogue.js';
import type { Integral } from './result.js';
import { checkSettings, MAX_EVALUATIONS, QUADRATURE_SETTINGS, type QuadratureSettings } from './settings.js';
import type { OutputIntegrand } from './simulator/outputs.js';
import { type Entry, keyOf } from './store.js';
import { entryOf } from './values.js';

export interface IntegrateOptions extends Omit<QuadratureSettings, 'f'>, RunOptions<number[], IntegrandValue> {
  /** The integrand, synchronous or not. It may keep or change the point that it is given. */
  f: Evaluator<number[], IntegrandValue>;
}

export interface IntegrateSimulatorOptions extends QuadratureSettings, RunOptions<number[], IntegrandValue> {
  /** The expensive function: a list of numbers, of one length, such as a structure's margins. */
  simulate: Evaluator<number[], ArrayLike<number>>;
  f: OutputIntegrand;
}

/** The integral of a cheap function of a simulator's output, such as a probability of failure. */
export function integrate(options: IntegrateSimulatorOptions): Promise<Integral>;
/** The integral of an expensive function, with its error, from few evaluations. */
export function integrate(options: IntegrateOptions): Promise<Integral>;
export async function integrate(options: IntegrateOptions | IntegrateSimulatorOptions): Promise<Integral> {
  checkKeys('integrate', options, ['f', 'simulate', ...QUADRATURE_SETTINGS, ...RUN_OPTIONS]);
  const { f, simulate, concurrency, signal, onProgress, onEvaluation, ...settings } =
    options as IntegrateSimulatorOptions;
  checkFunction('f', f);
  if (simulate !== undefined) checkFunction('simulate', simulate);
  const learner = new QuadratureLearner({ ...settings, f: simulate === undefined ? undefined : f });
  return drive(learner, simulate ?? (options as IntegrateOptions).f, { concurrency, signal, onProgress, onEvaluation });
}

const DATA_SETTINGS = ['over', 'method', 'logValues', 'noise', 'kernel', 'trend', 'marginalise', 'seed'] as const;

export interface IntegrateDataOptions extends Pick<QuadratureSettings, (typeof DATA_SETTINGS)[number]> {
  x: readonly ArrayLike<number>[];
  /** The value at each point, or a list of values for several integrands. */
  y: ArrayLike<IntegrandValue>;
}

/** The same measure with its score as a function of the data's points, which is called once at each. */
function withScoresOf(measure: Measure & { kind: 'score' }, rows: readonly number[][]): Measure {
  if (typeof measure.score !== 'function' && measure.score.length !== rows.length) {
    throw new RangeError(`over has ${measure.score.length} scores for the ${rows.length} points of x`);
  }
  const scores = new Map(toRows(scoresAt(measure, fromRows(rows))).map((score, i) => [keyOf(rows[i]), score]));
  return { kind: 'score', score: (point) => scores.get(keyOf(point)) ?? [] };
}

/**
 * The order in which the rows are learnt. Models grow by stages, so it is shuffled: the start of a sorted table is no
 * guide to the rest. A long chain is modelled on evenly spaced draws, and the others follow in their own order.
 */
function sequenceOf(count: number, isChain: boolean, seed: number): number[] {
  const all = Array.from({ length: count }, (_, i) => i);
  const stride = Math.floor(count / MODELLED_OF_MANY);
  const modelled = (i: number) =>
    !isChain || count <= MOST_MODELLED || (i % stride === 0 && i < stride * MODELLED_OF_MANY);
  return [...new Random(seed).shuffle(all.filter(modelled)), ...all.filter((i) => !modelled(i))];
}

/** The integral from evaluations that have already been made. */
export function integrateData(options: IntegrateDataOptions): Integral {
  checkKeys('integrateData', options, ['x', 'y', ...DATA_SETTINGS]);
  const { x, y, ...given } = options;
  const settings = checkSettings({ seed: 0, ...given });
  const { over, method } = settings;
  const points = checkPoints('x', x, dimensionOf(over));
  if (points.rows === 0 || points.rows > MAX_EVALUATIONS) {
    throw new RangeError(`x must have from 1 to ${MAX_EVALUATIONS} points, not ${points.rows}`);
  }
  if (!isList(y)) throw new TypeError(`y must be a list with a value for each point, not ${show(y)}`);
  if (y.length !== points.rows) throw new RangeError(`y has ${y.length} values for the ${points.rows} points of x`);
  if (method === 'monte-carlo' || method === 'sobol' || method === 'ais') {
    throw new RangeError(
      `method ${show(method)} needs its own points; use integrate, or a method that models the data`,
    );
  }
  const rows = toRows(points);
  const scored = over.kind === 'score' ? withScoresOf(over, rows) : undefined;
  const history = new RunHistory(
    { ...settings, over: scored ?? over, maxEvaluations: rows.length },
    points.columns,
    true,
  );
  const sequence = sequenceOf(rows.length, scored !== undefined && method === 'auto', settings.seed);
  const entries: Entry[] = [];
  for (const [i, point] of rows.entries()) {
    entries.push(entryOf(`y[${i}]`, checkPoint(`x[${i}]`, point, over), y[i], settings, entries));
    if (entries[i].failure) throw new RangeError(`y[${i}] is ${show(y[i])}; leave out points that have no value`);
  }
  const places = new Array<number>(rows.length);
  for (const [place, i] of sequence.entries()) {
    places[i] = place;
    history.store.add(entries[i]);
  }
  return history.result('all the data were used', { order: places });
}
