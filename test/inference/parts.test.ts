// Parts of an iteration, each given a surrogate that is known exactly.
import { expect, test } from 'vitest';
import { readParameters } from '../../src/distributions/parameters.js';
import { dataOf } from '../../src/inference/data.js';
import { adapted } from '../../src/inference/exploration/particles.js';
import { ridgesOf } from '../../src/inference/modes/seeds.js';
import { Space } from '../../src/inference/space.js';
import { finalSample } from '../../src/inference/validation/final-sample.js';
import { probesOfDoubt } from '../../src/inference/validation/optimistic-mass.js';
import { ridgeCheck } from '../../src/inference/validation/ridge.js';
import { Gaussian } from '../../src/numerics/gaussian.js';
import { dot, fromRows, identity, matrix, toRows, vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { logMixture } from '../../src/sampling/mixture.js';
import { seed } from './helpers.js';

const times = (count, make) => Array.from({ length: count }, make);

// The mass in so far a tail is noisy, so the seeds are fixed.
test.each([1, 2, 3, 4])(
  'the final sample reaches the ends of a ridge that is straight only near its peak (%d)',
  (seed) => {
    const space = new Space(readParameters({ a: [0.01, 100], b: [0.01, 100] }));
    // u = log a is normal, and log b follows a curve in u that leaves the line only past two sd.
    const [width, thickness] = [0.3, 0.003];
    const curve = (u) => u + 0.05 * thickness * (u / width) ** 4;
    const logDensity = ([a, b]) =>
      -((Math.log(a) / width) ** 2 + ((Math.log(b) - curve(Math.log(a))) / thickness) ** 2) / 2 - Math.log(a * b);
    const surrogate = { mean: (at) => Float64Array.from(toRows(at), logDensity as never) };
    const random = new Random(seed);
    const core = times(300, () => width * Math.max(-2, Math.min(2, random.normal())));
    const points = fromRows(core.map((u) => [Math.exp(u), Math.exp(u + thickness * random.normal())]));
    const fit = { proposal: [{ weight: 1, gaussian: Gaussian.around(points) }], temperature: 1 };
    const mode = { fit, data: dataOf([], space), population: { points } };
    const sample = finalSample(mode as never, { space, surrogate } as never, true, random);
    const beyond = Float64Array.from(toRows(sample.points), ([a]) => Number(Math.abs(Math.log(a)) > 3 * width));
    expect(dot(beyond, sample.weights) / 0.0027).toBeGreaterThan(0.7);
    expect(dot(beyond, sample.weights) / 0.0027).toBeLessThan(1.5);
  },
);

test('a proposal for a thin ring improves as it adapts to further particles', () => {
  const random = new Random(seed);
  const ring = (count) =>
    fromRows(
      times(count, () => {
        const [angle, radius] = [2 * Math.PI * random.uniform(), 1 + 0.01 * random.normal()];
        return [radius * Math.cos(angle), radius * Math.sin(angle)];
      }),
    );
  const hot = () => ({
    points: ring(300),
    logLikelihood: new Float64Array(300),
    logPrior: vector(300, () => random.normal()),
    beta: 0.5,
    logMass: 0,
  });
  const held = ring(500);
  const fitOf = ({ mixture }) => logMixture(mixture, held).reduce((a, b) => a + b) / held.rows;
  const first = adapted(undefined, hot(), random);
  const last = times(4, hot).reduce((proposal, next) => adapted(proposal as never, next as never, random), first);
  expect(fitOf(last as never)).toBeGreaterThan(fitOf(first) + 0.3);
});

test('doubtful mass is probed until enough probes have found none, and again once one finds some', () => {
  const points = fromRows([[3], [4]]);
  const surrogate = {
    predict: () => ({ mean: Float64Array.of(-5, -5), sd: Float64Array.of(2, 2) }),
    covariance: ({ rows }) => identity(rows),
    noiseSd: 0,
  };
  const probesAfter = (values) => {
    const data = { values, best: 0, finite: [0], records: values.map(() => ({ predicted: { mean: -5 } })) };
    const gaussian = new Gaussian(Float64Array.of(0), identity(1));
    const mode = { fit: { density: { surrogate } }, data, gaussian, estimate: { inflation: 1 } };
    const outcomes = values.map((_, index) => ({ index }));
    // The doubt is 0.0002 (e⁴ − 1)(10 + 17) = 0.29.
    return probesOfDoubt(mode as never, points, Float64Array.of(2e-4, 2e-4), outcomes).length;
  };
  expect(
    [
      [-6, -6, -6],
      [-6, -6, -6, -6],
      [-6, -6, -6, -6, -2],
    ].map(probesAfter),
  ).toEqual([1, 0, 1]);
});

test('the ends of a ridge are probed twice, and again if one stands above its prediction', () => {
  const space = new Space(readParameters({ x: [-9, 9], y: [-9, 9], z: [-9, 9] }));
  const points = matrix(100, 3, new Random(seed).normals(300));
  // The surrogate is least sure at the high end of x.
  const predict = (at) => ({ sd: Float64Array.from(toRows(at), ([x]) => Math.exp(x)) });
  const surrogate = { mean: ({ rows }) => new Float64Array(rows), predict, noiseSd: 0 };
  const probesAfter = (rises) => {
    const values = [...Array(10).fill(0), ...rises];
    const data = { values, finite: [...values.keys()], records: values.map(() => ({ predicted: { mean: 0 } })) };
    const mode = {
      fit: { density: { space, surrogate } },
      data,
      population: { points },
      estimate: { candidates: { points } },
    };
    return ridgeCheck.propose(
      mode as never,
      rises.map((_, j) => ({ index: 10 + j })),
      new Random(seed),
    );
  };
  expect(probesAfter([])[0].point[0]).toBeGreaterThan(1.2);
  expect([[], [0.5, -3], [0.7, -3]].map((rises) => probesAfter(rises).length)).toEqual([2, 0, 2]);
});

test('a ridge is open while recent values are high, and far too high for the known mode', () => {
  const space = new Space(readParameters({ x: [-20, 20] }));
  const gaussian = new Gaussian(Float64Array.of(0), identity(1));
  const modes = [{ gaussian, fit: { proposal: [{ gaussian }] } }];
  const isOpen = (...pairs) => {
    const records = [[0, 0], ...pairs].map(([x, logLikelihood]) => ({ point: { x }, logLikelihood }));
    return ridgesOf(modes as never, dataOf(records, space), 18, 1).isOpen;
  };
  expect(isOpen([8, -3])).toBe(true);
  expect([isOpen([1, -0.5]), isOpen([8, -7]), isOpen([8, -3], [9, -7])]).toEqual([false, false, false]);
});
