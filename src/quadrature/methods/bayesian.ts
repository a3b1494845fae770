// Every method that models the integrand: a model, and a way to choose nodes.

import { dimensionOf, isUnbounded, massOf } from '../../distributions/measures.js';
import { fromRows, type Matrix, matrix, stack, sum, toRows } from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { NotPositiveDefiniteError } from '../../wasm/linalg.js';
import { checkpointAfter, initialDesignSize, Stages } from '../checkpoints.js';
import { evenPoints } from '../cubature/rules.js';
import { multiplied, unknown, widened } from '../estimate.js';
import { Design, STREAMS } from '../measures/design.js';
import { nearest } from '../measures/nearest.js';
import type { MeasureTransform } from '../measures/transform.js';
import type { Data, IntegralBelief } from '../models/model.js';
import type { Policy } from '../policies/policy.js';
import type { Settings } from '../settings.js';
import { type Entry, keyOf, type NodeStore } from '../store.js';
import { columnsOf } from '../values.js';
import type { Assessment, Method } from './method.js';

export interface Parts<Belief extends IntegralBelief = IntegralBelief> {
  readonly transform: MeasureTransform;
  /** A belief for each integrand, given those of an earlier stage if there was one. */
  fit(columns: readonly Data[], previous?: readonly Belief[]): Belief[];
  readonly policy: Policy<Belief>;
  /** The fewest values that the model can be fitted to. */
  readonly leastNodes: number;
}

interface Stage {
  readonly columns: readonly Data[];
  readonly beliefs?: readonly IntegralBelief[];
}

/** Points at which the share of the measure that is nearest to a failed call is counted. */
const PROBES = 2048;

const CONTRADICTION =
  "a point came twice with different values, and only the first was used; if values are noisy, set noise: 'fit'";

export class BayesianMethod implements Method {
  private design?: Design;
  readonly stages: Stages<Stage>;
  private plan: number[][] = [];
  /** When the model has no better idea, the design goes on until this many points are spent. */
  private passiveUntil = 0;

  constructor(
    private readonly settings: Settings,
    private readonly store: NodeStore,
    readonly parts: Parts,
    private readonly budget = settings.maxEvaluations,
  ) {
    this.stages = new Stages<Stage>(
      (count, stage) => checkpointAfter(count, settings, this.isSearching(stage)),
      (count, earlier) => this.fit(count, earlier),
    );
  }

  propose(): readonly number[] | undefined {
    const { store, settings } = this;
    this.design ??= new Design(this.parts.transform, settings.nodes === 'random' ? 'random' : 'sobol', settings.seed);
    if (settings.nodes !== 'active') return this.design.next(store);
    const isSearching = this.isSearching(this.stages.upTo(store.records.length).stage);
    const initial = Math.max(initialDesignSize(settings, isSearching), this.parts.leastNodes);
    if (store.spent < initial) return this.design.next(store);
    const end = Math.min(this.budget, checkpointAfter(store.spent, settings, isSearching));
    this.plan = this.plan.filter((point) => store.isNew(point));
    if (this.plan.length === 0 && store.spent >= this.passiveUntil) {
      const plan =
        this.resumedPlan(initial, end) ?? this.choose(store.records.length, [...store.pending.values()], end);
      this.plan = plan.filter((point) => store.isNew(point));
      if (this.plan.length === 0) this.passiveUntil = end;
    }
    return this.plan.shift() ?? this.design.next(store);
  }

  private isSearching(stage?: Stage): boolean {
    return this.settings.nodes === 'active' && stage?.beliefs?.some(({ summit }) => summit !== undefined) === true;
  }

  /** If the latest results are the start of a batch, as when a run is replayed, the whole of that batch. */
  private resumedPlan(initial: number, end: number): number[][] | undefined {
    const { records: entries, pending } = this.store;
    const start = Math.max(initial, this.stages.upTo(entries.length).count);
    if (pending.size > 0 || start >= entries.length) return undefined;
    const plan = this.choose(start, [], end);
    const keys = new Set(plan.map(keyOf));
    return plan.length === 0 || entries.slice(start).every(({ point }) => keys.has(keyOf(point))) ? plan : undefined;
  }

  /** The nodes that bring the count to `end`, shared among the integrands. None if the model has no better idea. */
  private choose(told: number, pending: readonly (readonly number[])[], end: number): number[][] {
    const { store, settings, parts } = this;
    const spent = told + pending.length;
    const { beliefs = [], columns = [] } = this.stages.at(told) ?? {};
    const varied = beliefs.filter((_, j) => columns[j].y.some((value) => value !== columns[j].y[0]));
    const useful = varied.length === 0 && parts.policy.searches ? beliefs.slice(0, 1) : varied;
    const failed = store.records.slice(0, told).flatMap(({ failure, point }) => (failure ? [point] : []));
    const before = this.toModel([...failed, ...pending]);
    const random = new Random(settings.seed, STREAMS.choice, spent);
    let left = end - spent;
    let chosen = matrix(0, before.columns);
    for (let j = 0; j < useful.length && left > 0; j++) {
      const count = Math.ceil(left / (useful.length - j));
      const belief = useful[(spent + j) % useful.length];
      const request = { count, taken: stack(before, chosen), failed: this.toModel(failed), random };
      chosen = stack(chosen, parts.policy.select(belief, request));
      left -= count;
    }
    // In a narrow box far from the origin, a node near a face can round onto it.
    const { over } = settings;
    const onFace = (point: number[]) => 'bounds' in over && point.some((x, k) => over.bounds[k].includes(x));
    return toRows(parts.transform.toPoints(chosen)).filter((point) => !onFace(point));
  }

  toModel(points: readonly (readonly number[])[]): Matrix {
    return this.parts.transform.toModel(fromRows(points, dimensionOf(this.settings.over) ?? points[0]?.length ?? 0));
  }

  /** The first entry at the same point as entry i, if that is another and has a value. */
  private original(i: number): Entry | undefined {
    const place = this.store.placeOf(this.store.records[i].point);
    return place < i && this.store.records[place].values ? this.store.records[place] : undefined;
  }

  /** Without noise, a point that comes again adds nothing, as when a Markov chain stays where it is. */
  private informs(i: number): boolean {
    return this.store.records[i].values !== undefined && (this.settings.noise !== 0 || !this.original(i));
  }

  private fit(count: number, earlier?: Stage): Stage | undefined {
    const good = this.store.records.slice(0, count).filter((_, i) => this.informs(i));
    if (good.length === 0) return undefined;
    const x = this.toModel(good.map(({ point }) => point));
    const columns = columnsOf(good, this.settings).map((column) => ({ ...column, x }));
    if (good.length < this.parts.leastNodes) return { columns };
    try {
      return { columns, beliefs: this.parts.fit(columns, earlier?.beliefs) };
    } catch (error) {
      // The kernel's matrix is always made to factor, so it is the trend's that has failed. More nodes may mend that.
      if (error instanceof NotPositiveDefiniteError) return { columns };
      throw error;
    }
  }

  assess(count: number): Assessment {
    const { beliefs, columns = [] } = this.stages.at(count) ?? {};
    const mass = massOf(this.settings.over);
    const massAt = (j: number) => (this.settings.method === 'ratio' && j < columns.length - 1 ? 1 : mass);
    if (!beliefs) {
      const estimates = columns.map(({ y, exponent }, j) => unknown((massAt(j) * sum(y)) / y.length, exponent));
      const warnings = [
        `an error bar needs at least ${this.parts.leastNodes} values, at points spread widely enough to fix any trend`,
      ];
      return { estimates, description: 'the mean of the values', warnings };
    }
    const entries = this.store.records.slice(0, count);
    const contradicted = entries.some(
      ({ values }, i) => values && !this.informs(i) && `${values}` !== `${this.original(i)?.values}`,
    );
    const { weights } = beliefs[0];
    let used = 0;
    const { share, clustered } = this.failedRegion(entries);
    const percent = `${(100 * share).toPrecision(2)}% of the measure`;
    const warning = clustered
      ? `calls fail throughout a region, about ${percent}, where the integrand is unknown; the estimate continues the ` +
        'model into it and the interval is widened. If the integrand is zero there, return 0'
      : `the model fills in the integrand around the failed calls, which stand for about ${percent}`;
    const sizeOf = ({ x, y }: Data): number => {
      // Values are scaled to about 1. Far out on an infinite range, formulas overflow where they have long died away.
      if (!isUnbounded(this.settings.over)) return 1;
      const { index } = nearest(this.toModel(entries.flatMap(({ failure, point }) => (failure ? [point] : []))), x);
      return index.reduce((most, i) => Math.max(most, Math.abs(y[i])), 0);
    };
    const estimates = beliefs.map(({ estimate }, j) =>
      multiplied(widened(estimate, clustered ? share * sizeOf(columns[j]) : 0), massAt(j)),
    );
    const [pole] = beliefs.flatMap((belief) => (belief.pole ? [fromRows([belief.pole])] : []));
    return {
      estimates,
      pole: pole && toRows(this.parts.transform.toPoints(pole))[0],
      description: beliefs[0].description,
      warnings: [...(share > 0 ? [warning] : []), ...(contradicted ? [CONTRADICTION] : [])],
      weights:
        weights && entries.flatMap(({ values }, i) => (values ? [this.informs(i) ? weights[used++] * mass : 0] : [])),
    };
  }

  /** The share of the measure that is nearest to a failed call, and whether failures mostly neighbour each other. */
  private failedRegion(entries: readonly Entry[]): { share: number; clustered: boolean } {
    const failed = entries.flatMap(({ failure }, i) => (failure ? [i] : []));
    if (failed.length === 0) return { share: 0, clustered: false };
    const nodes = this.toModel(entries.map(({ point }) => point));
    const failedShare = ({ index }: { index: Int32Array }) =>
      index.filter((i) => entries[i].failure).length / index.length;
    const own = this.toModel(failed.map((i) => entries[i].point));
    return {
      share: Math.max(1 / PROBES, failedShare(nearest(evenPoints(this.parts.transform, PROBES), nodes))),
      clustered: failedShare(nearest(own, nodes, (i) => failed[i])) >= 1 / 2,
    };
  }
}
