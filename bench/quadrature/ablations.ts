// The default without each of its rules in turn.
import { tuning } from '../../src/quadrature/tuning.js';

export const ABLATIONS: Record<string, Partial<typeof tuning>> = {
  'Matérn 5/2': { withoutModels: /5\/2 kernel$/ },
  'probit axes': { withoutModels: /probit/ },
  'active subspace': { withoutModels: /subspace/ },
  'second rotation': { rotatesTwice: false },
  logarithm: { withoutModels: /logarithm/ },
  'square root': { withoutModels: /root/ },
  'additive offset': { additiveOffset: 0 },
  'tied lengthscales': { lengthSpread: 10 },
  pruning: { pruning: { margin: Infinity, varianceRatio: Infinity } },
  'few nodes': { inflation: { always: 1, perParameter: 0 } },
  'hidden peak guides': { hiddenSds: Infinity },
  hindsight: { hindsight: 0 },
  'nearest miss': { nearestMiss: 0 },
  'search for the top': { searchesForTop: false },
  'local search': { localSearch: { share: 0, radius: 0 } },
  'own axes': { withoutModels: /own axes/ },
  disagreement: { betweenModels: 0 },
  drift: { maxChange: 0 },
  'near candidates': { nearCandidates: 0 },
  exploration: { exploration: 0 },
  'local polynomials': { piecewise: false },
  'log distances': { logDistances: false },
  'left out': { leftOut: 0 },
  outliers: { outlier: Infinity },
  oscillation: { turningPoints: Infinity },
  plateaus: { searchesPlateaus: false },
  'end probes': { endProbe: 0 },
  kernel: { winnersCurse: Infinity },
  agreement: { agreement: Infinity },
  support: { unsupported: Infinity },
  'other peaks': { peakSds: { possible: -Infinity, likely: 0 } },
  'nearest node': { spread: Infinity },
  'root favour': { rootFavour: 1 },
};

export function without<Result>(rule: string, act: () => Result): Result {
  if (!(rule in ABLATIONS)) throw new Error(`unknown rule ${rule}; use one of ${Object.keys(ABLATIONS).join(', ')}`);
  const usual = { ...tuning };
  Object.assign(tuning, ABLATIONS[rule]);
  try {
    return act();
  } finally {
    Object.assign(tuning, usual);
  }
}
