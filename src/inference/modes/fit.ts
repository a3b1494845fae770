// Fits each known mode to the evaluations in its cell.

import { fromRows, selectRows } from '../../numerics/matrix.js';
import { moments, standardDeviations } from '../../numerics/moments.js';
import { Random } from '../../numerics/random.js';
import { logDensity } from '../../sampling/smc.js';
import { InitialDesign } from '../acquisition/initial-design.js';
import { type SupportLineSearch, supportLineSearch } from '../acquisition/support-line-search.js';
import { type Data, peakOf, rank, restricted } from '../data.js';
import type { History, Mode } from '../parts.js';
import type { Setup } from '../settings.js';
import type { Space } from '../space.js';
import { STREAM } from '../streams.js';
import { ownersOf, targetOf } from '../surrogate/density.js';
import type { WeightedPoints } from '../surrogate/whitening.js';
import { bulkDepth, DEPTH, slackOf } from '../tuning.js';
import { measure } from './measure.js';

const designPoints = ({ settings }: Setup, space: Space): WeightedPoints =>
  new InitialDesign(space, settings.start, new Random(settings.seed, STREAM.particles)).particles();

export const lineSearchOf = (setup: Setup, history: History): SupportLineSearch | undefined =>
  supportLineSearch(history.data(setup.space), setup.space, setup.inputs, () => designPoints(setup, setup.space));

/** Where the mass is first taken to be. Given more than twice a design's values, among the better half of them. */
function firstParticles(setup: Setup, space: Space, data: Data): WeightedPoints {
  const { order } = rank(data, 1);
  const points = selectRows(data.points, order.slice(0, order.length >> 1));
  const isEnough = points.rows > setup.method.initialPoints(space.dimension, false);
  if (isEnough && standardDeviations(moments(points).covariance).every((sd) => sd > 0)) return { points };
  return (
    supportLineSearch(data, space, setup.inputs, () => designPoints(setup, space))?.particles ??
    designPoints(setup, space)
  );
}

/** Whether its evaluations have changed, other than by those of a search that it predicted or that lie far down. */
function hasNews({ fit, data: old }: Mode, data: Data): boolean {
  const floor = data.best - DEPTH.near * bulkDepth(data.points.columns);
  const matters = (i: number): boolean => {
    const { purpose } = data.records[i];
    if (i < old.values.length || (purpose !== 'search' && purpose !== 'lead')) return true;
    const expected = logDensity(targetOf(fit.density, 0)(selectRows(data.points, [i])), 1)[0] - data.logPrior[i];
    const [high, gap] = [Math.max(expected, data.values[i]), Math.abs(expected - data.values[i])];
    return high > floor && gap > slackOf(fit.density.surrogate);
  };
  return (['finite', 'zeros'] as const).some((key) => String(data[key].filter(matters)) !== String(old[key]));
}

/** A settled mode that has no news is left as it is. */
export function fitModes(setup: Setup, history: History, known: readonly Mode[], random: Random): Mode[] {
  const old = known[0]?.fit.density.space ?? setup.space;
  const seen = history.data(old);
  const best = seen.records[rank(seen, known[0]?.fit.temperature ?? 1).order[0]].point;
  const space = known.length > 1 ? old : old.centredOn(old.valuesOf(best));
  const data = space === old ? seen : history.data(space);
  if (known.length === 0 || space !== old) {
    // Moving the cut of a periodic parameter changes the coordinates, so the fit starts afresh from its particles.
    const guess = known[0]
      ? {
          particles: { points: space.toWorking(old.toValues(known[0].population.points)) },
          temperature: known[0].fit.temperature,
        }
      : { particles: firstParticles(setup, space, data) };
    return [measure(setup.method.fitter(guess, { space, data }, random), data)];
  }
  // A mode whose peak has come into the bulk of an earlier one is that one.
  const parts = known.filter(({ data: own }, m) =>
    known
      .slice(0, m)
      .every(({ gaussian }) => gaussian.distances(fromRows([peakOf(own)]))[0] > bulkDepth(space.dimension)),
  );
  // A cell that is left with no value is dropped, which only adds to the others.
  const before = ownersOf(
    parts.map(({ gaussian }) => gaussian),
    data.points,
  );
  const modes = parts.filter((_, own) => data.finite.some((i) => before[i] === own));
  const gaussians = modes.map(({ gaussian }) => gaussian);
  const owners = ownersOf(gaussians, data.points);
  return modes.map((mode, own) => {
    const cell = modes.length > 1 ? { gaussians, own } : undefined;
    const inCell = restricted(data, (i) => owners[i] === own);
    if (mode.fit.isSettled && !hasNews(mode, inCell)) return { ...mode, data: inCell };
    return measure(mode.fit.next({ space, data: inCell, cell }, random), inCell);
  });
}
