// Peaks on generous ranges, singularities, jumps and infinite ranges, with parameters drawn afresh for each seed.
// The default was developed on `awkward`. `awkwardHeldOut` is for checking it.
import { measures } from '../../src/distributions/measures.js';
import { priors } from '../../src/distributions/priors.js';
import { dot, sum } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { logGamma, normalCdf } from '../../src/numerics/special.js';
import { bell, cube, isotropic, onInterval, type Problem, product } from './problem.js';

const { abs, atan, cos, cosh, exp, expm1, log, sin, sqrt, tanh, PI } = Math;

/** Uniform between two numbers. */
type Between = (lower: number, upper: number) => number;
export type Generator = (between: Between) => Pick<Problem, 'over' | 'f' | 'exact'>;

export const gamma = (x: number) => exp(logGamma(x));
export const beta = (a: number, b: number) => exp(logGamma(a) + logGamma(b) - logGamma(a + b));
export const several = (d: number, draw: () => number): number[] => Array.from({ length: d }, draw);

const bells =
  (d: number, count: number, narrowest: number, widest: number, background = 0): Generator =>
  (between) => {
    const peaks = Array.from({ length: count }, () => ({
      mean: several(d, () => between(20, 80)),
      sd: several(d, () => narrowest * (widest / narrowest) ** between(0, 1)),
    }));
    const peak = (x: number[], { mean, sd }: (typeof peaks)[0]) => product(x.map((t, k) => bell(t, mean[k], sd[k])));
    const f = (x: number[]) => (background * x[0]) / 50 / 100 ** d + sum(peaks.map((own) => peak(x, own)));
    return { over: cube(d, 0, 100), f, exact: count + background };
  };

/** Π xᵃ (1 + x). */
const cornerSingularity =
  (d: number): Generator =>
  (between) => {
    const a = several(d, () => between(-0.9, -0.2));
    const f = (x: number[]) => product(x.map((t, k) => t ** a[k] * (1 + t)));
    return { over: cube(d), f, exact: product(a.map((p) => 1 / (p + 1) + 1 / (p + 2))) };
  };

const narrowLikelihood =
  (d: number): Generator =>
  (between) => {
    const [mean, sd] = [several(d, () => between(-2.5, 2.5)), several(d, () => 10 ** between(-2, -1))];
    const exact = product(mean.map((m, k) => bell(m, 0, Math.hypot(1, sd[k]))));
    return { over: isotropic(d), f: (x) => product(x.map((t, k) => bell(t, mean[k], sd[k]))), exact };
  };

/** Π x^(a − 1) exp(−x/s) over the positive orthant. */
const gammaProduct =
  (d: number, decades: number): Generator =>
  (between) => {
    const [a, s] = [several(d, () => between(0.3, 4)), several(d, () => 10 ** between(-decades, decades))];
    const f = (x: number[]) => product(x.map((t, k) => t ** (a[k] - 1) * exp(-t / s[k])));
    return { over: cube(d, 0, Infinity), f, exact: product(a.map((p, k) => gamma(p) * s[k] ** p)) };
  };

const DEVELOPMENT: Record<string, Generator> = {
  bell: bells(1, 1, 0.05, 1),
  bellOnSlope: bells(1, 1, 1, 3, 1),
  twoBells: bells(1, 2, 0.4, 2),
  lorentzian(between) {
    const [c, w] = [between(-50, 50), 10 ** between(-2, 0)];
    return onInterval(-100, 100, (x) => w / (w * w + (x - c) ** 2), atan((100 - c) / w) + atan((100 + c) / w));
  },
  bothEnds(between) {
    const [a, b] = several(2, () => between(-0.9, 0.5));
    return onInterval(2, 3, (x) => (x - 2) ** a * (3 - x) ** b, beta(a + 1, b + 1));
  },
  powerLog(between) {
    const a = between(-0.8, 0.5);
    return onInterval(0, 1, (x) => x ** a * log(x), -1 / (a + 1) ** 2);
  },
  powerPlusWave(between) {
    const [a, w] = [between(-0.9, -0.3), between(3, 12)];
    return onInterval(0, 1, (x) => x ** a + 3 * cos(w * x), 1 / (a + 1) + (3 * sin(w)) / w);
  },
  interiorCusp(between) {
    const [c, p] = [between(0.1, 0.9), between(-0.5, 1)];
    return onInterval(0, 1, (x) => abs(x - c) ** p, (c ** (p + 1) + (1 - c) ** (p + 1)) / (p + 1));
  },
  step(between) {
    const c = between(0.02, 0.98);
    return onInterval(0, 1, (x) => (x < c ? exp(x) : sin(x)), expm1(c) + cos(c) - cos(1));
  },
  dampedWave(between) {
    const w = between(2, 8);
    return onInterval(0, 30, (x) => exp(-x) * sin(w * x), w / (1 + w * w));
  },
  logNormal(between) {
    const [m, s] = [between(-3, 5), between(0.3, 1.2)];
    return onInterval(0, 1e6, (x) => bell(log(x), m, s) / x, 1);
  },
  twoSided(between) {
    const [a, b] = several(2, () => between(1.8, 3.2));
    return { over: isotropic(1), f: ([x]) => Number(x > -a && x < b), exact: normalCdf(b) - normalCdf(-a) };
  },
  rareEvent(between) {
    const a = between(2, 4.5);
    return { over: isotropic(1), f: ([x]) => Number(x > a), exact: normalCdf(-a) };
  },
  likelihood: narrowLikelihood(1),
  gamma: gammaProduct(1, 5),
  bellOnLine(between) {
    const [m, s] = [between(-30, 30), between(0.5, 5)];
    return onInterval(-Infinity, Infinity, (x) => bell(x, m, s), 1);
  },
  slowTail(between) {
    const p = between(1.1, 3);
    return onInterval(1, Infinity, (x) => x ** -p, 1 / (p - 1));
  },
  bell2: bells(2, 1, 0.2, 2),
  bell3: bells(3, 1, 0.7, 3),
  twoBells2: bells(2, 2, 1.5, 4),
  laplace2(between) {
    const c = several(2, () => between(-20, 20));
    return { over: cube(2, -100, 100), f: ([x, y]) => exp(-abs(x - c[0]) - abs(y - c[1])), exact: 4 };
  },
  corner2: cornerSingularity(2),
  radialPole2(between) {
    const p = between(-1.2, -0.3);
    return { over: cube(2), f: ([x, y]) => (x + y) ** p, exact: (2 ** (p + 2) - 2) / ((p + 1) * (p + 2)) };
  },
  likelihood2: narrowLikelihood(2),
  nearCertain2(between) {
    const [angle, b] = [between(0, 2 * PI), between(2, 3)];
    return { over: isotropic(2), f: (x) => Number(dot(x, [cos(angle), sin(angle)]) < b), exact: normalCdf(b) };
  },
  plane2(between) {
    const [r, m] = [between(-0.8, 0.8), between(-3, 3)];
    const f = ([x, y]: number[]) => exp(-((x - m) ** 2 - 2 * r * (x - m) * y + y * y) / 2);
    return { over: cube(2, -Infinity, Infinity), f, exact: (2 * PI) / sqrt(1 - r * r) };
  },
  gamma2: gammaProduct(2, 1),
};

const HELD_OUT: Record<string, Generator> = {
  sechPeak(between) {
    const [c, w] = [between(-400, 400), between(1, 10)];
    return onInterval(-500, 500, (x) => cosh((x - c) / w) ** -2, w * (tanh((500 - c) / w) + tanh((500 + c) / w)));
  },
  secondMoment(between) {
    const s = between(0.5, 5);
    return onInterval(-300, 700, (x) => x * x * bell(x, 0, s), s * s);
  },
  tent(between) {
    const [c, w] = [between(2, 8), between(0.1, 1)];
    return onInterval(0, 10, (x) => Math.max(0, w - abs(x - c)), w * w);
  },
  chebyshev(between) {
    const a = between(0.2, 0.9);
    return onInterval(-1, 1, (x) => 1 / ((1 + a * x) * sqrt(1 - x * x)), PI / sqrt(1 - a * a));
  },
  logSquared(between) {
    const a = between(-0.7, 0.3);
    return onInterval(-1, 0, (x) => (-x) ** a * log(-x) ** 2, 2 / (a + 1) ** 3);
  },
  boundaryLayer(between) {
    const w = 10 ** between(-4, -2);
    return onInterval(0, 1, (x) => 1 + exp((x - 1) / w) / w, 2);
  },
  staircase(between) {
    const b = between(3, 4);
    return onInterval(0, b, Math.floor, 3 + 3 * (b - 3));
  },
  chirp(between) {
    const b = sqrt(2 * PI * Math.round(between(2, 8)) + between(2, 4));
    return onInterval(0, b, (x) => x * sin(x * x), (1 - cos(b * b)) / 2);
  },
  fermi(between) {
    const [mu, t] = [between(2, 8), 10 ** between(-2.5, -1)];
    return onInterval(0, 100, (x) => 1 / (1 + exp((x - mu) / t)), mu);
  },
  decades(between) {
    const [lower, upper] = [10 ** between(-9, -4), 10 ** between(2, 6)];
    return onInterval(lower, upper, (x) => 1 / (x * (1 + x)), log((upper * (1 + lower)) / (lower * (1 + upper))));
  },
  planck(between) {
    const s = 10 ** between(0, 14);
    return onInterval(0, Infinity, (x) => x ** 3 / expm1(x / s), (PI * s) ** 4 / 15);
  },
  cauchyOnLine(between) {
    const [c, w] = [between(-10, 10), 10 ** between(-1, 2)];
    return onInterval(-Infinity, Infinity, (x) => w / (w * w + (x - c) ** 2), PI);
  },
  eulerReflection(between) {
    const a = between(0.15, 0.85);
    return onInterval(0, Infinity, (x) => x ** (a - 1) / (1 + x), PI / sin(PI * a));
  },
  exceedance(between) {
    const b = between(2, 3.3);
    const over = measures.independent([priors.logNormal(0, 1)]);
    return { over, f: ([x]) => Number(x < exp(b)), exact: normalCdf(b) };
  },
  farCall(between) {
    const k = between(2, 3.5);
    return { over: isotropic(1), f: ([x]) => Math.max(0, x - k), exact: bell(k, 0, 1) - k * normalCdf(-k) };
  },
  peakUnderMixture(between) {
    const [m, s] = [between(-3, 3), between(0.02, 0.1)];
    const over = measures.mixture([-2, 2].map((mean) => ({ weight: 1, mean: [mean], cov: [[1]] })));
    const exact = (bell(m, -2, Math.hypot(1, s)) + bell(m, 2, Math.hypot(1, s))) / 2;
    return { over, f: ([x]) => bell(x, m, s), exact };
  },
  sechPeak2(between) {
    const [c, w] = [several(2, () => between(-30, 30)), between(0.5, 2)];
    const f = ([x, y]: number[]) => (cosh((x - c[0]) / w) * cosh((x + y - c[0] - c[1]) / w)) ** -2;
    return { over: cube(2, -50, 50), f, exact: 4 * w * w };
  },
  bellOnSlope2: bells(2, 1, 3, 4, 1),
  bell4: bells(4, 1, 2, 4),
  cornerDecay2(between) {
    const s = between(0.5, 5);
    return { over: cube(2, 0, 1000), f: ([x, y]) => (x + y) * exp(-(x + y) / s), exact: 2 * s ** 3 };
  },
  corner3: cornerSingularity(3),
  logOverRoot2(between) {
    const a = between(-0.7, -0.2);
    return { over: cube(2), f: ([x, y]) => log(x * y) * x ** a, exact: -1 / (a + 1) ** 2 - 1 / (a + 1) };
  },
  likelihood3: narrowLikelihood(3),
  outsideDisc2(between) {
    const r = between(2.5, 3.5);
    return { over: isotropic(2), f: (x) => Number(dot(x, x) < r * r), exact: -expm1((-r * r) / 2) };
  },
  studentPlane2(between) {
    const p = between(2, 4);
    return { over: cube(2, -Infinity, Infinity), f: (x) => (1 + dot(x, x)) ** -p, exact: PI / (p - 1) };
  },
  gamma3: gammaProduct(3, 0.5),
};

export const draw = (stream: number, generators: Record<string, Generator>) => (seed: number) =>
  Object.entries(generators).map(([name, generate], i): Problem => {
    const random = new Random(seed, stream, i);
    return { name, family: name, ...generate((lower, upper) => lower + (upper - lower) * random.uniform()) };
  });

export const awkward = draw(103, DEVELOPMENT);
export const awkwardHeldOut = draw(104, HELD_OUT);
