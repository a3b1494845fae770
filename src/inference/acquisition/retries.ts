// A throw may have nothing to do with its point. One that could move the answer is tried again, after a sound call.
import { fromRows, row } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { peakOf } from '../data.js';
import type { Evaluations } from '../evaluations.js';
import type { Choice, Mode } from '../parts.js';
import { bulkDepth, DEPTH } from '../tuning.js';

/** After this many throws running, a call next to the best point shows whether the function works at all. */
const STREAK = 2;
/** It lies this share of the way to a particle. */
const CONTROL_STEP = 0.05;

function controlCall({ fit, data, population: { points } }: Mode, random: Random): Choice {
  const [best, toward] = [peakOf(data), row(points, random.integer(points.rows))];
  return { point: fit.density.space.between(best, toward, CONTROL_STEP), purpose: 'retry' };
}

const unexplained = (evaluations: Evaluations): number[] =>
  evaluations.unconfirmed.filter((i) => !evaluations.isBelieved(i));

const repeatOf = (evaluations: Evaluations, { fit }: Mode, i: number): Choice => ({
  point: row(evaluations.data(fit.density.space).points, i),
  purpose: 'retry',
  repeats: i,
});

/** The choice, unless it repeats a throw with no sound call since, which would prove nothing. */
export function orControlCall(evaluations: Evaluations, mode: Mode, choice: Choice, random: Random): Choice {
  const latest =
    choice.repeats === undefined ? undefined : evaluations.placesOf(evaluations.records[choice.repeats].point).at(-1);
  return latest === undefined || evaluations.canRetry(latest) ? choice : controlCall(mode, random);
}

/** A probe that threw has not been made: the calls that come before its check goes on. */
export function unansweredProbes(
  evaluations: Evaluations,
  { probes, focus }: { probes: readonly Choice[]; focus: Mode },
  random: Random,
): Choice[] {
  const answers = new Set(probes.map((choice) => evaluations.indexOf(choice)));
  const open = unexplained(evaluations).find((i) => answers.has(i));
  if (open === undefined) return [];
  return [orControlCall(evaluations, focus, repeatOf(evaluations, focus, open), random)];
}

/** The calls to make now for throws where a mode could have mass, and the values of those throws, which new points should avoid. */
export function retriesOf(evaluations: Evaluations, mode: Mode, random: Random) {
  const { density, temperature } = mode.fit;
  const { space, surrogate, trustRegion } = density;
  const open = unexplained(evaluations);
  const values = open.map((i) => space.valuesOf(evaluations.records[i].point));
  const points = space.toWorking(fromRows(values, space.dimension));
  const [mean, penalties] = [surrogate.mean(points), trustRegion?.penalty(points, 1)];
  const isRelevant = (_: unknown, j: number): boolean =>
    (mean[j] - mode.data.best) / temperature + (penalties?.[j] ?? 0) > -DEPTH.near * bulkDepth(space.dimension);
  // One at a time, since a throw that recurs lets the others be taken on trust, and one that does not may end an outage.
  const due = open.filter(isRelevant).find((i) => evaluations.canRetry(i));
  const { streak, count } = evaluations;
  const needsControl = streak % STREAK === 0 && streak > 0 && open.includes(count - 1);
  const retries =
    due !== undefined ? [repeatOf(evaluations, mode, due)] : needsControl ? [controlCall(mode, random)] : [];
  return { retries, avoided: values.filter(isRelevant) };
}
