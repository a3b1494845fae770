// Annealed importance sampling (Neal 2001): independent runs from the measure p to p·f, through p·f^β.

import { massOf } from '../../distributions/measures.js';
import { matrix } from '../../numerics/matrix.js';
import { effectiveSize } from '../../numerics/moments.js';
import { Random } from '../../numerics/random.js';
import { meanOf, multiplied, widened } from '../estimate.js';
import { STREAMS } from '../measures/design.js';
import { type MeasureTransform, placeNormals, uniformCount } from '../measures/transform.js';
import type { Settings } from '../settings.js';
import type { NodeStore } from '../store.js';
import { toColumn } from '../values.js';
import type { Assessment, Method } from './method.js';

/** β = (t/T)^power: small steps first, where the distribution changes fastest. */
const SCHEDULE_POWER = 2;
/** Step sizes are drawn between this and 1, evenly in the logarithm, as the width of f is unknown. */
const SMALLEST_STEP = 0.1;

/** The scatter of fewer effective weights than this is no guide to the error. */
const FEW_RUNS = 5;

/** A run that is waiting for the value at `point`, or has finished with the log of its weight. */
interface Run {
  readonly steps: Generator<number[], number, number>;
  state: IteratorResult<number[], number>;
  /** The count of evaluations from which it has been at this state. */
  since: number;
}

export class AnnealingMethod implements Method {
  private readonly runs: Run[] = [];
  private readonly open = new Set<Run>();

  constructor(
    private readonly settings: Settings,
    private readonly store: NodeStore,
    private readonly transform: MeasureTransform,
  ) {}

  /**
   * Yields each point and takes log f there. A point is the image of standard normals z, and the proposal
   * z √(1 − s²) + s ξ leaves their distribution unchanged, so only f^β enters the test of acceptance.
   */
  private *anneal(random: Random): Run['steps'] {
    const { transform, settings } = this;
    const d = uniformCount(transform.measure);
    const pointAt = (z: Float64Array) =>
      Array.from(transform.toPoints(placeNormals(transform.measure, matrix(1, d, z))).data);
    let z = random.normals(d);
    let log = yield pointAt(z);
    let logWeight = 0;
    for (let t = 1, beta = 0; ; t++) {
      const next = (t / settings.temperatures) ** SCHEDULE_POWER;
      logWeight += (next - beta) * log;
      beta = next;
      if (t === settings.temperatures || logWeight === -Infinity) return logWeight;
      const step = SMALLEST_STEP ** random.uniform();
      const moved = z.map((entry) => entry * Math.sqrt(1 - step * step) + step * random.normal());
      const proposed = yield pointAt(moved);
      if (Math.log(random.uniform()) < beta * (proposed - log)) [z, log] = [moved, proposed];
    }
  }

  /** Moves a run on through the values that are known. A failed call is taken as zero. */
  private advance(run: Run): void {
    while (!run.state.done) {
      const place = this.store.placeOf(run.state.value);
      if (place === Infinity) return;
      const [value] = this.store.records[place].values ?? [this.settings.logValues ? -Infinity : 0];
      const logJacobian = this.transform.logJacobian?.(run.state.value) ?? 0;
      run.state = run.steps.next((this.settings.logValues ? value : Math.log(value)) + logJacobian);
      run.since = Math.max(run.since, place + 1);
    }
    this.open.delete(run);
  }

  /** Brings every run up to date, and keeps one more that has not begun. */
  private catchUp(): void {
    for (const run of this.open) this.advance(run);
    for (let last = this.runs.at(-1); !last || last.since > 0 || !this.store.isNew(last.state.value as number[]); ) {
      const steps = this.anneal(new Random(this.settings.seed, STREAMS.chains, this.runs.length));
      last = { steps, state: steps.next(), since: 0 };
      this.runs.push(last);
      this.open.add(last);
      this.advance(last);
    }
  }

  /** Runs under way come first, and a new one begins only if the budget can finish them all. */
  propose(): readonly number[] | undefined {
    const { store, settings } = this;
    this.catchUp();
    const run = [...this.open].find(({ state }) => store.isNew(state.value as number[]));
    const begun = this.open.size - 1;
    const affordable = store.spent + (begun + 1) * settings.temperatures <= settings.maxEvaluations;
    return run && (run.since > 0 || begun === 0 || affordable) ? (run.state.value as number[]) : undefined;
  }

  assess(count: number): Assessment {
    this.catchUp();
    const finished = this.runs.flatMap(({ state, since }) => (state.done && since <= count ? [state.value] : []));
    const { y, exponent } = toColumn(finished, true);
    const failed = this.store.records.slice(0, count).filter(({ failure }) => failure).length;
    const estimate = widened(meanOf(y, exponent), failed / count || 0);
    const effective = effectiveSize(y);
    const warnings = [
      ...(failed > 0 ? ['failed calls are taken as zero, and the interval is widened by their share'] : []),
      ...(effective < FEW_RUNS
        ? [`only about ${effective.toFixed(0)} runs carry the weight, so the error is uncertain`]
        : []),
    ];
    return {
      estimates: [multiplied(estimate, massOf(this.settings.over))],
      description: `${finished.length} runs of ${this.settings.temperatures} temperatures`,
      warnings,
    };
  }
}
