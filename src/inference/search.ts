// The search for modes that the run has not landed on.
//
// A mode that matters is about as high as the known ones, and is supposed to be roughly their shape. Its tail then sets
// a floor under the log posterior everywhere, so each evaluation either rules out a ball of places where it could be or,
// by lying above the known modes' tails, hints at its distance. Hints are followed by trilateration; after that, probes
// go where they rule out most.
import { argmax, type Matrix, matrix, row, selectRows, stack, sum, vector } from '../numerics/matrix.js';
import { normalise, resample } from '../numerics/moments.js';
import type { Random } from '../numerics/random.js';
import { Sobol } from '../numerics/sobol.js';
import { multiplyTransposed } from '../wasm/linalg.js';
import type { Choice } from './choice.js';
import type { Data } from './ledger.js';
import { rank } from './modelling.js';
import type { Round } from './round.js';
import { Ellipsoid, logGaussianMixture, type Mixture } from './sampling/mixture.js';
import { outline } from './sampling/particles.js';
import { supportLevel } from './surrogate/region.js';
import { bulkDepth } from './surrogate/warp.js';
import { K } from './knobs.js';

export interface SearchReport {
  /** Evaluations spent on the search alone. */
  readonly evaluations: number;
  /** Of the places and widths that a further mode could have, the share at which it would have shown in the values. */
  readonly coverage: number;
  readonly description: string;
}

export const NOT_SEARCHED: SearchReport = { evaluations: 0, coverage: 0, description: 'not searched for' };

/** Supposed modes: how many, their widths over the main mode's, and the prior probability left out at each end. */
const HYPOTHESES = 400;
const NARROWEST = 0.5;
const WIDEST = 1.3;
const RIM = 0.08;
/** The correlations of the main mode are shrunk by this much for a supposed one. */
const SHRINKAGE = 0.3;
/** A value hints at another mode when its drop is below this share of what the known modes' tails give. */
const HINT = 0.7;
/** Beside an exact surrogate, a mode shows even where it lies this far under the known ones. */
const EXACT_MARGIN = 5;
/** A probe must rule out this share of all supposed modes. */
const LEAST_GAIN = 0.03;
/** One further mode makes more likely, so the effort is then multiplied by this. */
const SEVERAL_MODES_EFFORT = 3;
/** The scatter of a supposed mode's log drop, for its shape not being the main mode's. */
const SHAPE_SCATTER = 0.3;
/** The most that explaining one hint can raise a supposed mode's odds by. */
const HINT_ODDS = 8;
const REFINEMENTS = 4;
const OFFSPRING = 150;

interface Hypotheses {
  readonly centres: Matrix;
  readonly widths: Float64Array;
}

/** What the search knows. */
interface Scene {
  readonly round: Round;
  readonly shape: Ellipsoid;
  /** The finite evaluations away from the known modes' bulk, with their drops and whether each is a hint. */
  readonly points: Matrix;
  readonly drops: Float64Array;
  readonly isHint: readonly boolean[];
  /** The drop that the known modes alone would give. */
  known(points: Matrix): Float64Array;
}

/** The drop that each supposed mode (a row) would give at each point (a column). */
function supposedDrops({ shape }: Scene, { centres, widths }: Hypotheses, points: Matrix): Float64Array {
  const [a, b] = [shape.whiten(centres), shape.whiten(points)];
  const { data } = multiplyTransposed(a, b);
  const [own, other] = [shape.distances(centres), shape.distances(points)];
  for (let h = 0, at = 0; h < a.rows; h++) {
    const scale = 0.5 / widths[h] ** 2;
    for (let j = 0; j < b.rows; j++, at++) data[at] = scale * Math.max(0, own[h] + other[j] - 2 * data[at]);
  }
  return data;
}

/** Keeps the supposed modes that the prior and the classifier allow, and that are not in the known bulk. */
function possible({ round: { model }, known }: Scene, { centres, widths }: Hypotheses): Hypotheses {
  const [prior, drops] = [model.space.logPrior(centres), known(centres)];
  const kept = Array.from(prior.keys()).filter((h) => prior[h] > -Infinity && Math.abs(drops[h]) > bulkDepth(centres.columns));
  return { centres: selectRows(centres, kept), widths: Float64Array.from(kept, (h) => widths[h]) };
}

const drawWidths = (random: Random): Float64Array => vector(HYPOTHESES, () => NARROWEST * (WIDEST / NARROWEST) ** random.uniform());

/** The log odds of each supposed mode: it must not rise above any value, and gains by passing through hints. */
function logOdds(scene: Scene, hypotheses: Hypotheses): Float64Array {
  const { drops, isHint } = scene;
  const supposed = supposedDrops(scene, hypotheses, scene.points);
  const slack = scene.points.columns / 2;
  return vector(hypotheses.widths.length, (h) => {
    let total = 0;
    for (let j = 0; j < drops.length; j++) {
      const ratio = (supposed[h * drops.length + j] + slack) / (drops[j] + slack);
      if (ratio > 3) continue;
      const t = Math.log(ratio) / (K.scatter ?? SHAPE_SCATTER);
      // The logistic stands in for the normal distribution function.
      total += Math.log(1 / (1 + Math.exp(-1.7 * t)) + (isHint[j] ? HINT_ODDS * Math.exp((-t * t) / 2) : 0));
    }
    return total;
  });
}

/** The supposed mode of highest score, refined by resampling and scattering with a shrinking `stride`. */
function likeliest(scene: Scene, start: Hypotheses, score: (hypotheses: Hypotheses) => Float64Array, stride: number, random: Random) {
  for (let step = 1, hypotheses = start; hypotheses.widths.length > 0; step++) {
    const scores = score(hypotheses);
    const best = argmax(scores);
    if (step > REFINEMENTS || scores[best] === -Infinity) return { centre: row(hypotheses.centres, best), score: scores[best] };
    const parents = resample(normalise(scores), OFFSPRING, random.uniform());
    const centres = selectRows(hypotheses.centres, parents);
    for (let h = 0; h < OFFSPRING; h++) scene.shape.scatter(centres, h, stride / (1 + step), random);
    hypotheses = possible(scene, { centres, widths: Float64Array.from(parents, (h) => hypotheses.widths[h]) });
  }
  return undefined;
}

/** The likeliest place of a mode that would explain the hints, if there is any at which it is likelier than none. */
function trilaterate(scene: Scene, random: Random): Float64Array | undefined {
  const { shape, points, drops, isHint } = scene;
  const d = points.columns;
  const widths = drawWidths(random);
  const from = resample(drops.map((drop, j) => (isHint[j] ? 1 / (1 + drop) : 0)), HYPOTHESES, random.uniform());
  const centres = selectRows(points, from);
  for (const [h, j] of from.entries()) shape.scatter(centres, h, widths[h] * Math.sqrt((2 * drops[j]) / d), random);
  const stride = Math.sqrt(Math.min(...drops.filter((_, j) => isHint[j])) / d);
  const best = likeliest(scene, possible(scene, { centres, widths }), (hypotheses) => logOdds(scene, hypotheses), stride, random);
  return best && best.score > (K.odds ?? 1) ? best.centre : undefined;
}

/** A place far from the known modes where the surrogate itself, with some confidence, allows for mass. */
function foresee(scene: Scene, supposed: Hypotheses, top: number, random: Random): Float64Array | undefined {
  const { surrogate, support } = scene.round.model;
  const depth = bulkDepth(supposed.centres.columns);
  const hope = ({ centres }: Hypotheses): Float64Array => {
    const { mean, sd } = surrogate.predict(centres);
    const [levels, known] = [support && supportLevel(support, centres), scene.known(centres)];
    return mean.map((value, h) => (sd[h] < (K.fsd ?? 2) * depth && known[h] > 3 * depth && !(levels && levels[h] < 0) ? (value + (K.fk ?? 2) * sd[h] - top) / 2 : -Infinity));
  };
  const best = likeliest(scene, supposed, hope, 2, random);
  return best && best.score > -(K.fd ?? 0.5) * depth / 2 ? best.centre : undefined;
}

/** Supposed modes, spread over the prior. */
function suppose(scene: Scene, random: Random): Hypotheses {
  const { space } = scene.round.model;
  const unit = new Sobol(space.dimension, random).next(HYPOTHESES);
  const centres = space.fromProbabilities({ ...unit, data: unit.data.map((p) => RIM + p * (1 - 2 * RIM)) });
  return possible(scene, { centres, widths: drawWidths(random) });
}

/** The share of supposed modes that would have shown, and probes that each rule out at least `leastGain` more. */
function cover(scene: Scene, all: Hypotheses, everywhere: Matrix, everyDrop: Float64Array, shows: (drop: number) => number, realism: number, leastGain: number, most: number) {
  const atData = supposedDrops(scene, all, everywhere);
  const limits = everyDrop.map(shows);
  let hidden = Array.from(all.widths.keys()).filter((h) => limits.every((limit, j) => atData[h * limits.length + j] >= limit));
  const coverage = 1 - hidden.length / HYPOTHESES;
  const candidates = selectRows(all.centres, hidden);
  const atCandidates = supposedDrops(scene, all, candidates);
  const thresholds = scene.known(candidates).map((drop) => shows(realism * Math.abs(drop)));
  const probes: Float64Array[] = [];
  while (probes.length < most && hidden.length > 0) {
    const sees = (h: number, c: number): boolean => atCandidates[h * candidates.rows + c] < thresholds[c];
    const gains = vector(candidates.rows, (c) => hidden.reduce((count, h) => count + Number(sees(h, c)), 0));
    const best = argmax(gains);
    if (gains[best] < Math.max(1, leastGain * HYPOTHESES)) break;
    probes.push(row(candidates, best));
    hidden = hidden.filter((h) => !sees(h, best));
  }
  return { coverage, probes };
}

/** Whether the surrogate has a valley between the main component and any other. */
function hasValley({ model }: Round, main: Ellipsoid, mixture: Mixture): boolean {
  return mixture.some(({ ellipsoid }) => {
    const d = main.mean.length;
    const path = [0, 0.3, 0.5, 0.7, 1].flatMap((t) => Array.from(main.mean, (start, k) => start + t * (ellipsoid.mean[k] - start)));
    const heights = model.surrogate.mean(matrix(path.length / d, d, Float64Array.from(path)));
    return Math.min(...heights) < Math.min(heights[0], heights[heights.length - 1]) - (K.valley ?? 2);
  });
}

export function search(round: Round, data: Data, setting: number, random: Random): { report: SearchReport; choices: Choice[] } {
  if (setting === 0) return { report: NOT_SEARCHED, choices: [] };
  const { model: { surrogate, space }, population } = round;
  const d = space.dimension;
  const depth = bulkDepth(d);
  const mixture = outline(population, 1, 8, random);
  const main = mixture.reduce((a, b) => (b.weight > a.weight ? b : a)).ellipsoid;
  const shrunk = main.covariance.data.map((entry, at) => (at % (d + 1) === 0 ? entry : entry * (1 - (K.shr ?? SHRINKAGE))));
  const { order } = rank(data, 1);
  const top = Math.max(...population.logLikelihood);
  const isRigid = surrogate.shape.form.kind === 'rigid';
  const peak = Math.max(...logGaussianMixture(mixture, population.points));
  const known = (points: Matrix): Float64Array => (isRigid ? surrogate.mean(points).map((value) => top - value) : logGaussianMixture(mixture, points).map((value) => peak - value));

  const points = selectRows(data.points, order);
  const drops = Float64Array.from(order, (i) => Math.max(0, top - data.values[i]));
  const expected = known(points);
  const loo = surrogate.leaveOneOut(points);
  const ratios = drops.map((drop, j) => (drop + depth) / (expected[j] + depth));
  const isHint = Array.from(ratios, (ratio, j) => expected[j] > 2 * depth && (isRigid ? expected[j] - drops[j] > 1 + 0.01 * drops[j] + 4 * surrogate.typicalNoise : ratio < (K.hint ?? HINT) && Math.abs(loo[j]) > (K.loo ?? 0.05) * drops[j]));
  const scene = { round, shape: new Ellipsoid(main.mean, matrix(d, d, shrunk)), points, drops, isHint, known };

  const effort = setting * (hasValley(round, main, mixture) ? SEVERAL_MODES_EFFORT : 1);
  const probes = data.records.flatMap(({ purpose }, i) => (purpose === 'search' || purpose === 'hint' ? i : []));
  // Leads are followed for as long as that turns up stronger hints; one that the surrogate saw through counts double.
  const strongest = order[argmax(ratios.map((ratio, j) => (isHint[j] ? -ratio : -Infinity)))];
  const fruitless = sum(probes.filter((i) => data.records[i].purpose === 'hint').map((i) => {
    const seenThrough = Math.abs((data.records[i].predicted?.mean ?? top) - data.values[i]) < (K.through ?? 0.1) * (top - data.values[i]);
    return seenThrough ? (K.tw ?? 3) : Number(i > strongest);
  }));
  const budget = Math.ceil(effort * (K.budget ?? 3) * depth) - probes.length;
  const all = suppose(scene, random);
  const isPatient = fruitless < effort * ((K.pat0 ?? 1) + d * (K.pat ?? 0.5)) && budget > 0;
  const lead = (budget > 0 && !isRigid ? foresee(scene, all, top, random) : undefined) ?? (isPatient && isHint.includes(true) ? trilaterate(scene, random) : undefined);
  const farthest = Array.from(expected.keys()).sort((a, b) => expected[b] - expected[a]).slice(0, d + 1);
  const realism = Math.min(1, farthest.map((j) => ratios[j]).sort((a, b) => a - b)[farthest.length >> 1]);

  const isExact = isRigid && surrogate.typicalNoise < 0.003 && !isHint.includes(true);
  const shows = (drop: number): number => (isExact ? drop + EXACT_MARGIN : (K.shows ?? HINT) * drop);
  // A place of zero likelihood has no mode either, but says nothing about its surroundings.
  const zeros = Array.from(data.values.keys()).filter((i) => data.values[i] === -Infinity);
  const everywhere = stack(points, selectRows(data.points, zeros));
  const everyDrop = Float64Array.of(...drops, ...known(selectRows(data.points, zeros)).map(Math.abs));
  const covered = cover(scene, all, everywhere, everyDrop, shows, realism, (K.gain ?? LEAST_GAIN) / effort, lead ? 0 : budget);
  const percent = Math.floor(100 * covered.coverage);
  const description = `one at least half as wide as the main mode would have shown at ${percent}% of its possible places (${probes.length} evaluations went on the search; raise \`search\` for more)`;
  const choices: Choice[] = lead ? [{ point: lead, purpose: 'hint' }] : covered.probes.map((point) => ({ point, purpose: 'search' }));
  if (K.trace) console.log('   search', 'hints', isHint.filter(Boolean).length, 'effort', effort, 'lead', !!lead, 'cov', percent, 'probes', covered.probes.length, 'ratio', Math.min(...ratios).toFixed(2));
  return { report: { evaluations: probes.length, coverage: covered.coverage, description }, choices };
}
