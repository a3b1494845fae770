// Fits a mode of a scalar log likelihood. The surrogate models a flattened likelihood inside a trust region, and the
// temperature falls to 1 as it becomes accurate.
import { Gaussian } from '../../numerics/gaussian.js';
import { clamp, concatenate, selectRows, stack, vector } from '../../numerics/matrix.js';
import type { Random } from '../../numerics/random.js';
import { quantile } from '../../numerics/statistics.js';
import type { Population } from '../../sampling/smc.js';
import { localSearch } from '../acquisition/local-search.js';
import { type Data, rank } from '../data.js';
import type { FitContext, ModeFit, ModeFitter, SurrogateFit } from '../parts.js';
import { type SurrogatePosterior, withSdLimit } from '../surrogate/density.js';
import { fitQuadraticGp, type Model } from '../surrogate/quadratic-gp/fit.js';
import type { WeightedPoints } from '../surrogate/whitening.js';
import { bulkDepth, DEPTH, isOn, quadraticTerms, TEMPERING, TRUST_REGION } from '../tuning.js';
import { adapted, type Cooled, cool, type Proposal, sdsAt } from './particles.js';

/** What one fit hands to the next. */
interface State extends Partial<Cooled> {
  readonly model?: Model;
  readonly temperature: number;
  /** Where the mass was at that temperature, and how far it had moved. */
  readonly particles: WeightedPoints;
  readonly drift: number;
  readonly proposal: Proposal;
  /** Of the trust region, as a share of the root of the bulk's depth. */
  readonly radius: number;
  /** Whether the limit on the sd is kept on. */
  readonly isLimited: boolean;
}

/** The temperature at which the best 2d + 2 evaluations, or the better half, drop as a Gaussian's draws would: by d/2. */
function spreadTemperature(data: Data, temperature: number): number {
  const d = data.points.columns;
  const { order } = rank(data, temperature);
  const best = order.slice(0, Math.min(2 * d + 2, Math.ceil(order.length / 2))).map((i) => data.values[i]);
  return Math.max(1, (Math.max(...best) - Math.min(...best)) / (d / 2));
}

/** The radius shrinks when fresh values fall far short of their predictions, and otherwise grows. */
function nextRadius({ radius, model, temperature }: State, data: Data): number {
  const slack = DEPTH.trusted * bulkDepth(data.points.columns) * temperature;
  const fresh = data.finite.filter((i) => i >= (model?.seen ?? 0) && data.records[i].purpose === 'learn');
  if (fresh.length === 0) return radius;
  const misses = fresh.filter((i) => (data.records[i].predicted?.mean ?? -Infinity) - data.values[i] > slack).length;
  const factor = TRUST_REGION.growth ** (1 - misses / (TRUST_REGION.misses * fresh.length));
  return clamp(radius * factor, TRUST_REGION.least, TRUST_REGION.full);
}

/** Particles with the best evaluations mixed in: an inaccurate surrogate must not drag the whitening off its data. */
function withBestPoints({ points }: Population, data: Data, temperature: number): WeightedPoints {
  if (!isOn('bestPoints')) return { points };
  const best = selectRows(data.points, rank(data, temperature).order.slice(0, points.columns + 2));
  const weights = concatenate(
    vector(points.rows, () => (1 - TEMPERING.bestShare) / points.rows),
    vector(best.rows, () => TEMPERING.bestShare / best.rows),
  );
  return { points: stack(points, best), weights };
}

/** The symmetrised Kullback–Leibler divergence between the Gaussians of two sets of points, for each dimension. */
function driftBetween(a: WeightedPoints, b: WeightedPoints): number {
  const meanSquare = (from: WeightedPoints, { points, weights }: WeightedPoints): number =>
    Gaussian.around(from.points, from.weights)
      .distances(points)
      .reduce((total, square, i) => total + square * (weights?.[i] ?? 1 / points.rows), 0);
  return (meanSquare(a, b) + meanSquare(b, a)) / (4 * a.points.columns) - 0.5;
}

/**
 * Cools particles, under a limit on the surrogate's sd if they stray to where that is large. The sd costs O(n²) a point,
 * so the limit is only kept on if they stray from a surrogate that had become accurate.
 */
function coolWithin(
  before: State,
  free: SurrogatePosterior,
  data: Data,
  range: { temperature: number; hottest: number },
  random: Random,
) {
  const { temperature } = range;
  const d = data.points.columns;
  const usual = quantile(sdsAt(free, before.particles.points), 0.5);
  const sd = TRUST_REGION.maxSd * clamp(usual, temperature, (temperature * bulkDepth(d)) / 2);
  if (!before.isLimited) {
    const cooled = cool(free, data, before.proposal, range, random);
    const sds = sdsAt(free, cooled.populations[cooled.populations.length - 1].points);
    // Around a lone high value the surrogate is unsure everywhere, and a limit would pin the particles to the low ones.
    const near = rank(data, temperature).drops.filter((drop) => drop < DEPTH.trusted * bulkDepth(d));
    if (!(isOn('sdLimit') && near.length > quadraticTerms(d) + d && quantile(sds, 1 - TRUST_REGION.pressed) > sd))
      return { ...cooled, density: free, isLimited: false };
  }
  const density = withSdLimit(free, { sd, temperature });
  const isLimited = before.isLimited || (temperature === 1 && usual < TRUST_REGION.accurateSd);
  return { ...cool(density, data, before.proposal, range, random), density, isLimited };
}

/** Fits the surrogate at the last temperature, and cools particles on it. */
function pass(before: State, context: FitContext, random: Random): Required<State> {
  const { data } = context;
  const hottest = spreadTemperature(data, before.temperature);
  const from = Number.isFinite(before.temperature) ? before.temperature : hottest;
  const radius = nextRadius(before, data);
  const isStale = before.drift > 2 * TEMPERING.settledDrift;
  const model = fitQuadraticGp(before.model, {
    ...context,
    particles: before.particles,
    temperature: from,
    radius,
    isStale,
  });
  const { isLimited, ...cooled } = coolWithin(before, model.density, data, { temperature: from, hottest }, random);
  const [hot, last] = [cooled.populations[0], cooled.populations[cooled.populations.length - 1]];
  // Particles that the trust region holds back are no reason to heat the run, unless its evaluations say so too.
  const isHeld = cooled.pressure >= TRUST_REGION.pressed;
  const mayHeat = !isHeld || (!cooled.isAccurate && last.beta * hottest > 1);
  const temperature = Math.min(1 / last.beta, mayHeat ? Infinity : from);
  const particles = cooled.isAccurate && !isHeld ? { points: last.points } : withBestPoints(last, data, temperature);
  const proposal = adapted(temperature === 1 ? before.proposal : undefined, hot, random);
  return {
    ...cooled,
    isLimited,
    model: { ...model, density: cooled.density },
    temperature,
    particles,
    radius,
    proposal,
    drift: driftBetween(before.particles, particles),
  };
}

/** Whether a run that has long had its quadratic is still inaccurate, or has gained a nat lately. */
function isRising({ finite, values, best, points }: Data, isAccurate: boolean): boolean {
  const earlier = finite.slice(0, -Math.max(2 * points.columns, Math.floor(finite.length * TEMPERING.risingShare)));
  const hasRisen = earlier.every((i) => values[i] < best - 1);
  return finite.length > 2 * quadraticTerms(points.columns) && (hasRisen || !isAccurate);
}

const surrogateFit = (state: Required<State>): SurrogateFit => ({
  density: state.model.density,
  extended: (context) =>
    surrogateFit({ ...state, model: fitQuadraticGp(state.model, { ...state, ...context, isStale: false }) }),
});

function advance(previous: State, context: FitContext, random: Random): ModeFit {
  const { data } = context;
  const last = pass(previous, context, random);
  const { model, temperature, populations, proposal, drift, pressure, radius } = last;
  const { density } = model;
  const peak = quantile(populations[populations.length - 1].logLikelihood, 1 - TRUST_REGION.pressed);
  const isStill = temperature === 1 && drift < TEMPERING.settledDrift && peak < (density.ceiling?.level ?? Infinity);

  // Nothing can be certain until the quadratic is fixed, and with one value more it may all be.
  const missing = Math.max(0, quadraticTerms(data.points.columns) + 1 - data.finite.length);
  // Unless the fit is exact, it takes a value to spare for each further hyperparameter to tell noise from shape.
  const d = data.points.columns;
  const isTested = density.surrogate.isExact || data.finite.length >= quadraticTerms(d) + 2 * d + 2;
  return {
    ...{ ...surrogateFit(last), temperature, populations, proposal: proposal.mixture },
    isSettled: isStill && isTested && pressure < TRUST_REGION.free && radius === TRUST_REGION.full,
    missing,
    uphill(count, random) {
      const isClimbing =
        isOn('uphill') && (temperature > 1 || (!density.surrogate.isExact && isRising(data, last.isAccurate)));
      // Until the quadratic is fixed, points must spread to fix it.
      const share = TEMPERING.uphillShare / (missing > 0 ? 2 : 1);
      const wanted = isClimbing ? Math.floor(count * share + random.uniform()) : 0;
      return Array.from({ length: wanted }, () => localSearch(density, data, temperature, random)).flat();
    },
    next: (context, random) => advance(last, context, random),
  };
}

export const temperingFitter: ModeFitter = ({ particles, temperature = Infinity }, context, random) => {
  const proposal = {
    mixture: [{ weight: 1, gaussian: Gaussian.around(particles.points, particles.weights) }],
    populations: [],
  };
  return advance(
    { temperature, particles, proposal, drift: 0, isLimited: false, radius: TRUST_REGION.full },
    context,
    random,
  );
};
