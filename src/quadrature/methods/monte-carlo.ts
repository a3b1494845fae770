// Methods that average the integrand, at a cost that grows only in proportion to the budget.

import { massOf } from '../../distributions/measures.js';
import { type Matrix, vector } from '../../numerics/matrix.js';
import { meanOf, multiplied, timesPowerOfTwo, widened } from '../estimate.js';
import type { Design } from '../measures/design.js';
import type { IntegralBelief } from '../models/model.js';
import type { Settings } from '../settings.js';
import type { Entry, NodeStore } from '../store.js';
import { columnsOf } from '../values.js';
import type { Assessment, Method } from './method.js';

/** Batches of a chain: enough for a standard error, and few enough to be long. */
const STRETCHES = 16;

const leftOut = (failed: number): string[] =>
  failed > 0
    ? [
        'failed calls are left out of the average, which biases it if they depend on the point; the interval is ' +
          'widened by their share. If the integrand is zero there, return 0',
      ]
    : [];

/** An evaluation, by its place in the store, and the number of its group. */
interface Member {
  readonly place: number;
  readonly group: number;
}

/** Evaluations that are a fair sample of the measure, in groups whose means are independent and unbiased. */
interface GroupedSample {
  readonly method: string;
  readonly description: string;
  next?(): readonly number[];
  /** Among the first `count` evaluations. */
  members(count: number): Member[];
}

export function designSample(design: Design, store: NodeStore): GroupedSample {
  const isReplicated = design.replicates > 1;
  // Looking a point up is slow, and once it is told its place never changes.
  const told: Member[] = [];
  return {
    method: isReplicated ? 'sobol' : 'monte-carlo',
    description: isReplicated ? `${design.replicates} scrambled Sobol sequences` : 'independent draws',
    next: () => design.next(store),
    members(count) {
      const members = [];
      // Results come in any order, so a member may lie as far along the design as the points that have been spent.
      for (let i = 0; i < store.spent && members.length < count; i++) {
        if (!(told[i]?.place < Infinity)) {
          told[i] = { place: store.placeOf(design.at(i)), group: isReplicated ? i % design.replicates : i };
        }
        if (told[i].place < count) members.push(told[i]);
      }
      return members;
    },
  };
}

/** The draws of a Markov chain from `first` on. Means over long stretches of it are nearly independent. */
export const chainSample = (first: number, store: NodeStore): GroupedSample => ({
  method: 'control variates',
  description: `the means of ${STRETCHES} stretches of the draws`,
  members: (count) =>
    store.records
      .slice(first, count)
      .map((_, i) => ({ place: first + i, group: Math.floor((i * STRETCHES) / (count - first)) })),
});

/** The total of `term` over each group, by the group's number. */
function totalsByGroup(members: readonly Member[], term: (i: number) => number): Float64Array {
  const totals = new Float64Array(members.reduce((most, { group }) => Math.max(most, group + 1), 0));
  for (let i = 0; i < members.length; i++) totals[members[i].group] += term(i);
  return totals;
}

/** Simple Monte Carlo, or randomised quasi-Monte Carlo with its error from independent replicates. */
export class SamplingMethod implements Method {
  constructor(
    private readonly settings: Settings,
    private readonly store: NodeStore,
    readonly sample: GroupedSample,
  ) {}

  propose(): readonly number[] | undefined {
    return this.sample.next?.();
  }

  /** The control variate of each of `beliefs`, a function of known integral, is subtracted from its integrand. */
  assess(
    count: number,
    control?: { beliefs: readonly IntegralBelief[]; toModel(points: Entry['point'][]): Matrix },
  ): Assessment {
    const { sample, store, settings } = this;
    const own = sample.members(count);
    const members = own.filter(({ place }) => store.records[place].values);
    const good = members.map(({ place }) => store.records[place]);
    const failed = own.length - good.length;
    const sizes = totalsByGroup(members, () => 1);
    const used = [...sizes.keys()].filter((group) => sizes[group] > 0);
    const x = control?.toModel(good.map(({ point }) => point));
    const mass = massOf(settings.over);
    const estimates = columnsOf(good, settings).map(({ y, exponent }, j) => {
      const { control: known, estimate } = control?.beliefs[j] ?? {};
      const inUnits = (value: number) => timesPowerOfTwo(value, (estimate?.exponent ?? exponent) - exponent);
      const rest = known && x ? known.mean(x).map((mean, i) => y[i] - inUnits(mean - known.integral)) : y;
      // Sums are taken about the first value, so that a constant is exact.
      const totals = totalsByGroup(members, (i) => rest[i] - rest[0]);
      const means = vector(used.length, (r) => rest[0] + totals[used[r]] / sizes[used[r]]);
      return multiplied(widened(meanOf(means, exponent), failed / own.length + inUnits(known?.rounding ?? 0)), mass);
    });
    const foreign = control ? 0 : count - own.length;
    const unused = foreign > 0 ? [`${foreign} points were not among those drawn for this seed, and were not used`] : [];
    const weights = new Float64Array(count);
    for (const { place, group } of members) weights[place] = mass / used.length / sizes[group];
    return {
      estimates,
      method: sample.method,
      description: sample.description,
      warnings: [...leftOut(failed), ...unused],
      weights: weights.filter((_, place) => store.records[place].values),
    };
  }
}
