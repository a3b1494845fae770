import { argmax, sum } from '../numerics/matrix.js';
import { Random } from '../numerics/random.js';
import type { WeightedSample } from '../sampling/importance.js';
import { summarise, toleranceOf, weightsOf } from './diagnostics/round.js';
import { fitModes } from './modes/fit.js';
import { clusterCount } from './modes/measure.js';
import { advanceSearch } from './modes/search.js';
import { priorMetric } from './modes/seeds.js';
import { NOT_SEARCHED, type SearchState } from './modes/state.js';
import type { Choice, History, Mode, Outcome } from './parts.js';
import type { Setup } from './settings.js';
import type { RunState } from './stopping.js';
import { STREAM } from './streams.js';
import { Piecewise } from './surrogate/piecewise.js';
import { bulkDepth, isOn, type Rule, SEARCH } from './tuning.js';
import { finalSample, finalSampleProbes } from './validation/final-sample.js';

export interface IterationState {
  readonly evaluations: number;
  /** The modes found, in the order of finding, and all their surrogates as one. */
  readonly modes: readonly Mode[];
  readonly piecewise: Piecewise;
  /** The mode that needs evaluations most; or that a climb is fitting. */
  readonly focus: Mode;
  readonly rounds: RunState['rounds'];
  readonly tolerance: number;
  /** Evaluations that a check or the search needs first, and all that each check has asked for. */
  readonly probes: readonly Choice[];
  readonly asked: ReadonlyMap<string, readonly Choice[]>;
  readonly search: SearchState;
  /** How many separate modes there were when the search last began. */
  readonly known: number;
  /** Whether the search is under way. The known modes are then left as they are, so its points cannot spoil them. */
  readonly isSearching: boolean;
  readonly finished: boolean;
  /** The final sample of each mode, if the checks got as far as drawing them. */
  readonly samples?: readonly WeightedSample[];
}

export const finalSamples = (
  { modes, piecewise }: IterationState,
  random: Random,
  isChecked = false,
): WeightedSample[] => modes.map((mode, m) => finalSample(mode, piecewise.pieces[m], isChecked, random));

function withSearch(setup: Setup, history: History, state: IterationState, random: Random): IterationState {
  const { method, settings, inputs } = setup;
  const { space } = state.piecewise;
  const { modes, known, rounds } = state;
  const main = modes[argmax(weightsOf(modes))];
  const nearPeak = main.data.best - bulkDepth(inputs.length) / 2;
  const context = {
    ...{ space, inputs, modes, main, known, data: history.data(space), effort: settings.search, fitter: method.fitter },
    metric: priorMetric(space, inputs),

    firstClimb: (rounds.find(({ best, temperature }) => temperature === 1 && best > nearPeak) ?? state).evaluations,
    designSize: method.initialPoints(inputs.length, Object.keys(settings.start).length > 0),

    indexOf: (choice: Choice) => history.indexOf(choice),
  };
  const { state: search, probes = [], found } = advanceSearch(method.search, context, state.search, random);
  const isSearching = probes.length > 0 || search.climb !== undefined;
  return {
    ...state,
    search,
    probes,
    isSearching,
    focus: search.climb?.mode ?? main,
    modes: found ? [...state.modes, found] : state.modes,
  };
}

export function iterate(setup: Setup, history: History, previous?: IterationState): IterationState {
  const { method, settings, inputs } = setup;
  const evaluations = history.count;
  const random = new Random(settings.seed, STREAM.round, evaluations);
  let before = previous;
  if (previous?.isSearching) {
    const search = {
      ...previous.search,
      evaluations: previous.search.evaluations + evaluations - previous.evaluations,
    };
    before = withSearch(setup, history, { ...previous, search, evaluations }, random);
    if (before.isSearching) return before;
  }

  const modes = fitModes(setup, history, before?.modes ?? [], random);
  const { space } = modes[0].fit.density;
  const { round, errors } = summarise(modes, evaluations);
  const tolerance = toleranceOf(setup, modes[argmax(errors)]);
  const rounds = [...(before?.rounds ?? []), round];
  const state: IterationState = {
    ...{ evaluations, modes, rounds, tolerance, focus: modes[argmax(errors)] },
    piecewise: new Piecewise(
      space,
      modes.map(({ fit }) => fit.density),
      modes.map(({ gaussian }) => gaussian),
    ),
    asked: before?.asked ?? new Map(),
    search: before?.search ?? NOT_SEARCHED,
    known: modes.length,
    ...{ probes: [], isSearching: false, finished: false },
  };
  if (!method.stoppingRule({ dimension: inputs.length, tolerance, rounds, records: modes[0].data.records }))
    return state;

  const weights = weightsOf(modes);
  const heavy = [...modes.keys()].filter((m) => weights[m] >= SEARCH.negligible);
  /** `at`, with the probes that a check needs of any heavy mode, if it needs some. */
  const checked = (at: IterationState, name: string, propose: (m: number, outcomes: Outcome[]) => Choice[]) => {
    const asked = at.asked.get(name) ?? [];
    const outcomes = asked.flatMap((choice) => {
      const index = history.indexOf(choice);
      return index === undefined ? [] : [{ ...choice, index }];
    });
    for (const m of isOn(name as Rule) ? heavy : []) {
      const probes = propose(m, outcomes);
      if (probes.length > 0) return { ...at, probes, asked: new Map([...at.asked, [name, [...asked, ...probes]]]) };
    }
    return undefined;
  };
  for (const check of method.checks) {
    const open = checked(state, check.name, (m, outcomes) => check.propose(modes[m], outcomes, random));
    if (open) return open;
  }
  if (method.search.length === 0) return { ...state, finished: true };
  const searched =
    settings.search > 0 ? withSearch(setup, history, { ...state, known: sum(modes.map(clusterCount)) }, random) : state;
  if (searched.isSearching) return searched;

  const samples = finalSamples(state, random, true);
  const open = checked(searched, 'finalSample', (m, outcomes) =>
    finalSampleProbes(modes[m], samples[m], outcomes, random),
  );
  return { ...(open ?? searched), samples, finished: !open };
}
