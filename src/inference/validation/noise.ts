import { row } from '../../numerics/matrix.js';
import { rank, restricted } from '../data.js';
import type { ValidationCheck } from '../parts.js';
import { bulkDepth, CHECKS } from '../tuning.js';
import { hasPlateau, plateauPoints } from './plateau.js';

/** Noise above this sd could be hiding structure that matters. It is tested by this many replicates. */
const SUSPECT_NOISE = 0.05;
const REPLICATES = 2;
/** How far a replicate lies toward a particle: too close for any smooth function to differ. */
const STEP = 1e-3;

/** Tells noise from structure that is too fine for the surrogate: only noise makes two close points disagree. */
export const noiseCheck: ValidationCheck = {
  name: 'noise',
  propose({ fit, data, population: { points } }, outcomes, random) {
    if (fit.density.surrogate.learnedNoiseSd < SUSPECT_NOISE) return [];
    // Equal values in the bulk rule noise out, so the surrogate has blurred a jump, and needs more values.
    const bulk = restricted(data, (i) => data.values[i] > data.best - bulkDepth(points.columns));
    if (hasPlateau(bulk)) {
      const isSlight = fit.density.surrogate.learnedNoiseSd < CHECKS.notableNoise;
      if (isSlight && outcomes.length >= 2 * plateauPoints(points.columns)) return [];
      const count = plateauPoints(points.columns) / 2;
      return Array.from({ length: count }, (_, i) => ({ point: row(points, i), purpose: 'learn' }));
    }
    const best = rank(data, 1).order.slice(outcomes.length + 1, REPLICATES + 1);
    return best.map((i) => {
      const toward = row(points, random.integer(points.rows));
      return { point: row(data.points, i).map((value, k) => value + STEP * (toward[k] - value)), purpose: 'noise' };
    });
  },
};
