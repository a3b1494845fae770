// Runs on the main thread with a function that costs nothing, so that the library alone decides when the page gets a turn.
import { infer, integrate, likelihoods, measures } from 'frugal-bayes';
import { htmlReport } from 'frugal-bayes/report';

/** A chain of correlated parameters whose first pair is bent, so that a quadratic does not fit it. */
function bent(dimension, signal) {
  const parameters = Object.fromEntries(Array.from({ length: dimension }, (_, k) => [`x${k}`, [-6, 6]]));
  const logLikelihood = (point) => {
    const x = Object.values(point);
    return x.reduce((total, value, k) => total - (value - (k === 1 ? 0.3 * x[0] ** 2 : 0.5 * (x[k - 1] ?? 0))) ** 2, 0);
  };
  return infer({ parameters, logLikelihood, seed: 1, signal });
}

function simulated(outputs) {
  const simulate = ({ top, half }) => Array.from({ length: outputs }, (_, i) => (top * i) / (half * outputs + i));
  const logLikelihood = likelihoods.gaussian({ observed: simulate({ top: 2, half: 0.3 }), sd: 0.5 });
  return infer({ parameters: { top: [1, 3], half: [0.1, 1] }, simulate, logLikelihood, seed: 1 });
}

async function reported(running) {
  const result = await running;
  htmlReport(result);
  return result;
}

function wave(maxEvaluations) {
  const over = measures.box(Array.from({ length: 3 }, () => [0, 1]));
  return integrate({ f: ([x, y, z]) => Math.cos(3 * x + 2 * y * z), over, maxEvaluations, seed: 1 });
}

/** The stalls of a run are the gaps between the turns of a timer. */
async function watched(run) {
  const turns = [performance.now()];
  const timer = setInterval(() => turns.push(performance.now()));
  const { evaluations } = await run();
  clearInterval(timer);
  turns.push(performance.now());
  const longestStall = Math.max(...turns.slice(1).map((time, i) => time - turns[i]));
  return {
    evaluations,
    turns: turns.length - 2,
    milliseconds: Math.round(turns.at(-1) - turns[0]),
    longestStall: Math.round(longestStall),
  };
}

export async function responsiveness(dimensions) {
  const runs = {};
  for (const dimension of dimensions) runs[`infer, ${dimension} parameters`] = await watched(() => bent(dimension));
  for (const outputs of [20, 1000]) runs[`simulator, ${outputs} outputs`] = await watched(() => simulated(outputs));
  runs['infer and htmlReport, 4 parameters'] = await watched(() => reported(bent(4)));
  runs['integrate, 3 dimensions'] = await watched(() => wave(256));
  const { converged, stopReason } = await bent(8, AbortSignal.timeout(1));
  return { runs, aborted: { converged, stopReason } };
}
