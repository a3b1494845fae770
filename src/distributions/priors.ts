/** A normalised distribution of one parameter. */
export interface Prior {
  /** The name of the function in `priors` that made it, and its arguments: enough to store it and make it again. */
  readonly family: string;
  readonly arguments: readonly number[];
  /** The support; either end may be infinite. */
  readonly lower: number;
  readonly upper: number;
  /** The axis on which the density is bounded and spreads most evenly, and so the one on which a run works. */
  readonly axis: 'linear' | 'log' | 'logit';
  /** Whether the two ends of the support are the same point. */
  readonly periodic: boolean;
  logDensity(x: number): number;
  cdf(x: number): number;
  quantile(probability: number): number;
}
