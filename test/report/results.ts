import { InferenceLearner, infer, integrate, measures, priors } from '../../src/index.js';

export const ODD = '=</text><b>"σ", x&y\u0007';

/** A result never changes, so one serves every test. */
function once(make) {
  let made: unknown;
  return () => (made ??= make());
}

/** Independent: a half-normal against its bound, and a Gaussian of mean 3e-9 and sd 4e-10. */
export const converged = once(() =>
  infer({
    parameters: { a: [0, 6], [ODD]: priors.normal(0, 1e-6) },
    logLikelihood: (point) => -(point.a ** 2) / 2 - ((point[ODD] - 3e-9) / 4e-10) ** 2 / 2,
    start: { [ODD]: [1e-9, 5e-9] },
    seed: 7,
  }),
);

/** Five calls, of which two threw and one gave NaN. */
export const unfinished = once(() => {
  const learner = new InferenceLearner({ parameters: { x: [0, 1] }, seed: 1 });
  learner.tell({ x: 0.4 }, -1);
  learner.tell({ x: 0.6 }, -2);
  learner.fail({ x: 0.9 }, new RangeError('<img src=x> diverged'));
  learner.fail({ x: 0.95 }, new RangeError('again'));
  learner.tell({ x: 0.05 }, Number.NaN);
  return learner.result('aborted');
});

export const priorOnly = (parameters: object = { x: [0, 2], y: priors.normal(0, 1) }) =>
  new InferenceLearner({ parameters, seed: 1 }).result('aborted');

export const integral = (options = {}) =>
  integrate({
    f: ([x, y]) => Math.exp(x + y),
    over: measures.box([
      [0, 1],
      [0, 1],
    ]),
    maxEvaluations: 24,
    seed: 1,
    ...options,
  });

/** The text of a page or figure as a reader sees it. */
export const textOf = (markup: string) =>
  markup
    .replace(/<head>.*<\/head>/s, '')
    .replace(/<\/?tspan[^>]*>/g, '')
    .replace(/(<[^>]*>)+/g, '|')
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
