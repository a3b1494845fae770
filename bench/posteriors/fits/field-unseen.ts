// The counterparts of field-tuning.ts. They judge the defaults: do not read or run them while tuning.
import { logNormal as logDensity } from '../densities.js';
import { grid } from '../families/models.js';
import { bell, geometric, oralDose } from './curves.js';
import { filtered } from './filter.js';
import { angle, type Fit, logNormal, logUniform, model, normal, uniform } from './fit.js';
import { gaussian, last, poisson, relative } from './noise.js';

const { cos, exp, hypot, max, sqrt, PI } = Math;

const sweep = grid(880, 920, 41);
const receivers = [
  [-6, 0],
  [-1, 0.05],
  [3, -0.04],
  [8, 0],
];
const hauls = grid(0, 9, 10);
const loads = grid(1, 12, 12);
const epochs = [-6.02, -4.97, -3.01, -2.04, -0.98, 1.03, 2.01, 3.96, 5.02, 7.01];
const depths = [0.5, 2, 4, 7, 11, 16];
const minutes = [0.3, 0.7, 1.2, 2, 3, 4.5, 6.5, 9, 13, 18, 25, 35];
const temperatures = grid(0, 30, 21);
const lengths = grid(10, 50, 27);
const ligands = geometric(0.1, 100, 14);
const bins = grid(0, 30, 40);

export const fieldUnseen: Record<string, Fit> = {
  notch1: model({
    about: 'The frequency of a resonator, swept over a twentieth of the range: elsewhere the likelihood is constant.',
    parameters: { resonance: [uniform(400, 1200), 903] },
    simulate: ([resonance]) => sweep.map((f) => 1 - 0.5 * bell(f, resonance, 3)),
    noise: gaussian(0.1),
  }),

  beacon2: model({
    about:
      'A beacon from its ranges to four receivers that are nearly in line: it and its reflection, of unequal weight.',
    parameters: { east: [uniform(-10, 15), 2], north: [uniform(-8, 14), 4] },
    simulate: ([east, north]) => receivers.map(([x, y]) => hypot(east - x, north - y)),
    noise: gaussian(0.15),
  }),

  trawl3: model({
    about: 'Catches of a declining stock: its size and catchability are identified only as a product.',
    parameters: {
      stock: [uniform(200, 20000), 4000],
      catchability: [uniform(0.002, 0.2), 0.04],
      mortality: [uniform(0, 1), 0.15],
    },
    simulate: ([stock, catchability, mortality]) => hauls.map((t) => stock * catchability * exp(-mortality * t)),
    noise: poisson,
  }),

  springs3: model({
    about: 'Two springs in series: only the sum of their compliances is identified, a bent ridge in their logs.',
    parameters: { soft: [logUniform(0.1, 1000), 5], stiff: [logUniform(0.5, 500), 12], slack: [normal(0, 1), 0.2] },
    simulate: ([soft, stiff, slack]) => loads.map((load) => slack + load / soft + load / stiff),
    noise: gaussian(0.1),
  }),

  orbit3: model({
    about: 'A circular orbit from nightly velocities: its period and an alias, of unequal weight.',
    parameters: { period: [logUniform(1.1, 20), 3.4], amplitude: [uniform(0, 40), 12], phase: [angle, 1] },
    simulate: ([period, amplitude, phase]) => epochs.map((t) => amplitude * cos((2 * PI * t) / period + phase)),
    noise: gaussian(3.5),
  }),

  light3: model({
    about: 'Light that fades with depth, through six points with unknown noise: heavy tails.',
    parameters: { surface: [uniform(0, 200), 100], extinction: [uniform(0, 0.6), 0.2] },
    nuisance: { sigma: [logUniform(0.1, 30), 4] },
    simulate: ([surface, extinction]) => depths.map((z) => surface * exp(-extinction * z)),
    noise: gaussian(last),
  }),

  drift3: filtered({
    about: 'A clock whose offset drifts and wanders, by a particle filter.',
    parameters: { drift: [normal(0, 0.5), 0.1], wander: [logUniform(0.05, 3), 0.35], error: [logUniform(0.2, 5), 0.6] },
    readings: 50,
    particles: 150,
    initial: (_, source) => source.normal(),
    advance: (state, [drift, wander], source) => state + drift + wander * source.normal(),
    exact(readings, [drift, wander, error]) {
      // Kalman's filter.
      let [total, mean, variance] = [0, 0, 1];
      for (const reading of readings) {
        const gain = variance / (variance + error ** 2);
        total += logDensity(reading, mean, sqrt(variance + error ** 2));
        [mean, variance] = [mean + gain * (reading - mean) + drift, variance * (1 - gain) + wander ** 2];
      }
      return total;
    },
  }),

  intermediate4: model({
    about: 'The absorbance of B in A → B → C: the slow–fast ambiguity gives two modes.',
    parameters: {
      formation: [logUniform(0.005, 20), 0.7],
      decay: [logUniform(0.002, 10), 0.09],
      absorptivity: [logUniform(0.05, 100), 1.2],
    },
    nuisance: { sigma: [logUniform(0.003, 1), 0.04] },
    simulate: ([formation, decay, absorptivity]) => minutes.map((t) => absorptivity * oralDose(t, formation, decay)),
    noise: gaussian(last),
  }),

  heating4: model({
    about: 'Energy use that is flat above a balance temperature and linear below it: a likelihood with kinks.',
    parameters: { base: [uniform(0, 50), 12], slope: [uniform(0, 10), 1.8], balance: [uniform(0, 30), 16] },
    nuisance: { sigma: [logUniform(0.1, 30), 2.5] },
    simulate: ([base, slope, balance]) => temperatures.map((t) => base + slope * max(0, balance - t)),
    noise: gaussian(last),
  }),

  cohorts5: model({
    about: 'Lengths of fish from two cohorts, with a mixing share: their labels switch.',
    parameters: {
      mean1: [uniform(10, 50), 22],
      spread1: [logUniform(1, 10), 2.5],
      mean2: [uniform(10, 50), 35],
      spread2: [logUniform(1, 10), 4],
      share: [uniform(0, 1), 0.6],
    },
    simulate: ([m, s, n, t, share]) =>
      lengths.map((x) => 0.2 + 150 * ((share * bell(x, m, s)) / s + ((1 - share) * bell(x, n, t)) / t)),
    noise: poisson,
  }),

  binding4: model({
    about: 'Saturation binding whose nonspecific part has only an upper limit, in five decades.',
    parameters: {
      capacity: [logNormal(100, 1.5), 80],
      dissociation: [logUniform(0.01, 1000), 4],
      nonspecific: [logUniform(1e-4, 10), 0.05],
    },
    nuisance: { sigma: [logUniform(0.01, 1), 0.1] },
    simulate: ([capacity, dissociation, nonspecific]) =>
      ligands.map((free) => (capacity * free) / (dissociation + free) + nonspecific * free),
    noise: relative(last),
  }),

  pulses6: model({
    about: 'Two pulses of one width in photon counts, on a background: their labels switch.',
    exchangeable: 2,
    parameters: {
      height1: [uniform(0, 200), 70],
      time1: [uniform(0, 30), 10],
      height2: [uniform(0, 200), 40],
      time2: [uniform(0, 30), 18],
      width: [logUniform(0.5, 8), 2],
      background: [logUniform(0.5, 100), 8],
    },
    simulate: ([a, s, b, t, width, background]) =>
      bins.map((x) => background + a * bell(x, s, width) + b * bell(x, t, width)),
    noise: poisson,
  }),
};
