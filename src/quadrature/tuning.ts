// The default's empirical choices. Only the benchmark changes them, to show what each one buys: see the ablations in
// docs/benchmarks/quadrature.md. Limits of precision and of processor time are beside the code that they bound.

export const tuning = {
  /** No interval from fewer evaluations is trusted to end a run. */
  leastToStop: 16,
  /** Nodes are Sobol points for a share of the budget, less on a line and within limits, before the model chooses them. */
  design: { share: 1 / 2, line: 1 / 4, perDimension: 3, most: 128 },

  // Models.
  /** Models whose description matches are left out. */
  withoutModels: undefined as RegExp | undefined,
  /** The standard deviation of log lengthscales about their common level. */
  lengthSpread: 0.7,
  /** A product kernel's offset at which terms in one coordinate far outweigh interactions. */
  additiveOffset: 8,
  /** A plausible active subspace is found again from its own fit's gradients. */
  rotatesTwice: true,
  /** A kernel this far behind, or a warp with this many times a rival's variance, waits until the data double. */
  pruning: { margin: 8, varianceRatio: 100 },
  /** Another peak is looked for where log f is within `possible` sds of the known one. Within `likely`, it counts in full. */
  peakSds: { possible: 3, likely: 2 },
  /** That sd includes this multiple of the nearest node's leave-one-out residual, if that is positive. */
  nearestMiss: 1,
  /** A model of log f is discounted where its variance is above 1, once this share of its mass lies there. */
  unsupported: 0.01,
  /** An imprecise model of f or √f is not believed above this many times what log f or the nearest nodes give. */
  spread: 3,
  /** With a relative error above this, a positive integrand may have a peak that only a warp can find. */
  unresolved: 0.1,
  /** A square root is worth modelling if the mean square of the values is this many times their squared mean. */
  peaked: 1.3,
  /** Its variance is divided by this in comparisons: leaving out a node misjudges it more than it does the others. */
  rootFavour: 4,

  // The error bar.
  /** Residuals flatter a model and nodes that were picked to suit each other, the more so with few nodes a parameter. */
  inflation: { always: 2, perParameter: 12 },
  /** The share of the warps' and axes' squared disagreement that counts, the rest being the worse one's own error. */
  betweenModels: 1 / 4,
  /** The squared change since the last stage is added, up to this many variances: in a fast run it is no guide. */
  maxChange: 3,
  /** If the stages of the last doubling have proved z sds off, in the mean square, the variance is this times z² larger. */
  hindsight: 2,

  // Local polynomials, on a line.
  piecewise: true,
  /** Polynomials may be in the logarithm of the distance to a face. */
  logDistances: true,
  /** A polynomial is used if its next two terms are below this share of the values. */
  resolved: 0.3,
  /** A node is an outlier if it is this many times further from its neighbours' polynomial than that one's error. */
  outlier: 100,
  /** This many turning points make an oscillation. */
  turningPoints: 4,
  /** The share of its nodes' leave-one-out residuals that a piece's error is raised to. */
  leftOut: 1,
  /** What lies beyond two equal outermost values counts as unknown. */
  searchesPlateaus: true,
  /** The standard deviation of a piece's integral, as a share of its error. */
  pieceError: 3,
  /** The kernel's error is multiplied by this, as it answers only when it claims the smaller one. */
  winnersCurse: 2,
  /** The kernels' answer must be within this many standard deviations of the polynomials'. */
  agreement: 3,
  /** The mass left beyond the first node near each end. */
  endProbe: 1e-4,

  // The choice of nodes.
  /** On the foot of a peak, the design ends and refits are frequent. */
  searchesForTop: true,
  /** This share of the nodes then go round the highest, at this share of the distance to its neighbour. */
  localSearch: { share: 1 / 2, radius: 1 / 2 },
  /** The model of log f chooses them if the peaks that it may have missed hold this many sds of the best model. */
  hiddenSds: 30,
  /** Candidates scattered round the nodes that are hardest to predict. */
  nearCandidates: 64,
  /** The share of nodes that look for what the model has missed: in a line's widest gaps, or far from a narrow peak. */
  exploration: 1 / 4,

  // A simulator's output: see docs/benchmarks/reliability.md.
  simulator: {
    /** The first calls lie about this many standard deviations out, and number this many more than the inputs. */
    designRadius: 3,
    spareRuns: 6,
    /** Leave-one-out errors flatter the emulator, so some of the time they are taken as larger. */
    shifts: [
      { size: 1, weight: 0.7 },
      { size: 2, weight: 0.25 },
      { size: 4, weight: 0.05 },
    ],
    /** The error at a point is at least that of the nearest run. */
    nearestRun: true,
    /** As far from a run as its neighbour is, the variance is at least this share of the run's own when left out. */
    growth: 0.25,
    /** The sampler follows doubt as if it were this many times larger, since calls are chosen among its draws. */
    doubtEmphasis: 5,
    /** Probes go so far out that a flat boundary beyond them adds this share of the probability. */
    probes: true,
    hiddenShare: 0.01,
    /** They wait until the relative error is below this, as their radius depends on the probability. */
    probesBelow: 0.5,
  },
};
