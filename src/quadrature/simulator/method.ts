// Integrates a cheap f of a simulator's output, by emulating the output. Calls go where f is in doubt.
import { type Belief, selectBatch } from '../../active/batch.js';
import { massOf } from '../../distributions/measures.js';
import { show } from '../../numerics/checks.js';
import { fromRows, type Matrix, mapEntries, vector } from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { normalQuantile } from '../../numerics/special.js';
import type { Mixture } from '../../sampling/mixture.js';
import { checkpointAfter, Stages } from '../checkpoints.js';
import { multiplied } from '../estimate.js';
import { Design, STREAMS } from '../measures/design.js';
import { FAR_TAIL, identityTransform, unitCube } from '../measures/transform.js';
import type { Assessment, Method } from '../methods/method.js';
import type { Settings } from '../settings.js';
import type { NodeStore } from '../store.js';
import { tuning } from '../tuning.js';
import { EmulatedIntegrand } from './integrand.js';
import type { OutputIntegrand } from './outputs.js';
import { NormalSpace, type Points } from './space.js';
import { Survey } from './survey.js';

/** The next calls are chosen among this many draws, which also stand for the doubt that is to be removed. */
const CANDIDATES = 128;
/** Where probes go while the emulator sees no event at all. */
const SEARCH_RADII = [4, 6, FAR_TAIL];
/** With this many failed calls, the mass on which they fail is known well enough to give up on a tolerance. */
const ENOUGH_FAILURES = 20;

/** What the first `count` calls say. */
interface Stage {
  readonly count: number;
  readonly integrand: EmulatedIntegrand;
  readonly proposal: Mixture;
  readonly assessment: Assessment;
  /** Those that are due now. */
  readonly probes: Points;
  readonly candidates: Points;
  /** The next calls, in order. */
  plan?: Points;
}

/** The fall in the emulator's sd that a call at each candidate would bring, as a share of `before`, summed over all. */
const reduction =
  (before: Float64Array) =>
  ({ covariance: { rows, data }, noise }: Belief): Float64Array =>
    vector(rows, (j) => {
      let total = 0;
      for (let i = 0; i < before.length; i++) {
        const variance = Math.max(0, data[i * rows + i]);
        const explained = data[j * rows + i] ** 2 / (data[j * rows + j] + noise[j]);
        total += (Math.sqrt(variance) - Math.sqrt(Math.max(0, variance - explained))) / before[i] || 0;
      }
      return total;
    });

export class SimulatorMethod implements Method {
  private readonly space: NormalSpace;
  private readonly design: Design;
  private readonly stages: Stages<Stage>;

  constructor(
    private readonly settings: Settings,
    private readonly store: NodeStore,
    private readonly f: OutputIntegrand,
  ) {
    const space = new NormalSpace(settings.over);
    const width = Math.max(1, tuning.simulator.designRadius / Math.sqrt(space.dimension));
    const toPoints = (cube: Matrix) => space.toPoints(mapEntries(cube, (u) => width * normalQuantile(u)));
    this.design = new Design({ ...identityTransform(unitCube(space.dimension)), toPoints }, 'sobol', settings.seed);
    this.space = space;
    this.stages = new Stages<Stage>(
      (count) => checkpointAfter(count, settings),
      (count, last, isCheckpoint) => this.fit(count, last, !isCheckpoint),
    );
  }

  propose(): readonly number[] | undefined {
    const { store } = this;
    const { stage } = this.stages.upTo(store.records.length);
    const next = () => stage?.plan?.find((point) => store.isNew(point));
    if (stage && !next()) stage.plan = this.plan(stage);
    return next() ?? this.design.next(store);
  }

  assess(count: number): Assessment {
    const none = { estimates: [], description: 'too few calls for an emulator', warnings: [] };
    return this.stages.at(count)?.assessment ?? none;
  }

  /** A count that is no checkpoint is asked for only when the run may end there. */
  private fit(count: number, last: Stage | undefined, mayEnd: boolean): Stage | undefined {
    const { space, settings } = this;
    const entries = this.store.records.slice(0, count);
    if (entries.filter(({ values }) => values).length < space.dimension + tuning.simulator.spareRuns) return undefined;
    const integrand = new EmulatedIntegrand(this.f, space, entries, last?.integrand.fit);
    const survey = new Survey(integrand, new Random(settings.seed, STREAMS.choice, count), last?.proposal);
    const { effect } = survey;

    // The least of several margins gives no sign of a steep one until a call lands where that one is least. So probes
    // go out in all directions, past where a boundary would matter. With no event in sight, they take turns with doubt.
    const { hiddenShare, probesBelow } = tuning.simulator;
    const radii = effect.mass > 0 ? [Math.min(-normalQuantile(hiddenShare * effect.mass), FAR_TAIL)] : SEARCH_RADII;
    const wanted = tuning.simulator.probes ? radii.flatMap((radius) => space.probes(radius)) : [];
    const probes = space.unreached(
      wanted,
      entries.map(({ point }) => point),
    );
    const probesWait = survey.emulatorSd > probesBelow * effect.size && (effect.mass > 0 || last?.probes.length !== 0);

    const mass = massOf(settings.over);
    const { absolute = 0, relative = 0 } = settings.tolerance ?? {};
    const allowance = Math.max(absolute / mass, relative * Math.abs(survey.estimate.value));
    const mayConverge =
      count >= tuning.leastToStop && probes.length === 0 && normalQuantile(0.975) * survey.emulatorSd < allowance;
    if (mayEnd || mayConverge || count >= settings.maxEvaluations) survey.refine(allowance);
    const { lost, proposal } = survey;
    const isHopeless = integrand.failed.rows >= ENOUGH_FAILURES && lost.sd > Math.max(allowance, survey.emulatorSd / 2);
    const warnings = [
      probes.length > 0 &&
        `no call has yet gone far out in ${probes.length} of the directions, such as to ${show(probes[0])}; ` +
          'the interval does not allow for another kind of failure there',
      lost.mass > 0 &&
        `calls fail on about ${lost.mass.toPrecision(2)} of the measure, so the interval allows for any value of f ` +
          'there; if you know what such a call means, return an output that says so',
    ].filter((warning) => warning !== false);
    const { columns } = integrand.emulator.runs.outputs;
    const assessment = {
      estimates: [multiplied(survey.estimate, mass)],
      description: `a Gaussian process of ${columns} output${columns > 1 ? 's' : ''}, and importance sampling of f`,
      warnings,
      isProvisional: probes.length > 0,
      impasse: isHopeless ? 'the simulator fails on too much of the measure for the tolerance to be met' : undefined,
    };
    const candidates = survey.candidates(CANDIDATES);
    return { count, integrand, proposal, assessment, candidates, probes: probesWait ? [] : probes };
  }

  /** The probes, then the candidates that most lower the doubt, given the calls that are out or not yet learnt. */
  private plan({ count, integrand: { emulator }, candidates, probes }: Stage): Points {
    const { records, pending } = this.store;
    const out = [...records.slice(count).map(({ point }) => point), ...pending.values()].slice(-CANDIDATES);
    const first = this.space.unreached(probes, out);
    if (candidates.length === 0) return first;
    const covariance = emulator.covariance(fromRows([...candidates, ...out]));
    const noise = vector(covariance.rows, () => emulator.noiseVariance);
    const before = vector(candidates.length, (i) => Math.sqrt(covariance.data[i * (covariance.rows + 1)]));
    const size = checkpointAfter(count, this.settings) - count;
    const taken = out.map((_, i) => candidates.length + i);
    return [...first, ...selectBatch({ covariance, noise }, reduction(before), size, taken).map((j) => candidates[j])];
  }
}
