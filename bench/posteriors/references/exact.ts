import type { Source } from '../generators.js';
import { logVolume, type Problem, restricted } from '../problem.js';
import type { Estimate } from './importance.js';

/** Rejects the draws of a normalised density that the bounds or a constraint cut off. The share kept gives logZ. */
export function exactSample(
  problem: Problem,
  draw: (source: Source) => number[],
  count: number,
  source: Source,
): Estimate {
  const logLikelihood = restricted(problem);
  const samples: number[][] = [];
  let tries = 0;
  for (; samples.length < count; tries++) {
    const x = draw(source);
    if (logLikelihood(x) > -Infinity) samples.push(x);
  }
  return {
    samples,
    weights: samples.map(() => 1 / count),
    logZ: Math.log(count / tries) - logVolume(problem.bounds),
    // Binomial; one more rejection is counted, so that seeing none does not claim an error of zero.
    logZError: Math.sqrt((tries - count + 1) / (tries * count)),
  };
}
