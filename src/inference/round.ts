// One round of learning: model the evaluations, cool particles on the model as far as its accuracy allows, and assess it.
import { concatenate, clamp, row, selectRows, stack, vector } from '../numerics/matrix.js';
import type { Random } from '../numerics/random.js';
import { type Assessment, assess, hyperparameterFactor } from './assessment.js';
import { targetOf } from './landscape.js';
import type { Data } from './ledger.js';
import type { Method } from './methods.js';
import { type Model, rank } from './modelling.js';
import { Ellipsoid, type Mixture, mainComponent } from './sampling/mixture.js';
import { outline, type Population, Sampler } from './sampling/particles.js';
import { NO_VOLUME, sampleTarget, type WeightedSample } from './sampling/sample.js';
import type { Space } from './space.js';
import { quadraticTerms } from './surrogate/model.js';
import type { Cloud } from './surrogate/frame.js';
import { NEARLY } from './stopping.js';
import { reachPenalty } from './surrogate/region.js';
import { bulkDepth } from './surrogate/warp.js';
import { K } from './knobs.js';

/** What one round hands to the next. */
export interface Outset {
  readonly model?: Model;
  readonly temperature: number;
  /** Where the mass was at that temperature. */
  readonly cloud: Cloud;
  /** Somewhat wider than the mass: where the next particles start. */
  readonly proposal: Mixture;
  readonly radius: number;
  /** Whether the frame has moved so far that the hyperparameters no longer suit it. */
  readonly stale?: boolean;
  /** Whether the surrogate was accurate on the posterior itself, and that stayed where it was. */
  readonly trusted?: boolean;
  /** The last measurement of `hyperparameterFactor`, and the fit that it was made on. */
  readonly hyper?: { readonly factor: number; readonly fittedAt: number };
}

export interface Round extends Outset {
  readonly model: Model;
  readonly evaluations: number;
  /** The coolest particles. */
  readonly population: Population;
  readonly assessment: Assessment;
  /** How far the mass moved in this round, as a divergence between Gaussians for each dimension. */
  readonly drift: number;
  readonly isExcursion: boolean;
  /** The best evaluation. */
  readonly summit: Float64Array;
  /** The share of the particles that lie in the wall of the reach. */
  readonly confined: number;
}

/** The full reach, in the frame's units, over the root of the bulk's depth. */
const FULL_REACH = 2.5;
const LEAST_REACH = 0.25;
const REACH_FACTOR = 1.4;
/** The most that one pass may lower the temperature by. */
const MAX_COOLING = 30;
/** Passes in one round, while the surrogate stays accurate and so needs no evaluation to cool further. */
const MAX_PASSES = 8;
/** Particles on which the surrogate's sd is sampled. */
const PROBES = 48;
const PROPOSAL_COMPONENTS = 5;
/** The hyperparameters' share of the error is measured again when the evaluations have grown by this factor. */
const HYPER_GROWTH = 1.3;
/** When this share of the particles lies in the wall of the reach, it is the wall that holds them there. */
const PRESSING = 0.05;

export const fullReach = (dimension: number): number => (K.reach ?? FULL_REACH) * Math.sqrt(bulkDepth(dimension));
/** How much hotter than the target the hottest particles are: they cover its tails and still overlap its bulk. */
const heat = (dimension: number): number => 1 + (K.heat ?? 3) / Math.sqrt(dimension);

export function outsetFrom(cloud: Cloud): Outset {
  const proposal = [{ weight: 1, ellipsoid: Ellipsoid.around(cloud.points, cloud.weights) }];
  return { temperature: Infinity, cloud, proposal, radius: fullReach(cloud.points.columns) };
}

/** The temperature at which the best evaluations spread as draws of a Gaussian would: the run is never hotter. */
function spreadTemperature(data: Data, temperature: number): number {
  const d = data.points.columns;
  const { order } = rank(data, temperature);
  const best = order.slice(0, Math.min(2 * d + 2, Math.ceil(order.length * (K.share ?? 0.5)))).map((i) => data.values[i]);
  return Math.max(1, (Math.max(...best) - Math.min(...best)) / (d / 2));
}

/** The reach shrinks when fresh values came in far below their predictions, and grows back otherwise. */
function nextRadius({ radius, model, temperature }: Outset, { records, points, values }: Data): number {
  const fresh = records.filter(({ purpose }, i) => i >= (model?.seen ?? 0) && purpose === 'learn' && values[i] > -Infinity);
  const misses = fresh.filter(({ predicted, logLikelihood }) => predicted && predicted.mean - logLikelihood > (K.miss ?? 3) * bulkDepth(points.columns) * temperature);
  if (fresh.length === 0) return radius;
  const full = fullReach(points.columns);
  return clamp(radius * REACH_FACTOR ** (1 - (K.shrink ?? 2.5) * misses.length / fresh.length), (K.least ?? LEAST_REACH) * full, full);
}

/** Adds a component at each good evaluation that the proposal would miss, so that no mode is lost or ignored. */
function covering(proposal: Mixture, data: Data, temperature: number): Mixture {
  const { drops, order } = rank(data, temperature);
  const depth = bulkDepth(data.points.columns);
  const good = selectRows(data.points, order.filter((i) => drops[i] < 1.5 * depth));
  const nearest = vector(good.rows, () => Infinity);
  for (const { ellipsoid } of proposal) ellipsoid.lowerToDistances(nearest, good);
  const main = mainComponent(proposal);
  const added: Ellipsoid[] = [];
  for (let i = 0; i < good.rows && added.length < PROPOSAL_COMPONENTS; i++) {
    if (nearest[i] < 2.5 * depth) continue;
    added.push(main.moved(row(good, i).slice(), 0.7));
    added[added.length - 1].lowerToDistances(nearest, good);
  }
  const share = 1 / (3 + added.length);
  return [...proposal.map((part) => ({ ...part, weight: part.weight * 3 * share })), ...added.map((ellipsoid) => ({ weight: share, ellipsoid }))];
}

/** Particles with the best evaluations mixed in: an inaccurate surrogate must not drag the frame off its data. */
function withBestPoints({ points }: Population, data: Data, temperature: number): Cloud {
  const best = selectRows(data.points, rank(data, temperature).order.slice(0, points.columns + 2));
  const share = K.mixIn ?? 0.25;
  const weights = concatenate(vector(points.rows, () => (1 - share) / points.rows), vector(best.rows, () => share / best.rows));
  return { points: stack(points, best), weights };
}

/** The symmetrised Kullback–Leibler divergence between the Gaussians of two clouds, by their points' mean distances. */
function divergence(a: Cloud, b: Cloud): number {
  const meanSquare = (from: Cloud, { points, weights }: Cloud): number =>
    Ellipsoid.around(from.points, from.weights).distances(points).reduce((total, square, i) => total + square * (weights?.[i] ?? 1 / points.rows), 0);
  return (meanSquare(a, b) + meanSquare(b, a) - 2 * a.points.columns) / 4;
}

function pass(outset: Outset, data: Data, space: Space, method: Method, random: Random) {
  const d = space.dimension;
  const hottest = method.anneals ? spreadTemperature(data, outset.temperature) : 1;
  const temperature = Number.isFinite(outset.temperature) ? outset.temperature : hottest;
  const radius = nextRadius(outset, data);
  const model = method.model(outset.model, { space, data, cloud: outset.cloud, temperature, radius, stale: outset.stale });

  // Particles run to the outer edge of the classifier's margin, so that what is in doubt there can be measured.
  const sampler = new Sampler(targetOf(model, -1), random, K.moves ?? 0.8);
  const count = (K.count ?? 300) + 2 * quadraticTerms(d);
  let proposal = covering(outset.proposal, data, temperature);
  let first = sampler.start(proposal, 1 / (temperature * heat(d)), count);
  // The best evaluation has mass, so a narrow enough proposal around it finds some.
  for (let width = 0.1; !first; width /= 10) {
    const best = row(data.points, rank(data, temperature).order[0]).slice();
    proposal = [{ weight: 1, ellipsoid: outset.proposal[0].ellipsoid.moved(best, width) }];
    first = sampler.start(proposal, 1 / (temperature * heat(d)), count);
    if (width === 0) throw new RangeError(NO_VOLUME);
  }
  const ladder = [first];
  const probes = vector(PROBES, (i) => i);
  const judge = ({ points, coolness }: Population) => {
    const { sd } = model.surrogate.predict(selectRows(points, probes));
    const penalties = model.reach ? reachPenalty(model.reach, points) : [];
    const confined = penalties.filter((penalty) => penalty < 0).length / points.rows;
    return { confined, accurate: sd.sort()[Math.floor(PROBES * 0.6)] * coolness < (K.accurate ?? 1) };
  };
  const coolest = Math.min(1, MAX_COOLING / temperature);
  let population = first;
  let { accurate, confined } = judge(population);
  // Cooling against the wall of the reach would squeeze the particles, and so the frame, into a sliver.
  while (population.coolness < coolest && (confined < PRESSING || (accurate && population.coolness * temperature < 1 - 1e-9)) && (accurate || population.coolness * hottest < 1 - 1e-9)) {
    population = sampler.cool(population, Math.min(coolest, confined >= PRESSING ? 1 / temperature : accurate ? 1 : 1 / hottest));
    ladder.push(population);
    ({ accurate, confined } = judge(population));
  }
  const warm = ladder.slice(Math.max(0, ladder.findLastIndex(({ coolness }) => coolness * heat(d) <= population.coolness * 1.01)));
  const reached = confined < PRESSING || (!accurate && 1 / population.coolness < hottest) ? 1 / population.coolness : Math.min(temperature, 1 / population.coolness);
  const cloud = accurate && confined < PRESSING ? { points: population.points } : withBestPoints(population, data, reached);
  const next = { model, temperature: reached, cloud, radius, proposal: outline(warm[0], warm[0].coolness, PROPOSAL_COMPONENTS, random) };
  return { next, population, warm, accurate, confined, drift: divergence(outset.cloud, cloud) / d };
}

/** A drift above this means that the frame no longer fits the mass. */
export const SETTLED_DRIFT = 0.25;

export function advance(previous: Outset, data: Data, space: Space, method: Method, tolerance: number, random: Random): Round {
  for (let outset = previous, passes = 1; ; passes++) {
    const { next, population, warm, accurate, confined, drift } = pass(outset, data, space, method, random);
    const canGoOn = method.anneals && accurate && (outset.temperature > 3 * next.temperature || drift > (next.model.surrogate.shape.form.kind === 'rigid' ? SETTLED_DRIFT : 1) || confined >= PRESSING);
    if (canGoOn && passes < MAX_PASSES) {
      outset = { ...next, stale: true };
      continue;
    }
    const { model, temperature } = next;
    let assessment = assess(model, warm, data, 1);
    let hyper: Round['hyper'];
    // Measuring what the hyperparameters add costs several fits, so it waits until it could decide the run.
    if (method.anneals && temperature === 1 && assessment.surrogateError < (K.nearly ?? NEARLY) * tolerance && !K.noHyper) {
      const known = previous.hyper;
      const isCurrent = known && (known.fittedAt === model.fittedAt || (known.factor < 2 && model.fittedAt < known.fittedAt * HYPER_GROWTH));
      hyper = isCurrent ? known : { factor: hyperparameterFactor(model, assessment), fittedAt: model.fittedAt };
      if (hyper.factor > assessment.inflation) assessment = assess(model, warm, data, hyper.factor);
    }
    const summit = row(data.points, rank(data, temperature).order[0]);
    // A sudden flight from a well-known bulk is most often to a false peak: it is tested before the frame follows it.
    const isExcursion = previous.trusted === true && !accurate && drift > 1 && !K.noExc;
    const kept = isExcursion ? { cloud: previous.cloud, proposal: previous.proposal } : {};
    return { ...next, ...kept, isExcursion, trusted: accurate && temperature === 1 && drift < SETTLED_DRIFT, population, drift, confined, summit, assessment, hyper, stale: !isExcursion && drift > (K.stale ?? 0.5), evaluations: data.values.length };
  }
}

/** The posterior as a round has it, sampled with care. */
export const finalSample = ({ model, proposal, temperature }: Round, data: Data, random: Random): WeightedSample =>
  sampleTarget(targetOf(model, 0), covering(proposal, data, temperature), random);
