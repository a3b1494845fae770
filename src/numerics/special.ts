// Special functions. Tails are computed as logarithms, so they keep their relative accuracy far out.

const SQRT_PI = 1.772453850905516;
/** log √(2π) */
export const LOG_SQRT_TWO_PI = 0.9189385332046728;
/** Series and continued fractions need about √shape terms, so this allows shapes up to about 1e9. */
const MAX_TERMS = 1e6;

/** log Σ exp(values), without overflow. */
export function logSumExp(values: ArrayLike<number>): number {
  let top = -Infinity;
  for (let i = 0; i < values.length; i++) top = Math.max(top, values[i]);
  if (!Number.isFinite(top)) return top;
  let total = 0;
  for (let i = 0; i < values.length; i++) total += Math.exp(values[i] - top);
  return top + Math.log(total);
}

/** log(1 − eˣ) for x ≤ 0. */
export const logComplement = (x: number): number =>
  x > -Math.LN2 ? Math.log(-Math.expm1(x)) : Math.log1p(-Math.exp(x));

/** log(1 / (1 + e⁻ˣ)) */
export const logSigmoid = (x: number): number => Math.min(x, 0) - Math.log1p(Math.exp(-Math.abs(x)));

/**
 * exp(x²) erfc(x) = (2x/π) ∫₀^∞ exp(−t²) / (x² + t²) dt, by the midpoint rule with step ½ plus the residue of the
 * pole at t = ix. Every term is positive and the rule's error is exp(−4π²), below rounding.
 */
export function erfcx(x: number): number {
  if (x < 0) return 2 * Math.exp(x * x) - erfcx(-x);
  if (x > 1e8) return 1 / (SQRT_PI * x); // The next term of the expansion, 1/2x², is below rounding.
  const square = x * x;
  const decay = 0.6065306597126334; // exp(−½)
  let weight = 0.9394130628134758; // exp(−t²) at t = ¼
  let ratio = 1;
  let total = 0;
  for (let t = 0.25; t < 6; t += 0.5) {
    total += weight / (square + t * t);
    ratio *= decay;
    weight *= ratio;
  }
  const phase = 4 * Math.PI * x;
  const residue = x < 2 * Math.PI ? 2 / (Math.exp(-square) + Math.exp(phase - square)) : 0;
  return (x * total) / Math.PI + residue;
}

export const erfc = (x: number): number => (x < 0 ? 2 - erfc(-x) : Math.exp(-x * x) * erfcx(x));

export function erf(x: number): number {
  if (!(Math.abs(x) < 0.5)) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  // Near 0 that difference cancels; twelve terms of the Taylor series reach rounding.
  let total = 0;
  for (let k = 12; k >= 0; k--) total = 1 / (2 * k + 1) - (total * x * x) / (k + 1);
  return (2 / SQRT_PI) * x * total;
}

export const normalCdf = (z: number): number => erfc(-z * Math.SQRT1_2) / 2;

export const logNormalCdf = (z: number): number =>
  z > 0 ? Math.log1p(-normalCdf(-z)) : Math.log(erfcx(-z * Math.SQRT1_2) / 2) - (z * z) / 2;

/** The z ≥ 0 beyond which the standard normal has mass exp(logTail). */
function normalTailPoint(logTail: number): number {
  if (logTail === -Infinity) return Infinity;
  if (logTail === -Math.LN2) return 0;
  // Hastings' approximation (Abramowitz and Stegun 26.2.23) is good to 4.5e-4…
  const t = Math.sqrt(-2 * logTail);
  const z = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  // …and the Taylor series of the inverse of the log tail, to third order in Newton's step, does the rest.
  const scaledTail = erfcx(z * Math.SQRT1_2) / 2;
  const hazard = Math.SQRT1_2 / (SQRT_PI * scaledTail);
  const step = (Math.log(scaledTail) - (z * z) / 2 - logTail) / hazard;
  const excess = hazard - z;
  return z + step * (1 - step * (excess / 2 - (step * (excess * (excess - z) + 1)) / 6));
}

export const normalQuantile = (p: number): number =>
  p < 0.5 ? -normalTailPoint(Math.log(p)) : normalTailPoint(Math.log(1 - p));

/** The inverse of `logNormalCdf`. */
export const normalQuantileOfLog = (logP: number): number =>
  logP < -Math.LN2 ? -normalTailPoint(logP) : normalTailPoint(logComplement(logP));

/** From here on, six terms of Stirling's series reach rounding. */
const STIRLING_FROM = 12;

/** log Γ(x) − ((x − ½) log x − x + log √(2π)), for x > 0. */
function stirlingRemainder(x: number): number {
  if (x < STIRLING_FROM) return stirlingRemainder(x + 1) + (x + 0.5) * Math.log1p(1 / x) - 1;
  const r = 1 / (x * x);
  return (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r * (1 / 1188 - (r * 691) / 360360))))) / x;
}

/** log Γ(x) for x > 0. */
export const logGamma = (x: number): number => (x - 0.5) * Math.log(x) - x + LOG_SQRT_TWO_PI + stirlingRemainder(x);

/** log B(a, b), with the large terms of the three log Γ cancelled by hand. */
export function logBeta(a: number, b: number): number {
  const remainder = stirlingRemainder(a) + stirlingRemainder(b) - stirlingRemainder(a + b);
  const powers = (a - 0.5) * Math.log1p(b / a) + (b - 0.5) * Math.log1p(a / b);
  return LOG_SQRT_TWO_PI - Math.log(a + b) / 2 - powers + remainder;
}

/** first + a(1) / (b(1) + a(2) / (b(2) + …)), by Lentz's method. */
function continuedFraction(first: number, a: (k: number) => number, b: (k: number) => number): number {
  let value = first;
  let numerators = first;
  let denominators = 0;
  for (let k = 1; k < MAX_TERMS; k++) {
    const above = a(k);
    numerators = b(k) + above / numerators;
    denominators = 1 / (b(k) + above * denominators);
    value *= numerators * denominators;
    if (!(Math.abs(numerators * denominators - 1) > Number.EPSILON)) break;
  }
  return value;
}

/** Logarithms of the mass below a point, the mass above it and the density there. */
interface Tails {
  below: number;
  above: number;
  density: number;
}

/** The tails of y = log x, where x has a gamma distribution of rate 1. */
function gammaTails(y: number, shape: number, x = Math.exp(y)): Tails {
  const density = shape * y - x - logGamma(shape);
  if (x < shape + 1) {
    let total = 1;
    for (let k = 1, term = 1; k < MAX_TERMS && term > Number.EPSILON * total; k++) {
      term *= x / (shape + k);
      total += term;
    }
    const below = Math.min(0, density + Math.log(total / shape));
    return { below, above: logComplement(below), density };
  }
  const first = x + 1 - shape;
  const fraction = continuedFraction(
    first,
    (k) => k * (shape - k),
    (k) => first + 2 * k,
  );
  const above = density - Math.log(fraction);
  return { below: logComplement(above), above, density };
}

/** The tails of y = logit x, where x has a beta distribution. */
function betaTails(y: number, a: number, b: number): Tails {
  const density = a * logSigmoid(y) + b * logSigmoid(-y) - logBeta(a, b);
  const tail = (x: number, p: number, q: number): number => {
    const numerator = (k: number): number => {
      const m = k >> 1;
      return (x * (k & 1 ? -(p + m) * (p + q + m) : m * (q - m))) / ((p + (k - 1)) * (p + k));
    };
    return Math.min(0, density - Math.log(p * continuedFraction(1, numerator, () => 1)));
  };
  // The fraction converges quickly on the near side of this point.
  if (y < Math.log((a + 1) / (b + 1))) {
    const below = tail(1 / (1 + Math.exp(-y)), a, b);
    return { below, above: logComplement(below), density };
  }
  const above = tail(1 / (1 + Math.exp(y)), b, a);
  return { below: logComplement(above), above, density };
}

/**
 * The p-quantile of a log-concave density, by Newton's method on the logarithm of the smaller tail. That is concave
 * too, so the method converges from anywhere; a step limit that doubles keeps it from overshooting far.
 */
function logConcaveQuantile(p: number, mode: number, tails: (y: number) => Tails): number {
  if (!(p > 0 && p < 1)) return Math.log(p / (1 - p));
  const target = Math.log(Math.min(p, 1 - p));
  let y = mode;
  for (let iteration = 0, limit = 1; iteration < 100; iteration++, limit *= 2) {
    const { below, above, density } = tails(y);
    const tail = p < 0.5 ? below : above;
    const step = (p < 0.5 ? target - tail : tail - target) * Math.exp(tail - density);
    y += Math.max(-limit, Math.min(limit, step));
    // The error squares with each step, so the one just taken has reached rounding.
    if (Math.abs(tail - target) < 1e-8) break;
  }
  return y;
}

/** The regularised lower incomplete gamma function P(shape, x). */
export function gammaCdf(x: number, shape: number): number {
  if (x <= 0) return 0;
  return x === Infinity ? 1 : Math.exp(gammaTails(Math.log(x), shape, x).below);
}

export const gammaQuantile = (p: number, shape: number): number =>
  Math.exp(logConcaveQuantile(p, Math.log(shape), (y) => gammaTails(y, shape)));

/** The regularised incomplete beta function Iₓ(a, b). */
export function betaCdf(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  return x >= 1 ? 1 : Math.exp(betaTails(Math.log(x / (1 - x)), a, b).below);
}

const betaLogitQuantile = (p: number, a: number, b: number): number =>
  logConcaveQuantile(p, Math.log(a / b), (y) => betaTails(y, a, b));

export const betaQuantile = (p: number, a: number, b: number): number =>
  Math.exp(logSigmoid(betaLogitQuantile(p, a, b)));

/** The beta fraction's error grows as dof × ε; past this, the normal's error of order 1/dof is the smaller. */
const NORMAL_DOF = 1e9;

/** For Student's t, dof / (dof + t²) has a beta(dof/2, ½) distribution, and its logit is log(dof / t²). */
export function studentCdf(t: number, dof: number): number {
  if (dof > NORMAL_DOF) return normalCdf(t);
  const tail = Math.exp(betaTails(Math.log(dof) - 2 * Math.log(Math.abs(t)), dof / 2, 0.5).below) / 2;
  return t < 0 ? tail : 1 - tail;
}

export function studentQuantile(p: number, dof: number): number {
  if (dof > NORMAL_DOF) return normalQuantile(p);
  const logit = betaLogitQuantile(2 * Math.min(p, 1 - p), dof / 2, 0.5);
  return Math.sign(p - 0.5) * Math.sqrt(dof) * Math.exp(-logit / 2);
}
