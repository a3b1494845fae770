// A period or a position can be moved far at a bounded loss, and the likelihood may rise again beyond. So each axis is
// scanned outward from the peak, for as long as the surrogate's drop stays moderate.
import { argmax, fromRows, row, selectRows } from '../../numerics/matrix.js';
import type { Choice } from '../parts.js';
import { type SurrogatePosterior, targetOf } from '../surrogate/density.js';
import { bulkDepth, SEARCH, UCB_SDS } from '../tuning.js';

/** Each side of an axis is looked at in so many steps, as far as the bound or so many sds of the prior. */
const STEPS = 24;
const FARTHEST = 4;
/** With the other parameters held, a pass lies this many times deeper than the saddle that a ridge would cross. */
const DEEPER = 3;

/** For each side of each axis, the unsure point of highest upper bound, up to the first that is deep or whose sd passes the bulk's depth. */
export function scanProbes(density: SurrogatePosterior, peak: Float64Array, inputs: readonly number[]): Choice[] {
  const { space, surrogate } = density;
  const target = targetOf({ ...density, trustRegion: undefined, cell: undefined }, 0);
  const depth = bulkDepth(inputs.length);
  const floor = surrogate.mean(fromRows([peak]))[0] - DEEPER * (SEARCH.saddle + space.dimension);
  return inputs.flatMap((k) =>
    [
      Math.max(space.lower[k], peak[k] - FARTHEST * space.widths[k]),
      Math.min(space.upper[k], peak[k] + FARTHEST * space.widths[k]),
    ].flatMap((end): Choice[] => {
      const line = fromRows(
        Array.from({ length: STEPS }, (_, s) => peak.with(k, peak[k] + ((end - peak[k]) * (s + 0.5)) / STEPS)),
      );
      const { logLikelihood, logPrior } = target(line);
      const deep = logLikelihood.findIndex((value, s) => !(value > floor && logPrior[s] > -Infinity));
      const { sd } = surrogate.predict(selectRows(line, [...Array(deep < 0 ? STEPS : deep + 1).keys()]), 1);
      const lost = sd.findIndex((value) => value > depth);
      const bounds = sd
        .slice(0, lost < 0 ? sd.length : lost + 1)
        .map((value, s) =>
          value > UCB_SDS && logPrior[s] > -Infinity ? logLikelihood[s] + UCB_SDS * value : -Infinity,
        );
      const best = argmax(bounds);
      return bounds[best] > floor ? [{ point: row(line, best), purpose: 'search' }] : [];
    }),
  );
}
