// One run, a point at a time, beside plain Monte Carlo. After each evaluation it posts what the page should draw.
import { GaussianProcess, InferenceLearner, measures, QuadratureLearner } from 'frugal-bayes';
import { htmlReport } from 'frugal-bayes/report';

/** Cells along each side of the pictures, and of the grid that gives the true answer, in one and two dimensions. */
const PICTURE = [400, 96];
const REFERENCE = [200_000, 1000];

/** Calls `visit` with the centre of each cell of a grid over the box, a row at a time. */
function eachCell(bounds, cells, visit) {
  for (let at = 0; at < cells ** bounds.length; at++) {
    visit(
      bounds.map(
        ([lower, upper], k) => lower + ((upper - lower) * ((Math.floor(at / cells ** k) % cells) + 0.5)) / cells,
      ),
    );
  }
}

function compile(formula) {
  const names = Object.getOwnPropertyNames(Math);
  const f = new Function(`const { ${names} } = Math; return (x, y) => (${formula}\n);`)();
  return ([x, y]) => {
    const value = f(x, y);
    if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
    throw new TypeError(`the formula must give a number, not ${value}`);
  };
}

/** The mean of a likelihood, kept as a logarithm; NaN counts as zero likelihood. */
function logMean() {
  let [count, top, total] = [0, -Number.MAX_VALUE, 0];
  return (value) => {
    if (value > top) [total, top] = [total * Math.exp(top - value), value];
    total += Math.exp(value - top) || 0;
    return top + Math.log(total / ++count);
  };
}

/** Each kind of problem: its learner, its running plain average, and its view of a result. */
const KINDS = {
  likelihood({ bounds, ...settings }) {
    const named = (values) => Object.fromEntries(values.map((value, k) => ['xy'[k], value]));
    return {
      learner: new InferenceLearner({ parameters: named(bounds), ...settings }),
      average: logMean,
      view(posterior, grid) {
        const { value, sd } = posterior.logEvidence;
        const fitted = posterior.best ? posterior.surrogate(grid.map(named)) : [];
        return { value, sd, mean: fitted.map(({ mean }) => mean), spread: fitted.map(({ sd }) => sd) };
      },
    };
  },

  integrand({ bounds, ...settings }) {
    const volume = bounds.reduce((product, [lower, upper]) => product * (upper - lower), 1);
    return {
      learner: new QuadratureLearner({ over: measures.box(bounds), ...settings }),
      average() {
        let [count, total] = [0, 0];
        return (value) => {
          total += value;
          return (volume * total) / ++count;
        };
      },
      // An integral does not keep its model, so the picture is of a Gaussian process fitted to its nodes.
      view({ value, sd, nodes, values }, grid) {
        if (nodes.length === 0) return { value, sd, mean: [], spread: [] };
        const { mean, variance } = GaussianProcess.fit({ x: nodes, y: values.flat() }).predict(grid);
        return { value, sd, mean, spread: variance.map(Math.sqrt) };
      },
    };
  },
};

async function run({ kind, formula, box, budget, seed, pause }) {
  const f = compile(formula);
  const bounds = /\by\b/.test(formula) ? [box.slice(0, 2), box.slice(2)] : [box.slice(0, 2)];
  const { learner, average, view } = KINDS[kind]({ bounds, maxEvaluations: budget, seed });
  const random = new QuadratureLearner({
    over: measures.box(bounds),
    method: 'monte-carlo',
    maxEvaluations: budget,
    seed,
  });

  // These formulas are cheap, so the true picture and the true answer can be had by brute force.
  const grid = [];
  eachCell(bounds, PICTURE[bounds.length - 1], (point) => grid.push(point));
  const [reference, plain] = [average(), average()];
  let truth;
  eachCell(bounds, REFERENCE[bounds.length - 1], (point) => {
    truth = reference(f(point));
  });
  postMessage({ type: 'start', kind, bounds, truth, exact: grid.map(f) });

  for (let [asked] = learner.ask(); asked; [asked] = learner.ask()) {
    const paused = new Promise((resolve) => setTimeout(resolve, pause));
    const point = Object.values(asked);
    const height = f(point);
    learner.tell(asked, height);
    const [drawn] = random.ask();
    const own = { point, height, ...view(learner.result(), grid) };
    postMessage({ type: 'step', own, plain: { point: drawn, height: f(drawn), value: plain(f(drawn)) } });
    await paused;
  }
  const result = learner.result();
  postMessage({ type: 'end', reason: result.stopReason, report: htmlReport(result, { details: { formula } }) });
}

self.onmessage = ({ data }) => run(data).catch((error) => postMessage({ type: 'error', message: String(error) }));
