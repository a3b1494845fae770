// Fits a mode of an emulated likelihood. An emulator extrapolates well, so its peak is found by Newton's method, as in
// derivative-free least squares (Cartis et al., 2019), and particles are needed only once the calls have reached it.
import { type EmulatorFit, fitEmulator } from '../../emulator/fit.js';
import { Gaussian } from '../../numerics/gaussian.js';
import { clamp, diagonal, fromRows, type Matrix, selectRows, vector } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { indicesWhere } from '../../numerics/statistics.js';
import { laplace } from '../../sampling/laplace.js';
import { blended, drawMixture, type Mixture, widened } from '../../sampling/mixture.js';
import { fitProposal, logDensity, type Population, Sampler, select } from '../../sampling/smc.js';
import { peakOf, rank } from '../data.js';
import type { FitContext, ModeFit, ModeFitter, SurrogateFit } from '../parts.js';
import type { Simulator } from '../simulator.js';
import { classifierOf } from '../surrogate/classifier.js';
import { boundaryFraction, MARGIN, type SurrogatePosterior, targetOf } from '../surrogate/density.js';
import { EmulatedLikelihood, runsOf } from '../surrogate/emulated.js';
import { location } from '../surrogate/whitening.js';
import { bulkDepth, TEMPERING, TRUST_REGION, temperingMargin } from '../tuning.js';
import { covering, firstPopulation, PROPOSAL_COMPONENTS } from './particles.js';

/** The emulator is given this many of the best runs. More would only cost O(n³). */
const MOST_RUNS = 400;

/** The share of the proposal that stays on Laplace's approximation, which follows the peak as it moves. */
const LAPLACE_SHARE = 0.25;

interface State {
  /** The last Laplace approximation, or a guess at it. */
  readonly gaussian: Gaussian;
  readonly emulated?: EmulatorFit;
  /** What fitted the last particles, if they were of the posterior. */
  readonly proposal?: Mixture;
  /** The best value when a step uphill was last offered. */
  readonly steppedFrom?: number;
}

/** Draws of a tempered Laplace approximation: enough to choose points by, far from the mass. */
function roughPopulation(density: SurrogatePosterior, proposal: Mixture, beta: number, random: Random): Population {
  const { lower, upper } = density.space;
  const draws = drawMixture(proposal, TEMPERING.particles, random);
  draws.data.set(draws.data.map((x, at) => clamp(x, lower[at % draws.columns], upper[at % draws.columns])));
  draws.data.set(proposal[0].gaussian.mean);
  const scored = targetOf(density, -MARGIN)(draws);
  // Those that lie well past the trust region, or have no mass, give way to copies of the others.
  const prior = density.space.logPrior(draws);
  const allowed = indicesWhere(draws.rows, (i) => i === 0 || scored.logPrior[i] > prior[i] - 1);
  return {
    ...select(
      scored,
      vector(draws.rows, (i) => allowed[i % allowed.length]),
    ),
    beta,
    logMass: 0,
  };
}

function cooled(density: SurrogatePosterior, proposal: Mixture, incumbent: Float64Array, random: Random): Population[] {
  const sampler = new Sampler(targetOf(density, -MARGIN), random, TEMPERING.moves);
  const populations = [firstPopulation(sampler, proposal, incumbent, 1 / temperingMargin(incumbent.length))];
  // A Gaussian can be drawn afresh, which is far cheaper than cooling it in many dimensions.
  const fitted = fitProposal(populations[0], populations[0].beta, 2, random);
  const shrunk = widened(fitted.length === 1 ? proposal : [], Math.sqrt(populations[0].beta));
  if (shrunk.length > 0) return [...populations, firstPopulation(sampler, shrunk, incumbent, 1)];
  for (let last = populations[0]; last.beta < 1; populations.push(last)) last = sampler.cool(last, 1);
  return populations;
}

/** The emulator and the classifier, with no trust region yet. */
function emulatedFit(simulator: Simulator, before: EmulatorFit | undefined, { space, data, cell }: FitContext) {
  const order = rank(data, 1).order.slice(0, MOST_RUNS);
  const emulated = fitEmulator(runsOf(simulator, space, data, order), before, data.finite.length);
  const surrogate = new EmulatedLikelihood(emulated.emulator, simulator, space, data.best);
  // Whether a run fails cannot depend on the nuisance parameters.
  const transform = diagonal(vector(space.dimension, (k) => Number(simulator.inputs.includes(k))));
  const spread = location({ points: selectRows(data.points, [...order, ...data.zeros]) });
  const whitening = { ...spread, centre: new Float64Array(space.dimension), transform };
  const classifier = classifierOf(whitening, data.points, data.finite, data.zeros);
  const extended = (context: FitContext): SurrogateFit => emulatedFit(simulator, emulated, context);
  return { emulated, extended, density: { space, surrogate, cell, classifier } };
}

function advance(simulator: Simulator, state: State, context: FitContext, random: Random): ModeFit {
  const { space, data } = context;
  const { emulated, extended, density: untrusted } = emulatedFit(simulator, state.emulated, context);
  const { surrogate } = untrusted;

  // The expected log posterior. The emulator's error lowers it, which damps the step as in Levenberg–Marquardt.
  const target = targetOf(untrusted, 0);
  const expected = (points: Matrix): Float64Array => {
    const losses = surrogate.chiSquare(points);
    return logDensity(target(points), 1).map((value, i) => value - losses[i] / 2);
  };
  const incumbent = peakOf(data);
  const { gaussian, value } = laplace(expected, state.gaussian.moved(incumbent, 1), space);
  const gain = value - expected(fromRows([incumbent]))[0];
  const temperature = Math.max(1, gain / (bulkDepth(simulator.inputs.length) / 2) || 1);
  const density = { ...untrusted, trustRegion: surrogate.trustRegion(temperature) };

  const margin = temperingMargin(space.dimension);
  const fresh = widened([{ weight: 1, gaussian }], Math.sqrt(margin * temperature));
  const populations =
    temperature > 1
      ? [roughPopulation(density, fresh, 1 / temperature, random)]
      : cooled(
          density,
          covering(state.proposal ? blended(fresh, state.proposal, 0.5) : fresh, data, 1),
          incumbent,
          random,
        );
  const [hot] = populations;
  const proposal =
    temperature > 1 ? fresh : blended(fitProposal(hot, hot.beta, PROPOSAL_COMPONENTS, random), fresh, LAPLACE_SHARE);
  // Near the peak, after a step that failed, a point that lowers the emulator's variance mends the model that proposed it.
  const mayStep = temperature > 1 || (gain > 1 && state.steppedFrom !== data.best);
  const next = {
    gaussian,
    emulated,
    proposal: temperature === 1 ? proposal : undefined,
    steppedFrom: mayStep ? data.best : undefined,
  };
  return {
    ...{ density, extended, temperature, populations, proposal, missing: 0 },
    isSettled:
      temperature === 1 && boundaryFraction(density, populations[populations.length - 1].points) < TRUST_REGION.free,
    uphill: () => (mayStep ? [{ point: gaussian.mean, purpose: 'climb' }] : []),
    next: (context, random) => advance(simulator, next, context, random),
  };
}

export const newtonFitter =
  (simulator: Simulator): ModeFitter =>
  ({ particles }, context, random) =>
    advance(simulator, { gaussian: Gaussian.around(particles.points, particles.weights) }, context, random);
