// The distribution of one group of data about a simulator's output, for each family of likelihood.
import { Factor } from '../linalg/cholesky.js';
import { matrix, sum, vector } from '../numerics/matrix.js';
import type { Random } from '../numerics/random.js';
import { LOG_SQRT_TWO_PI, logBeta, logGamma } from '../numerics/special.js';
import { factorise, multiplyRows } from '../wasm/linalg.js';
import { squaredMahalanobis } from '../wasm/mahalanobis.js';
import { valueIn } from './layout.js';

export type ParameterValues = Readonly<Record<string, number>>;

/** Checked data: `observed[i]`, which is NaN if missing, is a measurement of `output[outputs[i]]`. */
export interface Group {
  readonly outputs: readonly number[];
  readonly observed: Float64Array;
  readonly sd?: number | string | ArrayLike<number | null>;
  readonly covariance?: readonly ArrayLike<number>[];
  readonly dof?: number | string;
}

/** `sd` and `draw` take and give one number for each datum of the group, missing or not. */
export interface Noise {
  /** NaN or −Infinity where the output or a parameter is impossible. It allocates nothing. */
  logDensity(point: ParameterValues, output: ArrayLike<number>): number;
  sd(point: ParameterValues, predicted: Float64Array): Float64Array;
  draw(point: ParameterValues, predicted: Float64Array, random: Random): Float64Array;
}

/** A product past this is moved into a sum of logs, so that the next factor does not overflow it. */
const LARGEST_PRODUCT = 1e100;
/** Past this mean, a normal with a term for skewness has the Poisson's distribution function to about 1e-4. */
const NORMAL_COUNT = 100;

const settingAt = (setting: number | string, point: ParameterValues): number =>
  typeof setting === 'string' ? valueIn(point, setting) : setting;

/** The data that are not missing: their places in the group and in the output, and their values. */
function present({ outputs, observed }: Group) {
  const kept = [...observed.keys()].filter((i) => !Number.isNaN(observed[i]));
  return { kept, at: Int32Array.from(kept, (i) => outputs[i]), y: Float64Array.from(kept, (i) => observed[i]) };
}

/** Each sd is a known number times a factor common to the group, which may be a parameter. */
function scales({ observed, sd = 1, covariance }: Group, kept: readonly number[]) {
  const known = observed.map((_, i) =>
    covariance ? Math.sqrt(covariance[i][i]) : typeof sd === 'object' ? (sd[i] ?? Number.NaN) : 1,
  );
  const common = typeof sd === 'object' ? 1 : sd;
  const sdAt = (point: ParameterValues) => known.map((value) => value * settingAt(common, point));
  const weights = Float64Array.from(kept, (i) => 1 / known[i]);
  return { common, sdAt, weights, logWeight: sum(weights.map(Math.log)) };
}

function independentGaussian(group: Group): Noise {
  const { kept, at, y } = present(group);
  const { common, sdAt, weights, logWeight } = scales(group, kept);
  return {
    logDensity(point, output) {
      const inverse = 1 / settingAt(common, point);
      let square = 0;
      for (let i = 0; i < y.length; i++) {
        const z = (y[i] - output[at[i]]) * weights[i] * inverse;
        square += z * z;
      }
      return logWeight + y.length * (Math.log(inverse) - LOG_SQRT_TWO_PI) - square / 2;
    },
    sd: sdAt,
    draw: (point, predicted, random) => sdAt(point).map((sd, i) => predicted[i] + sd * random.normal()),
  };
}

/** Leaving out the rows and columns of missing data gives the marginal distribution of the others. */
function correlatedGaussian(group: Group, covariance: readonly ArrayLike<number>[]): Noise {
  const { kept, at, y } = present(group);
  const factorOf = (rows: readonly number[], n = rows.length) =>
    factorise(
      vector(n * n, (entry) => covariance[rows[Math.floor(entry / n)]][rows[entry % n]]),
      n,
    );
  const factor = factorOf(kept);
  const level = -new Factor(factor).logDeterminant / 2 - y.length * LOG_SQRT_TWO_PI;
  const residuals = new Float64Array(y.length);
  let whole = kept.length === covariance.length ? factor : undefined;
  return {
    logDensity(_, output) {
      for (let i = 0; i < y.length; i++) residuals[i] = y[i] - output[at[i]];
      return level - squaredMahalanobis(factor, residuals) / 2;
    },
    sd: scales(group, kept).sdAt,
    draw(_, predicted, random) {
      whole ??= factorOf([...covariance.keys()]);
      const { data } = multiplyRows(whole, matrix(1, whole.size, random.normals(whole.size)));
      return predicted.map((mean, i) => mean + data[i]);
    },
  };
}

const gaussian = (group: Group): Noise =>
  group.covariance ? correlatedGaussian(group, group.covariance) : independentGaussian(group);

/** log y is Gaussian about the log of the output, and the density of y has the Jacobian 1/y. */
function logNormal(group: Group): Noise {
  const { kept, at, y } = present(group);
  const inLogs = gaussian({ ...group, outputs: [...group.outputs.keys()], observed: group.observed.map(Math.log) });
  const logJacobian = -sum(y.map(Math.log));
  const logs = new Float64Array(group.outputs.length);
  return {
    logDensity(point, output) {
      for (let i = 0; i < at.length; i++) logs[kept[i]] = Math.log(output[at[i]]);
      return inLogs.logDensity(point, logs) + logJacobian;
    },
    sd: (point, predicted) => inLogs.sd(point, predicted).map((sd, i) => sd * predicted[i]),
    draw: (point, predicted, random) => inLogs.draw(point, predicted.map(Math.log), random).map(Math.exp),
  };
}

/** Each datum has the density (1 + z²/ν)^−(ν + 1)/2 / (√ν B(ν/2, ½) sd). */
function studentT(group: Group): Noise {
  const { kept, at, y } = present(group);
  const { common, sdAt, weights, logWeight } = scales(group, kept);
  const dofAt = (point: ParameterValues) => settingAt(group.dof as number | string, point);
  const last = { dof: 0, logBeta: 0 };
  return {
    logDensity(point, output) {
      const dof = dofAt(point);
      if (!(dof > 0)) return -Infinity;
      if (dof !== last.dof) last.logBeta = logBeta(dof / 2, 0.5);
      last.dof = dof;
      const inverse = 1 / (settingAt(common, point) * Math.sqrt(dof));
      // One log serves many data. Π (1 + z²/ν) is held less its 1, which keeps its precision when ν is large.
      let logProduct = 0;
      let excess = 0;
      for (let i = 0; i < y.length; i++) {
        const z = (y[i] - output[at[i]]) * weights[i] * inverse;
        excess = excess * (1 + z * z) + z * z;
        if (excess > LARGEST_PRODUCT) {
          logProduct += Math.log(excess);
          excess = 0;
        }
      }
      const level = logWeight + y.length * (Math.log(inverse) - last.logBeta);
      return level - ((dof + 1) / 2) * (logProduct + Math.log1p(excess));
    },
    sd: sdAt,
    draw(point, predicted, random) {
      const dof = dofAt(point);
      // A spherical t in two dimensions has the squared radius ν (U^(−2/ν) − 1), and its coordinates are t.
      const radius = () => Math.sqrt(dof * Math.expm1((-2 / dof) * Math.log(random.uniform())));
      return sdAt(point).map((sd, i) => predicted[i] + sd * radius() * Math.cos(2 * Math.PI * random.uniform()));
    },
  };
}

function drawCount(mean: number, random: Random): number {
  if (!(mean >= 0)) return Number.NaN;
  if (mean > NORMAL_COUNT) {
    const z = random.normal();
    return Math.round(mean + Math.sqrt(mean) * z + (z * z - 1) / 6);
  }
  let count = 0;
  for (let mass = Math.exp(-mean), left = random.uniform() - mass; left > 0; left -= mass) mass *= mean / ++count;
  return count;
}

/** y log μ − μ − log y!, summed as its drop from μ = y, whose terms stay small for large counts. */
function poisson(group: Group): Noise {
  const { at, y } = present(group);
  const level = sum(y.map((count) => count && count * Math.log(count) - count - logGamma(count + 1)));
  return {
    logDensity(_, output) {
      let total = level;
      for (let i = 0; i < y.length; i++) {
        const mean = output[at[i]];
        if (mean < 0) return -Infinity;
        total += y[i] > 0 ? y[i] * Math.log(mean / y[i]) + (y[i] - mean) : -mean;
      }
      return total;
    },
    sd: (_, predicted) => predicted.map(Math.sqrt),
    draw: (_, predicted, random) => predicted.map((mean) => drawCount(mean, random)),
  };
}

export const NOISES = { gaussian, logNormal, studentT, poisson };
