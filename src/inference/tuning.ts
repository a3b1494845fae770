// Every threshold that decides what a run does, and the rules that the benchmark can run without. Depths are in units
// of `bulkDepth`. The hyperparameters' priors are in surrogate/quadratic-gp/hyperpriors.ts.

/** The drop below the peak beyond which a d-dimensional Gaussian has little mass. */
export const bulkDepth = (dimension: number): number => dimension + 2;

/** The number of values that fix a quadratic. */
export const quadraticTerms = (dimension: number): number => ((dimension + 1) * (dimension + 2)) / 2;

/** How much hotter than the target the first particles are: they cover its tails and still overlap its bulk. */
export const temperingMargin = (dimension: number): number => 1 + 3 / Math.sqrt(dimension);

/** Drops below the best value. */
export const DEPTH = {
  /** The surrogate has mass down to here. */
  mass: 1.5,
  /** Values down to here count fully in the fit and in the calibration. */
  near: 2,
  /** Points down to here are centres of the trust region. */
  trusted: 3,
  /** A value below this, where the surrogate has mass, is past a cliff. */
  cliff: 5,
};

/** The sds above its mean at which the surrogate is optimistic. */
export const UCB_SDS = 2;

/** A value within this of a surrogate's mean agrees with it: a nat, and what noise would explain. */
export const slackOf = ({ noiseSd }: { readonly noiseSd: number }): number => 1 + UCB_SDS * noiseSd;

export const TRUST_REGION = {
  /** The radius at its fullest and at its least, in whitened units over the root of the bulk's depth. */
  full: 2.5,
  least: 0.625,
  /** It grows by this factor in an iteration, and shrinks instead once this share of the fresh values are misses. */
  growth: 1.4,
  misses: 0.4,
  /** Particles may not go where the surrogate's sd is this many times the temperature, and its median at the last ones. */
  maxSd: 2,
  /** That limit stays on if they stray when that median is below this. */
  accurateSd: 0.3,
  /** With this share of the particles past its edge, it is the edge that holds them; with this, they are free of it. */
  pressed: 0.05,
  free: 0.005,
};

export const TEMPERING = {
  particles: 300,
  /** Accepted moves for each particle after resampling. */
  moves: 0.8,
  /** The most that one iteration may lower the temperature by. */
  maxCooling: 30,
  /** The surrogate is accurate if its sd is below the temperature at this share of the particles. */
  accurateShare: 0.6,
  /** The drift of the mass, as a divergence for each dimension, at which it has settled. */
  settledDrift: 0.25,
  /** The share of the whitening's points that the best evaluations make up while the surrogate is inaccurate. */
  bestShare: 0.25,
  /** The share of a batch that goes uphill, until the peak is reached. */
  uphillShare: 0.6,
  /** The best value is still rising if it gained a nat in this last share of the run. */
  risingShare: 0.2,
};

export const ERROR = {
  candidates: 240,
  /** The weight of the evidence's variance as an error: at a tolerance of 0.02, its sd must fall to 0.1. */
  evidenceWeight: 2,
  /** The sds by which the surrogate is taken to be too low when its error is weighed. */
  optimism: 0.8,
  /** A point's leverage is capped, so that a heavy tail cannot take all the evaluations. */
  maxLeverage: 6,
  /** The share of the error's variance that may be a bias, beyond what the surrogate's own covariance admits. */
  biasShare: 0.16,
  /** A learned boundary can be tilted however narrow its margin, which misplaces about this share of the mass. */
  boundaryTilt: 0.025,
  /** If less than this share of the error would move a mean or a covariance, the default tolerance grows, up to so many times. */
  coherentShare: 0.12,
  maxRelaxation: 4,
  /** That holds once a run has this many times the values that fix a quadratic. */
  longRun: 20,
  /** One wild prediction counts as at most this many sd in the calibration; a wilder one confirms nothing. */
  worstMiss: 7,
  /** Confirming evaluations begin once the error is within this many times the tolerance… */
  nearly: 3,
  /** …and are fewest below this share of it, where the surrogate is all but exact. */
  exact: 0.01,
};

export const CHECKS = {
  /** The optimistic mass, weighted by leverage, that may lie where the surrogate's sd is above 1. */
  doubtfulMass: 0.1,
  /** Each probe running that finds none of it raises that limit by this share. */
  emptyProbe: 0.5,
  /** The most nats by which that optimism raises the surrogate. */
  maxRise: 4,
  /** Probes of doubtful mass come in batches of this share of the evaluations. */
  batchShare: 0.02,
  /** No probe of a ridge's end may lie more than this above its prediction, noise aside. */
  ridgeSlack: 0.6,
  /** The outer particles may lie this many depths from a simulator's calls, in squared sds of those. */
  span: 4,
  /** After equal values, the prior is covered with this many points and half as many for each parameter. */
  plateauPoints: 40,
  /** Noise above this sd biases an answer. */
  notableNoise: 0.3,
  /** A final sample worth fewer draws than this cannot be relied on. */
  leastSample: 600,
  /** A classifier is believed after this many right answers running: for one flat wall, and for each dimension else. */
  flatBoundary: 5,
  curvedBoundary: 3,
};

export const SEARCH = {
  /** A point is unexplained if a Gaussian mode would put it this many times deeper. */
  unexplained: 4,
  /** A surrogate underrates a value that lies above it by a nat and this share of its drop. */
  underrated: 0.01,
  /** Following ridges may take this many times the calls of the first climb, less the initial design… */
  climbShare: 1.5,
  /** …and this share of those beyond what a smooth single peak needs: so many quadratics' worth. */
  shapeShare: 0.4,
  smoothPeak: 4,
  /** Each call along a ridge allows this many more hill-valley tests. */
  valleyShare: 0.25,
  /** A cluster with less than this share of the particles does not count as a known mode. */
  leastCluster: 0.03,
  /** One that a valley of this many nats parts from the rest does. */
  leastValley: 1,
  /** With several modes, weaker signs may start this many climbs for each. */
  severalModes: 2,
  /** Climbs that find nothing may take the calls of the first and this many depths more, for each mode found. */
  inVain: 8,
  /** Ridges are followed down to this many nats and one for each parameter, in steps of this share of the prior's sd. */
  saddle: 12,
  /** A scalar surrogate underrates a saddle that it has not seen, so it looks this far down instead. */
  scalarSaddle: 17,
  step: 0.1,
  /** Those probes come in batches of this share of the evaluations. */
  batchShare: 0.04,
  /** Past this many parameters, ridges get a falling allowance, and none beyond it. */
  ridgeInputs: 5,
  /** A ridge is open if it gave a high value in this last share of them. */
  recentShare: 0.1,
  /** From this many parameters up, a probe of the prior rules out little, and aliases are not sought hard. */
  coverable: 4,
  /** A probe of the prior must rule out this share of the places for a mode, times d². So many are always allowed. */
  coverageGain: 0.002,
  fewestProbes: 16,
  /** How much more promising such a probe is if the likelihood levels off, as it does between aliases. */
  aliasOdds: 10,
  /** The narrowest mode that those probes are placed for, as a share of the main one's width. */
  narrowest: 0.25,
  /** The same for an alias, and the chance that it shares each coordinate with the main mode. */
  narrowestAlias: 0.5,
  sharedShare: 0.4,
  /** A mode with less than this share of the mass needs no more calls. */
  negligible: 1e-3,
};

export const DERIVED = {
  /** A quantity is emulated from about this many evaluations at most. */
  runs: 200,
  /** A fit is not believed until this many evaluations lie in the bulk. */
  inBulk: 8,
  /** The calls that may be spent on them alone, times d + 1, outside this last share of the budget. */
  calls: 15,
  reserve: 0.2,
  /** One is known if its squared error at the final draws is within this many times the tolerance. */
  slack: 3,
};

export const RULES = [
  'cliffs',
  'dropUseless',
  'bestPoints',
  'ceiling',
  'sdLimit',
  'varying',
  'covering',
  'uphill',
  'noiseBias',
  'coherence',
  'rotation',
  'exponents',
  'logStart',
  'calibration',
  'plateau',
  'noise',
  'ridgeEnds',
  'span',
  'optimisticMass',
  'boundary',
  'failures',
  'derived',
  'finalSample',
  'images',
  'valleys',
  'frontier',
  'scans',
  'coverage',
] as const;
export type Rule = (typeof RULES)[number];

/** For the benchmark's ablations, and for tests. The package does not export it. */
export const disabledRules = new Set<Rule>();
export const isOn = (rule: Rule): boolean => !disabledRules.has(rule);
