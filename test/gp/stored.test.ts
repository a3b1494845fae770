import fc from 'fast-check';
import { expect, it } from 'vitest';
import { GaussianProcess, kernels } from '../../src/index.js';
import { damaged, expectOwn } from '../damage.js';
import fixture from '../fixtures/gaussian-process-v1.json';
import { distance } from '../linalg/naive.js';
import { observe, POINTS } from './data.js';

const reload = (gp) => GaussianProcess.fromJSON(JSON.parse(JSON.stringify(gp)));
const load = (changes) => GaussianProcess.fromJSON({ ...fixture.model, ...changes });

it('loads a model stored as version 1', () => {
  const { mean, variance } = load().predict(fixture.points);
  expect(distance([mean, variance], [fixture.mean, fixture.variance])).toBeLessThan(1e-10);
  expect(load().toJSON()).toEqual(fixture.model);
});

it('round-trips exactly, also after conditioning', () => {
  const options = fc.record({
    kernel: fc.constantFrom(
      undefined,
      kernels.rationalQuadratic({ isotropic: true, alpha: { start: 2 } }),
      kernels.sum(kernels.product(kernels.matern12(), kernels.periodic({ coordinates: [1] })), kernels.polynomial()),
      kernels.squaredExponential({ variance: 1, lengthscale: 3 }),
      kernels.korobov({
        bounds: [
          [0, 2],
          [-1, 1],
        ],
      }),
    ),
    noise: fc.constantFrom(undefined, 0, 0.1, { start: 1 }, new Float64Array(11).fill(0.01)),
    mean: fc.constantFrom(undefined, 0),
    method: fc.constantFrom('map', 'maximumLikelihood', 'marginal'),
  });
  const property = fc.property(options, fc.nat(), (chosen, seed) => {
    const gp = GaussianProcess.fit({ ...observe(11, { seed }), ...chosen });
    for (const model of [gp, gp.condition([[0.5, 0.5]], [1], chosen.noise?.length && [0.2])]) {
      expect(reload(model).toJSON()).toEqual(model.toJSON());
      expect(reload(model).predict(POINTS)).toEqual(model.predict(POINTS));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it.each([
  [() => GaussianProcess.fromJSON(JSON.stringify(fixture.model)), /call JSON.parse/],
  [() => load({ format: 'other' }), /the object that toJSON made/],
  [() => load({ version: 2 }), /version 2, not 1; update/],
  [() => load({ fitted: { ...fixture.model.fitted, noise: null } }), /fitted.noise must be a finite number/],
  [() => load({ directions: [] }), /directions must be a list of/],
  [() => load({ options: { ...fixture.model.options, noise: undefined } }), /options.noise is missing/],
  [() => load({ options: { ...fixture.model.options, mean: 7 } }), /options.mean fixes it at 7/],
])('refuses with $1', (action, message) => expect(action).toThrow(message));

it('answers any damage with an error of its own, or reads what is there', () => {
  const outcomes = { read: 0, refused: 0 };
  const property = fc.property(damaged(fixture.model, 'stein', 'sum', 'spline'), (stored) => {
    let gp: GaussianProcess;
    try {
      gp = GaussianProcess.fromJSON(stored);
      gp.predict(POINTS);
    } catch (error) {
      expectOwn(error);
      outcomes.refused++;
      return;
    }
    expect(gp.toJSON()).toMatchObject({ ...stored, jitter: Math.max(stored.jitter, gp.jitter) });
    expect(gp.logMarginalLikelihood).not.toBeNaN();
    outcomes.read++;
  });
  fc.assert(property, { seed: 1, numRuns: 4000 });
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(400);
  expect(distance(load().predictMean(fixture.points), fixture.mean)).toBeLessThan(1e-10);
});
