// The counts of evaluations at which the model is refitted.

import { dimensionOf } from '../distributions/measures.js';
import type { Settings } from './settings.js';
import { tuning } from './tuning.js';

const FIRST_CHECKPOINT = 8;
/** On a line, refits are twice as frequent while there are fewer nodes than this, and so cost little. */
const MOST_BISECTED = 256;

/** A run that is `isSearching` for the top of a peak goes by the small steps of one with a tolerance. */
export function initialDesignSize({ over, tolerance, maxEvaluations }: Settings, isSearching = false): number {
  const d = dimensionOf(over) ?? 0;
  const share =
    tolerance || isSearching
      ? 0
      : Math.min(tuning.design.most, (d === 1 ? tuning.design.line : tuning.design.share) * maxEvaluations);
  return Math.max(FIRST_CHECKPOINT, tuning.design.perDimension * d, Math.ceil(share));
}

/**
 * The first count above `count` at which the model is refitted and the tolerance is tested. There is one in each
 * doubling of the initial design, and then two, or four with a tolerance, so all the fits cost little more than the last.
 */
export function checkpointAfter(count: number, settings: Settings, isSearching = false): number {
  if (count < FIRST_CHECKPOINT) return FIRST_CHECKPOINT;
  const power = 2 ** Math.floor(Math.log2(count));
  if (!settings.f && 2 * power <= initialDesignSize(settings, isSearching)) return 2 * power;
  // Bisection gains most from one node at a time.
  const bisects = settings.method === 'auto' && dimensionOf(settings.over) === 1 && power < MOST_BISECTED;
  const step =
    settings.batchSize ?? power / (settings.tolerance || isSearching ? 4 : 2) / (bisects || settings.f ? 2 : 1);
  return (Math.floor(count / step) + 1) * step;
}

/**
 * Fits to the first so many evaluations. Each starts from the fit at the checkpoint before it, so it depends only on the
 * order of the results, and not on when it is asked for.
 */
export class Stages<Stage> {
  /** A stage holds matrices of the size of its data, and only the last two are ever asked for again. */
  private kept: { count: number; stage?: Stage }[] = [{ count: 0 }];
  private between?: { count: number; stage?: Stage };

  constructor(
    private readonly next: (count: number, stage?: Stage) => number,
    private readonly fit: (count: number, earlier: Stage | undefined, isCheckpoint: boolean) => Stage | undefined,
  ) {}

  /** The last checkpoint up to `count`. */
  upTo(count: number): { count: number; stage?: Stage } {
    for (;;) {
      const last = this.kept[this.kept.length - 1];
      const next = this.next(last.count, last.stage);
      if (next > count) return this.kept.findLast((own) => own.count <= count) ?? { count: 0 };
      this.kept = [last, { count: next, stage: this.fit(next, last.stage, true) }];
    }
  }

  at(count: number): Stage | undefined {
    const earlier = this.upTo(count);
    if (earlier.count === count) return earlier.stage;
    if (this.between?.count !== count) this.between = { count, stage: this.fit(count, earlier.stage, false) };
    return this.between.stage;
  }
}
