// A curved posterior in six dimensions that can be sampled exactly.

import { Random } from '../../src/numerics/random.js';
import { LOG_SQRT_TWO_PI } from '../../src/numerics/special.js';
import { type Box, type Instance, logVolume } from '../posteriors/problem.js';
import { LEVELS, moments } from '../posteriors/score.js';

/** Three pairs (u, v): u is standard normal, and v is normal about bend · (u² − 1) with this sd. */
const PAIRS = [
  { bend: 0.5, sd: 0.5 },
  { bend: -0.3, sd: 0.7 },
  { bend: 0.2, sd: 0.4 },
];
/** The bounds leave out less than a millionth of the mass. */
const bounds: Box = PAIRS.flatMap(
  (): Box => [
    [-8, 8],
    [-15, 15],
  ],
);
const REFERENCE_DRAWS = 200_000;

export function bananas(): Instance {
  const random = new Random(0);
  const draws = Array.from({ length: REFERENCE_DRAWS }, () =>
    PAIRS.flatMap(({ bend, sd }) => {
      const u = random.normal();
      return [u, bend * (u * u - 1) + sd * random.normal()];
    }),
  );
  const quantiles = bounds.map((_, k) => {
    const sorted = Float64Array.from(draws, (x) => x[k]).sort();
    return LEVELS.map((level) => sorted[Math.floor(level * REFERENCE_DRAWS)]);
  });
  const weights = draws.map(() => 1 / REFERENCE_DRAWS);
  return {
    about: 'Three bananas.',
    names: bounds.map((_, k) => `x${k + 1}`),
    bounds,
    logLikelihood: (x) =>
      PAIRS.reduce((sum, { bend, sd }, pair) => {
        const u = x[2 * pair];
        const z = (x[2 * pair + 1] - bend * (u * u - 1)) / sd;
        return sum - (u * u + z * z) / 2 - Math.log(sd) - 2 * LOG_SQRT_TWO_PI;
      }, 0),
    reference: { ...moments(draws, weights), quantiles, logZ: -logVolume(bounds), logZError: 0, method: 'exact draws' },
  };
}
