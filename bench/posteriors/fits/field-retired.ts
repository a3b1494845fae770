// Once the unseen set. Defaults have since been changed because of it, so it is now part of the tuning set.
import { logNormal as logDensity } from '../densities.js';
import { grid } from '../families/models.js';
import { bell, geometric, lorentzian, oralDose } from './curves.js';
import { filtered } from './filter.js';
import { angle, type Fit, logNormal, logUniform, model, normal, uniform } from './fit.js';
import { gaussian, last, poisson, relative } from './noise.js';

const { cos, exp, log, PI } = Math;

const gates = grid(310, 340, 31);
const days = grid(0, 60, 30);
const years = grid(0, 11, 12);
const seconds = grid(0.2, 8, 16);
const antennas = [-4.02, -2.97, -2.01, -1.03, 0, 0.98, 2.03, 3.99, 5.02, 5.97];
const frequencies = geometric(0.01, 300, 18);
const samplings = [0.5, 1, 1.5, 2, 3, 5, 7, 10, 14, 24, 36];
const substrates = geometric(0.05, 20, 16);
const ages = [1, 2, 4, 6, 9, 14];
const masses = [0.02, 0.3, 2.5, 15, 70, 500];
const weeks = grid(0, 35, 36);

export const fieldRetired: Record<string, Fit> = {
  echo1: model({
    about: 'The delay of an echo, recorded over a twentieth of the range: elsewhere the likelihood is constant.',
    parameters: { delay: [uniform(0, 600), 322] },
    simulate: ([delay]) => gates.map((t) => 8 + 30 * bell(t, delay, 2.5)),
    noise: poisson,
  }),

  flare2: model({
    about: 'A marginal flare in a light curve: a peak, and a plateau where the flare is too weak to see.',
    parameters: { flux: [logUniform(0.001, 100), 3], epoch: [uniform(0, 60), 17] },
    simulate: ([flux, epoch]) => days.map((t) => 10 + flux * lorentzian(t, epoch, 2.5)),
    noise: gaussian(1),
  }),

  survey3: model({
    about: 'Yearly counts of birds: abundance and detection are identified only as a product.',
    parameters: {
      abundance: [uniform(50, 5000), 600],
      detection: [uniform(0.02, 1), 0.35],
      trend: [normal(0, 0.2), -0.05],
    },
    simulate: ([abundance, detection, trend]) => years.map((t) => abundance * detection * exp(trend * t)),
    noise: poisson,
  }),

  charging3: model({
    about: 'A capacitor charged through two resistors: only their sum is identified, a bent ridge in their logs.',
    parameters: {
      source: [logUniform(0.01, 100), 0.8],
      lead: [logUniform(0.001, 100), 1.4],
      voltage: [uniform(0, 24), 9],
    },
    simulate: ([source, lead, voltage]) => seconds.map((t) => voltage * (1 - exp(-t / (source + lead)))),
    noise: gaussian(0.15),
  }),

  bearing3: model({
    about: 'The direction of a wave from a sparse array: it and a grating lobe, of unequal weight.',
    parameters: { direction: [uniform(0.1, 1.3), 0.33], amplitude: [logUniform(0.1, 10), 2], phase: [angle, 4] },
    simulate: ([direction, amplitude, phase]) =>
      antennas.map((x) => amplitude * cos(2 * PI * Math.sin(direction) * x + phase)),
    noise: gaussian(0.5),
  }),

  length3: model({
    about: 'A hyperbolic growth curve through six points, with unknown noise: heavy tails.',
    parameters: { limit: [uniform(0, 200), 70], halfAge: [uniform(0, 20), 3] },
    nuisance: { sigma: [logUniform(0.03, 300), 6] },
    simulate: ([limit, halfAge]) => ages.map((age) => (limit * age) / (halfAge + age)),
    noise: gaussian(last),
  }),

  allometry3: model({
    about: 'A power law through six species, with unknown scatter: Student t marginals of four degrees of freedom.',
    parameters: { coefficient: [logUniform(0.001, 1e4), 3.4], exponent: [uniform(-3, 3), 0.75] },
    nuisance: { sigma: [logUniform(0.003, 3), 0.25] },
    simulate: ([coefficient, exponent]) => masses.map((mass) => coefficient * mass ** exponent),
    noise: relative(last),
  }),

  channel4: filtered({
    about: 'The current through an ion channel that opens and shuts, by a particle filter.',
    parameters: {
      opening: [uniform(0.01, 0.99), 0.2],
      shutting: [uniform(0.01, 0.99), 0.25],
      current: [logNormal(2, 1), 1.5],
      error: [logUniform(0.1, 5), 0.5],
    },
    readings: 60,
    particles: 40,
    initial: ([opening, shutting, current], source) =>
      source.uniform() < opening / (opening + shutting) ? current : 0,
    advance: (state, [opening, shutting, current], source) =>
      source.uniform() < (state ? 1 - shutting : opening) ? current : 0,
    exact(readings, [opening, shutting, current, error]) {
      // The forward algorithm.
      let [total, open] = [0, opening / (opening + shutting)];
      for (const reading of readings) {
        const shut = (1 - open) * exp((current * (current / 2 - reading)) / error ** 2);
        const share = open / (open + shut);
        total += logDensity(reading, current, error) + log(open + shut);
        open = share * (1 - shutting) + (1 - share) * opening;
      }
      return Number.isFinite(total) ? total : -Infinity;
    },
  }),

  debye5: model({
    about: 'The dielectric loss of two relaxations with like priors over decades: their labels switch.',
    exchangeable: 2,
    parameters: {
      first: [uniform(0, 50), 14],
      firstTime: [logUniform(0.001, 100), 4],
      second: [uniform(0, 50), 8],
      secondTime: [logUniform(0.001, 100), 0.15],
    },
    nuisance: { sigma: [logUniform(0.003, 3), 0.3] },
    simulate: ([a, s, b, t]) =>
      frequencies.map((w) => (a * w * s) / (1 + (w * s) ** 2) + (b * w * t) / (1 + (w * t) ** 2)),
    noise: gaussian(last),
  }),

  metabolite5: model({
    about: 'A metabolite after a bolus of its parent: a ridge along the share converted, and flip-flop modes.',
    parameters: {
      parent: [logUniform(0.005, 5), 0.6],
      elimination: [logUniform(0.005, 5), 0.1],
      volume: [logUniform(2, 200), 25],
      converted: [uniform(0.05, 1), 0.4],
    },
    nuisance: { sigma: [logUniform(0.01, 1), 0.12] },
    simulate: ([parent, elimination, volume, converted]) =>
      samplings.map((t) => ((200 * converted) / volume) * oralDose(t, parent, elimination)),
    noise: relative(last),
  }),

  haldane5: model({
    about:
      'An enzyme that its substrate may inhibit: the constant of inhibition has only a lower limit, in eight decades.',
    parameters: {
      blank: [normal(0, 2), 0.4],
      maximum: [uniform(0, 100), 12],
      affinity: [logNormal(1, 1.5), 2.5],
      inhibition: [logUniform(1e-3, 1e5), 90],
    },
    nuisance: { sigma: [logUniform(0.01, 10), 0.35] },
    simulate: ([blank, maximum, affinity, inhibition]) =>
      substrates.map((s) => blank + (maximum * s) / (affinity + s + (s * s) / inhibition)),
    noise: gaussian(last),
  }),

  waves8: model({
    about: 'Two logistic waves of excess deaths above a baseline: their labels switch.',
    exchangeable: 3,
    parameters: {
      peak1: [uniform(0, 200), 80],
      week1: [uniform(0, 35), 11],
      duration1: [logUniform(0.8, 12), 2.6],
      peak2: [uniform(0, 200), 50],
      week2: [uniform(0, 35), 21],
      duration2: [logUniform(0.8, 12), 3.6],
      baseline: [normal(100, 30), 110],
    },
    nuisance: { sigma: [logUniform(0.3, 100), 3.5] },
    simulate: ([a, s, u, b, t, v, baseline]) =>
      weeks.map((week) => baseline + a / Math.cosh((week - s) / u) ** 2 + b / Math.cosh((week - t) / v) ** 2),
    noise: gaussian(last),
  }),
};
