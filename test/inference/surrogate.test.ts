import { describe, expect, test } from 'vitest';
import { readParameters } from '../../src/distributions/parameters.js';
import { priors } from '../../src/distributions/priors.js';
import { Space } from '../../src/inference/space.js';
import { targetOf, withSdLimit } from '../../src/inference/surrogate/density.js';
import { CONSTANT_COEFFICIENTS } from '../../src/inference/surrogate/quadratic-gp/hyperpriors.js';
import { logLikelihood } from '../../src/inference/surrogate/quadratic-gp/likelihood.js';
import { bendsOf, exponentsOf, type Structure, THETA } from '../../src/inference/surrogate/quadratic-gp/model.js';
import { neutral, optimise, posteriorOf, reparameterise } from '../../src/inference/surrogate/quadratic-gp/optimise.js';
import { QuadraticGp } from '../../src/inference/surrogate/quadratic-gp/quadratic-gp.js';
import { angleCount, rotate } from '../../src/inference/surrogate/quadratic-gp/rotation.js';
import { bend, Warp } from '../../src/inference/surrogate/quadratic-gp/warps.js';
import { disabledRules } from '../../src/inference/tuning.js';
import { fromRows, matrix, toRows, vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { seed } from './helpers.js';

const d = 3;
const random = new Random(seed);
const space = new Space(readParameters({ x: Array(d).fill(priors.uniform(-6, 6)) }));
const points = matrix(24, d, random.normals(24 * d));
const values = Float64Array.from(toRows(points), ([a, b, c]) => 0.5 - (a * a + (b - 0.3 * a * a) ** 2 + c * c) / 2);
const training = {
  points,
  values,
  noiseVariance: vector(24, (i) => 0.01 * (i % 3)),
  shapingNoise: vector(24, (i) => i % 4),
};
const problem = { space, particles: { points }, training };
const identity = matrix(
  d,
  d,
  vector(d * d, (at) => Number(at % (d + 1) === 0)),
);

const forms = (['quadratic', 'quadraticPlusRbf', 'rbf'] as const).flatMap((kind) =>
  [false, true].flatMap((onAxes) =>
    (kind === 'rbf' ? [-1] : [-1, 1]).map((scaleAxis) => ({ kind, onAxes, scaleAxis })),
  ),
);

/** A shape away from every special value, with enough noise for differences to be accurate. */
function shapeOf(structure: Structure) {
  const hyper = neutral(structure, problem);
  hyper.theta.set(hyper.theta.map((value) => value + 0.1 * (random.uniform() - 0.5)));
  hyper.theta[THETA.gain] = 0.2;
  hyper.theta[THETA.noise] = Math.log(0.2);
  hyper.theta[THETA.shaping] = Math.log(0.05);
  return hyper;
}

function expectGradient(f, x: Float64Array, indices: Iterable<number> = x.keys()) {
  const gradient = new Float64Array(x.length);
  f(x, gradient);
  const step = 1e-4;
  for (const at of indices) {
    const [up, down] = [step, -step].map((by) => f(x.with(at, x[at] + by), new Float64Array(x.length)));
    const slope = (up - down) / (2 * step);
    expect(Math.abs(gradient[at] - slope), `entry ${at}: ${gradient[at]} against ${slope}`).toBeLessThan(
      1e-4 * (1 + Math.abs(slope)),
    );
  }
}

describe('gradients agree with finite differences', () => {
  test.each(forms)('of the marginal likelihood of %j', (structure) => {
    const hyper = shapeOf(structure);
    // The other forms hold the warp, the gain and the bends fixed, and the radial one has no quadratic.
    const first = structure.kind === 'rbf' ? THETA.rbf : THETA.quadratic;
    const free = [...hyper.theta.keys()].filter(
      (at) =>
        structure.kind === 'quadraticPlusRbf' ||
        (at >= first && at < THETA.varying) ||
        Math.floor((at - THETA.bends) / d) === 1,
    );
    expectGradient((theta, gradient) => logLikelihood({ ...hyper, theta }, training, gradient), hyper.theta, free);
  });

  test.each([0, 1e-5])('where the gain and the bends are %d, and series take over', (small) => {
    const hyper = shapeOf({ kind: 'quadraticPlusRbf', onAxes: true, scaleAxis: 0 });
    hyper.theta[THETA.gain] = small;
    bendsOf(hyper.theta).fill(small);
    exponentsOf(hyper.theta).fill(small);
    expectGradient((theta, gradient) => logLikelihood({ ...hyper, theta }, training, gradient), hyper.theta);
  });

  test.each(forms)('of the posterior of %j', (structure) => {
    const { logDensity, start } = posteriorOf(shapeOf(structure), problem);
    expectGradient(logDensity, Float64Array.from(start));
  });

  test.each(forms.filter(({ kind }) => kind === 'quadraticPlusRbf'))(
    'of the posterior of %j with angles',
    (structure) => {
      const { logDensity, start } = posteriorOf({ ...shapeOf(structure), rotation: identity }, problem);
      expectGradient(logDensity, Float64Array.of(...start, ...random.normals(angleCount(d)).map((angle) => 4 * angle)));
    },
  );
});

test('a rotation is orthogonal, and survives a change of frame', () => {
  const rotation = rotate(identity, random.normals(angleCount(d)));
  const { whitening } = reparameterise(
    { ...neutral({ kind: 'quadraticPlusRbf', onAxes: false, scaleAxis: -1 }, problem), rotation },
    problem,
  );
  const z = toRows(points).map((point) =>
    toRows(whitening.transform).map((line) =>
      line.reduce((all, w, k) => all + (w * (point[k] - whitening.mean[k])) / whitening.sd[k], 0),
    ),
  );
  for (const [at, entry] of identity.data.entries()) {
    expect(z.reduce((all, p) => all + (p[at % d] * p[Math.floor(at / d)]) / z.length, 0)).toBeCloseTo(entry, 8);
  }
});

test('the warp inverts, and a bend rises through its pole', () => {
  for (const power of [0.2, 1, 3]) {
    const warp = new Warp(power, 4);
    for (const value of [2, 0, -1e-9, -3, -1e6])
      expect(Math.abs(warp.invert(warp.apply(value)) - value)).toBeLessThanOrEqual(1e-12 * Math.abs(value));
  }
  const bent = Array.from({ length: 200 }, (_, i) => bend(-2 + i / 50, 1));
  expect(bent.every((value, i) => i === 0 || value > bent[i - 1])).toBe(true);
});

test.each(forms)('the covariance of %j has the predicted variances on its diagonal', (structure) => {
  const surrogate = new QuadraticGp(shapeOf(structure), { reference: -50, temperature: 3 }, training);
  const at = fromRows([
    [0, 0, 0],
    [1, -2, 0.5],
    [3, 3, 3],
  ]);
  const [{ mean, sd }, { data }] = [surrogate.predict(at), surrogate.covariance(at)];
  expect(mean).toEqual(surrogate.mean(at));
  expect(Math.abs(mean[0] - (-50 + 3 * 0.5))).toBeLessThan(1.5);
  for (const [i, value] of sd.entries()) expect(Math.sqrt(data[i * 4]) / value).toBeCloseTo(1, 5);
});

test('varying coefficients learn a funnel far better than constant ones', () => {
  const funnel = ([a, b, c]) => -(a * a + b * b * Math.exp(Math.tanh(a)) + (c - b * Math.sin(a)) ** 2) / 2;
  const source = new Random(seed);
  const [seen, held] = [60, 200].map((n) => matrix(n, d, source.normals(n * d)));
  const none = new Float64Array(seen.rows);
  const own = {
    points: seen,
    values: Float64Array.from(toRows(seen), funnel as never),
    noiseVariance: none,
    shapingNoise: none,
  };
  const errorOf = () => {
    const task = { space, particles: { points: seen }, training: own };
    const { hyper } = optimise(neutral({ kind: 'quadraticPlusRbf', onAxes: true, scaleAxis: -1 }, task), task, 80);
    const mean = new QuadraticGp(hyper, { reference: 0, temperature: 1 }, own).mean(held);
    const errors = toRows(held).map((point, i) => Math.abs(mean[i] - funnel(point as never)));
    return { hyper, median: errors.sort((x, y) => x - y)[100] };
  };
  const varying = errorOf();
  disabledRules.add('varying');
  const constant = errorOf();
  disabledRules.clear();
  expect(constant.hyper.theta[THETA.varying]).toBe(CONSTANT_COEFFICIENTS);
  expect(varying.median).toBeLessThan(constant.median / 2);
});

test('a limit on the sd lowers the density by twice the excess, and only there', () => {
  const surrogate = {
    mean: ({ rows }) => new Float64Array(rows),
    predict: (at) => ({ sd: Float64Array.from(toRows(at), ([a]) => a) }),
  };
  const free = { space, surrogate, trustRegion: { penalty: ({ rows }) => new Float64Array(rows) } } as never;
  const at = fromRows([1, 5].map((a) => [a, 0, 0]));
  const [before, after] = [free, withSdLimit(free, { sd: 2, temperature: 3 })].map(
    (density) => targetOf(density, 0)(at).logPrior,
  );
  expect(after[0]).toBe(before[0]);
  expect(before[1] - after[1]).toBeCloseTo((2 * (5 - 2)) / 3, 12);
});
