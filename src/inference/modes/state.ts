// What the search for modes is told, and what it keeps from one iteration to the next.
import type { Gaussian } from '../../numerics/gaussian.js';
import type { Data } from '../data.js';
import type { Choice, Mode, ModeFitter, SurrogateFit } from '../parts.js';
import type { Space } from '../space.js';
import type { Symmetry } from './images.js';
import type { Seed } from './seeds.js';

export interface Climb {
  readonly seed: Seed;
  /** The number of evaluations when it began. */
  readonly began: number;
  readonly guess: Parameters<ModeFitter>[0];
  /** Absent until the first points around the seed have been evaluated. */
  readonly mode?: Mode;
}

export interface SearchState {
  readonly climb?: Climb;
  /** A copy of the main mode that learns from the probes along its ridges. */
  readonly scout?: { readonly fit: SurrogateFit; readonly data: Data };
  /** The images that were evaluated, with what they were images of, and how many modes have had theirs made. */
  readonly images: readonly { choice: Choice; symmetry: Symmetry; of: Mode }[];
  readonly imaged: number;
  /** For each seed that had the hill-valley test, the point halfway to its peak. */
  readonly halfways: ReadonlyMap<number, Choice>;
  /** The evaluations that climbs began at or made, and where those that found nothing ended. */
  readonly climbed: readonly number[];
  readonly deadEnds: readonly Float64Array[];
  readonly climbs: number;
  /** The calls of those that found no mode. */
  readonly inVain: number;
  /** Calls in all, along ridges, and along axes. */
  readonly evaluations: number;
  readonly alongRidges: number;
  readonly alongAxes: number;
  /** Before each probe of the prior, the share of the modes that it sought that would have shown. */
  readonly covered: readonly number[];
  readonly hasScanned: boolean;
  readonly coverage: number;
}

export const NOT_SEARCHED: SearchState = {
  ...{ images: [], imaged: 0, halfways: new Map(), climbed: [], deadEnds: [], hasScanned: false },
  ...{ evaluations: 0, alongRidges: 0, alongAxes: 0, covered: [], climbs: 0, inVain: 0, coverage: 0 },
};

export interface SearchContext {
  readonly space: Space;
  readonly data: Data;
  /** In the order of finding; the heaviest of them; and how many there are, since one surrogate may hold several. */
  readonly modes: readonly Mode[];
  readonly main: Mode;
  readonly known: number;
  /** The parameters that cost calls, and distances along them in units of the prior's widths. */
  readonly inputs: readonly number[];
  readonly metric: Gaussian;
  /** The user's multiple of the default effort. */
  readonly effort: number;
  /** The calls that it took to reach the first mode, and those of the initial design among them. */
  readonly firstClimb: number;
  readonly designSize: number;

  readonly fitter: ModeFitter;

  indexOf(choice: Choice): number | undefined;
}

/** The search goes on while it has probes or a climb. */
export interface SearchStep {
  readonly state: SearchState;
  readonly probes?: readonly Choice[];
  readonly found?: Mode;
  /** Ends the search with this state. */
  readonly isLast?: boolean;
}
