// GPry's model (El Gammal et al., arXiv:2211.02045): a squared exponential on the standardised values, and a classifier
// for infinite and very low ones. There is no tempering and no trust region.
import { Gaussian } from '../../numerics/gaussian.js';
import { selectRows } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import type { Mixture } from '../../sampling/mixture.js';
import { fitProposal } from '../../sampling/smc.js';
import { rank } from '../data.js';
import type { FitContext, ModeFit, ModeFitter } from '../parts.js';
import { classifierOf } from '../surrogate/classifier.js';
import type { Hyperparameters } from '../surrogate/quadratic-gp/model.js';
import { fitRbfGp } from '../surrogate/rbf-gp.js';
import type { WeightedPoints } from '../surrogate/whitening.js';
import { cool, PROPOSAL_COMPONENTS } from './particles.js';

/** Values this many sd down a Gaussian, and lower, go to the classifier. */
const VERY_LOW_SDS = 20;

interface State {
  readonly particles: WeightedPoints;
  readonly proposal: Mixture;
  readonly hyper?: Hyperparameters;
}

function advance(state: State, { space, data }: FitContext, random: Random): ModeFit {
  const { drops, order } = rank(data, 1);
  const d = space.dimension;
  // The χ² of d degrees of freedom at that depth, to first order, but never so shallow as to leave under 2d + 2 points.
  const limit = Math.max(
    (VERY_LOW_SDS ** 2 + d * Math.log(VERY_LOW_SDS ** 2 / d)) / 2,
    drops[order[Math.min(order.length, 2 * d + 2) - 1]],
  );
  const kept = order.filter((i) => drops[i] <= limit);
  const values = Float64Array.from(kept, (i) => data.values[i]);
  const surrogate = fitRbfGp(space, state.particles, selectRows(data.points, kept), values, state.hyper);
  const { hyper } = surrogate;
  const classifier = classifierOf(hyper.whitening, data.points, kept, [...data.zeros, ...order.slice(kept.length)]);
  const density = { space, surrogate, classifier };
  const { populations } = cool(
    density,
    data,
    { mixture: state.proposal, populations: [] },
    { temperature: 1, hottest: 1 },
    random,
  );
  const proposal = fitProposal(populations[0], populations[0].beta, PROPOSAL_COMPONENTS, random);
  const next: ModeFit['next'] = (context, random) => advance({ ...state, proposal, hyper }, context, random);
  return {
    ...{ density, populations, proposal, temperature: 1, isSettled: true, missing: 0 },
    uphill: () => [],
    extended: (context) => next(context, random),
    next,
  };
}

export const gpryFitter: ModeFitter = ({ particles }, context, random) =>
  advance({ particles, proposal: [{ weight: 1, gaussian: Gaussian.around(particles.points) }] }, context, random);
