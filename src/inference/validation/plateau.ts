// Equal values are no evidence of a flat likelihood: a feature that no call has touched leaves the same values.
import { toRows } from '../../numerics/matrix.js';
import { Random } from '../../numerics/random.js';
import { priorPoints } from '../acquisition/initial-design.js';
import type { Data } from '../data.js';
import type { ValidationCheck } from '../parts.js';
import { CHECKS } from '../tuning.js';

/** A plateau is at least this many values, and this share of them all, within so many nats of each other. */
const PLATEAU = { count: 4, share: 0.2, width: 0.02 };

export function hasPlateau({ values, finite, records }: Data): boolean {
  // Steps uphill gather at the top of any likelihood.
  const spread = finite.filter((i) => records[i].purpose !== 'climb');
  const sorted = spread.sort((a, b) => values[a] - values[b]);
  const count = Math.max(PLATEAU.count, Math.ceil(PLATEAU.share * sorted.length));
  // Points that came from outside may be a grid that shares a symmetry with the function.
  const isChosen = (i: number): boolean => records[i].purpose !== undefined;
  return sorted.some(
    (i, at) =>
      values[sorted[at + count - 1]] - values[i] < PLATEAU.width && sorted.slice(at, at + count).some(isChosen),
  );
}

export const plateauPoints = (dimension: number): number => CHECKS.plateauPoints * (1 + dimension / 2);

/** Covers the prior with one Sobol sequence. n points miss a region of share s with a chance below (1 − s)ⁿ. */
export const plateauCheck: ValidationCheck = {
  name: 'plateau',
  propose({ fit, data }, outcomes) {
    const { space } = fit.density;
    const wanted = plateauPoints(space.dimension);
    if (outcomes.length >= wanted || !(outcomes.length > 0 || hasPlateau(data))) return [];
    const end = Math.min(wanted, 2 * outcomes.length + PLATEAU.count);
    const points = toRows(priorPoints(space, end, new Random(0)));
    return points.slice(outcomes.length).map((point) => ({ point, purpose: 'search' }));
  },
};
