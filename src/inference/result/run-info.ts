import type { Matrix } from '../../numerics/matrix.js';
import type { Estimate, Summary } from '../../sampling/summary.js';
import type { EvaluationRecord } from '../records.js';
import type { PlainSettings } from '../settings.js';
import type { Point } from '../space.js';
import type { RoundSummary } from '../stopping.js';

/** The answer as corrected by true evaluations at draws of the surrogate. */
export interface ImportanceCheck<Name extends string = string> {
  readonly evaluations: number;
  /** Close to `evaluations` when the surrogate is right. */
  readonly effectiveSampleSize: number;
  readonly logEvidence: Estimate;
  readonly mean: Record<Name, Estimate>;
  readonly sd: Record<Name, Estimate>;
}

export interface SearchReport {
  /** Calls spent on it. */
  readonly evaluations: number;
  /** The share of the prior in which a mode of the main one's height and shape, and at least a quarter of its width, would have shown. It says nothing of any other. */
  readonly coverage: number;
  readonly severalModes: boolean;
  readonly description: string;
}

/** A part of the posterior that a valley separates from the rest. */
export interface PosteriorMode<Name extends string = string> {
  /** Its share of the mass. */
  readonly weight: Estimate;
  /** Its draw of highest density. */
  readonly point: Point<Name>;
  readonly summary: Record<Name, Summary>;
}

export interface DerivedSummary extends Summary {
  /** Whether the calls made were enough to learn it. If not, its summary and its draws may be far off. */
  readonly known: boolean;
  /** The share of the posterior on which it has a value. The summary is of that part. */
  readonly share: number;
}

/** The plain facts of a finished run. */
export interface RunInfo<Name extends string = string> {
  /** Whether the posterior was learned to the tolerance, and that held up against fresh evaluations. */
  readonly converged: boolean;
  readonly stopReason: string;
  /** If it did not converge: what to do. */
  readonly advice?: string;
  readonly warnings: readonly string[];
  /** The log of the likelihood's mean over the prior. The sd joins the surrogate's error and the sampler's, and is Infinity if the evidence is unknown. */
  readonly logEvidence: Estimate;
  /** The estimated Kullback–Leibler divergence from the true posterior, in nats: what `tolerance` bounds. */
  readonly error: number;
  /** The sd of the noise found in the log likelihood, beyond any that was declared; 0 if none was. */
  readonly noise: number;
  /** The modes found, the heaviest first. */
  readonly modes: readonly PosteriorMode<Name>[];
  /** What was done to find further modes. */
  readonly search: SearchReport;
  /** Summaries of the quantities that calls returned as `derived`, or that the option of that name gives. */
  readonly derived: Readonly<Record<string, DerivedSummary>>;
  /** Present if `importanceSamples` were asked for and made. */
  readonly importance?: ImportanceCheck<Name>;
  readonly settings: PlainSettings;
  /** Whether the run had a `logPrior` or a `constraint`. Being functions, those are not stored with the result. */
  readonly hasJointPrior: boolean;
  /** Every call, in the order in which they finished. */
  readonly records: readonly EvaluationRecord<Name>[];
  readonly history: readonly RoundSummary[];
}

/** Equally weighted draws, in working coordinates and in random order, with what is needed to judge them. */
export interface Sample {
  readonly points: Matrix;
  readonly effectiveSize: number;
  /** The factor on the surrogate's covariance that its record of errors calls for. */
  readonly inflation: number;
  /** For an emulator, rows e whose Σ e eᵀ is its covariance at the first draws, which needs the likelihood to work out. */
  readonly errors?: Matrix;
  /** Each derived quantity at the draws. Version 1 did not store them. */
  readonly derived?: Readonly<Record<string, Float64Array>>;
}

export const SAMPLE_SIZE = 4000;
