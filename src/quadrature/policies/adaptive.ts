// The default's choice of nodes: variance reduction, weighted to where the integrand is large.

import { axesOf } from '../../distributions/measures.js';
import { clamp, type Matrix, matrix, selectRows, stack, tabulate } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { nearest } from '../measures/nearest.js';
import type { MeasureTransform } from '../measures/transform.js';
import type { EnsembleBelief } from '../models/ensemble/combine.js';
import type { ModelEstimate } from '../models/ensemble/loo-variance.js';
import type { WarpedCandidate } from '../models/ensemble/output-warps.js';
import type { RankedModel } from '../models/ensemble/selection.js';
import { SQUARE } from '../models/warps.js';
import { tuning } from '../tuning.js';
import { candidatesFor, drawIndices, drawnFrom, FACE_GAP } from './candidates.js';
import { dueOf, type Policy, type Request } from './policy.js';
import { uncertaintyOf } from './uncertainty-sampling.js';
import { type Acquisition, chooseGreedily } from './variance-reduction.js';

/** Points about as far from some nodes as their nearest neighbours are, reflected into the cube. */
function around(transform: MeasureTransform, x: Matrix, centres: number[], random: Random, scale = 1): Matrix {
  const axes = axesOf(transform.measure);
  const { distance } = nearest(selectRows(x, centres), x, (i) => centres[i]);
  return tabulate(centres.length, x.columns, (i, k) => {
    const t = x.data[centres[i] * x.columns + k] + scale * random.normal() * Math.sqrt(distance[i] / x.columns);
    return !axes || 'sd' in axes[k] ? t : clamp(1 - Math.abs(1 - (Math.abs(t) % 2)), FACE_GAP, 1 - FACE_GAP);
  });
}

/** The model sees the points on its own axes. */
const chooseBy = ({ fit, input }: RankedModel, pool: Matrix, { count, taken }: Request, acquisition: Acquisition) =>
  selectRows(pool, chooseGreedily(fit.process, input.map(pool), { count, taken: input.map(taken) }, acquisition));

function selectNodes(transform: MeasureTransform, x: Matrix, estimate: ModelEstimate, request: Request): Matrix {
  const { model, influence, integral, warp, mass } = estimate;
  const { count, taken, random } = request;
  const influential = drawIndices(influence, axesOf(transform.measure) ? tuning.nearCandidates : 0, random);
  let pool = stack(candidatesFor(transform, x.rows + count, random), around(transform, x, influential, random));
  if (mass)
    pool = stack(pool, drawnFrom({ ...mass, weights: mass.weights.map((w) => Math.sqrt(Math.abs(w))) }, random));
  const heights = warp && (() => model.mean(stack(taken, pool)).map(warp.height));
  const acquisition = warp === SQUARE ? uncertaintyOf(transform, model.fit) : { integral, weighting: heights };
  return chooseBy(model, pool, request, acquisition);
}

/** A share of the nodes go far from the known peak, where log f is least certain; twice as many if it may be high there. */
function lookForPeaks({ estimate, remote, hidden }: WarpedCandidate, told: number, request: Request): Matrix {
  if (!estimate || !remote) return matrix(0, request.taken.columns);
  const count = dueOf(request, told, tuning.exploration * (hidden ? 2 : 1));
  return chooseBy(estimate.model, remote, { ...request, count }, {});
}

/** On the foot of a peak no model is any guide, and some nodes go close round the highest, to find its slopes. */
function localSearch(transform: MeasureTransform, x: Matrix, summit: number, request: Request): Matrix {
  const { share, radius } = tuning.localSearch;
  return around(transform, x, new Array(dueOf(request, x.rows, share)).fill(summit), request.random, radius);
}

export const adaptivePolicy = (transform: MeasureTransform): Policy<EnsembleBelief> => ({
  select({ x, guide, log, summit }, request) {
    let first = matrix(0, x.columns);
    if (summit !== undefined && axesOf(transform.measure)) first = localSearch(transform, x, summit, request);
    else if (guide === log?.estimate) first = lookForPeaks(log, x.rows, request);
    const rest = { ...request, count: request.count - first.rows, taken: stack(request.taken, first) };
    return stack(first, selectNodes(transform, x, guide, rest));
  },
});
