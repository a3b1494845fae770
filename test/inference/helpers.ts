import { expect } from 'vitest';
import { type InferOptions, infer } from '../../src/index.js';

/** Every test should pass on any seed: `SEED=7 npx vitest run test/inference` tries another. */
export const seed = Number(process.env.SEED ?? 1);

export const run = (options) => infer({ seed, ...options } as InferOptions);

export const logNormal = (x, mean, sd) => -0.5 * ((x - mean) / sd) ** 2 - Math.log(sd * Math.sqrt(2 * Math.PI));

/** The evidence and moments of a log density (prior included), by the midpoint rule on a box of one or two axes. */
export function onGrid(box, logDensity) {
  const names = Object.keys(box);
  const steps = names.length === 1 ? 20_000 : 200;
  const cell = names.reduce((volume, name) => (volume * (box[name][1] - box[name][0])) / steps, 1);
  const points = Array.from({ length: steps ** names.length }, (_, i) =>
    Object.fromEntries(
      names.map((name, k) => {
        const [lower, upper] = box[name];
        return [name, lower + (((Math.floor(i / steps ** k) % steps) + 0.5) * (upper - lower)) / steps];
      }),
    ),
  );
  const weights = points.map((point) => Math.exp(logDensity(point)));
  const total = weights.reduce((a, b) => a + b);
  const average = (f) => points.reduce((all, point, i) => all + weights[i] * f(point), 0) / total;
  const moments = names.map((name) => {
    const mean = average((point) => point[name]);
    return [name, [mean, Math.sqrt(average((point) => (point[name] - mean) ** 2))]];
  });
  return { logZ: Math.log(total * cell), moments: Object.fromEntries(moments) };
}

/** A divergence of 0.01, the default tolerance, is a shift of 0.14 sd or a stretch of 10%. These leave room above that. */
export function expectRight(posterior, { logZ, moments }, slack = 1) {
  expect(posterior.converged, posterior.stopReason).toBe(true);
  expect(Math.abs(posterior.logEvidence.value - logZ), 'error of the log evidence').toBeLessThan(0.15 * slack);
  const summary = posterior.summary();
  for (const [name, [mean, sd]] of Object.entries<number[]>(moments)) {
    expect(Math.abs(summary[name].mean - mean) / sd, `error of the mean of ${name}`).toBeLessThan(0.2 * slack);
    expect(Math.abs(Math.log(summary[name].sd / sd)), `error of the sd of ${name}`).toBeLessThan(0.15 * slack);
  }
}

/** A normalised Gaussian in one parameter. */
export const bell = {
  parameters: { x: [-5, 5] },
  logLikelihood: ({ x }) => logNormal(x, 1, 0.5),
};
export const bellAnswer = { logZ: -Math.log(10), moments: { x: [1, 0.5] } };

/** A normalised, correlated Gaussian in two. */
export const tilted = {
  parameters: { x: [-5, 5], y: [-5, 5] },
  logLikelihood: ({ x, y }) => logNormal(x, 1, 0.5) + logNormal(y, -1 + 0.8 * (x - 1), 0.3),
};
export const tiltedAnswer = { logZ: -Math.log(100), moments: { x: [1, 0.5], y: [-1, 0.5] } };

/** A curved ridge that no quadratic fits. */
export const curved = {
  parameters: { x: [-6, 6], y: [-4, 12] },
  logLikelihood: ({ x, y }) => logNormal(x, 0, 1) + logNormal(y, 0.4 * x * x, 0.5),
};
export const curvedAnswer = { logZ: -Math.log(192), moments: { x: [0, 1], y: [0.4, Math.sqrt(0.25 + 0.32)] } };

/** The function, with the points of its calls kept in `calls`. */
export function counted(f) {
  const calls: Record<string, number>[] = [];
  const logLikelihood = (point, context?) => {
    calls.push({ ...point });
    return f(point, context);
  };
  return { calls, logLikelihood };
}

/** Makes a value on first use, so that tests can share a run. */
export function once<Value>(make: () => Value): () => Value {
  let value: Value;
  return () => {
    value ??= make();
    return value;
  };
}
