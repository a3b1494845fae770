import { dot, type Matrix, selectRows, sum, vector } from '../../../numerics/matrix.js';
import { normalCdf } from '../../../numerics/special.js';
import { descending, indicesWhere } from '../../../numerics/statistics.js';
import { SurrogateCubature } from '../../cubature/adaptive.js';
import { evenPoints, type Surrogate } from '../../cubature/rules.js';
import { nearest } from '../../measures/nearest.js';
import type { MeasureTransform } from '../../measures/transform.js';
import { tuning } from '../../tuning.js';
import type { Data } from '../model.js';
import type { Trend } from '../trend.js';
import { EXPONENTIAL } from '../warps.js';
import { estimateFrom, type ModelEstimate, massOf } from './loo-variance.js';
import { fitModels, type ModelSpec, type Models, type RankedModel, ranking } from './selection.js';

/** The fewest values that show a slope and a curvature. */
const LEAST_VALUES = 3;
/** This far below the largest log value, an integrand adds nothing in double precision. */
const NEGLIGIBLE = 36;
/** Points at which the model is asked whether another peak may stand there. */
const PROBES = 512;

/** Zeros are taken for values that underflowed if other values are negligible too. Otherwise they mark a cut. */
export const hasCut = (logs: Float64Array): boolean =>
  logs.includes(-Infinity) && !logs.some((log) => log > -Infinity && log < -NEGLIGIBLE);

const varianceAt = ({ fit, input }: RankedModel, points: Matrix): Float64Array =>
  fit.process.gp.variance(input.map(points)).map((own) => own * fit.scale);

/**
 * Zeros have no logarithm, so they are censored: left out, unless the model would put mass there. On the cube of an
 * infinite box, where log f plunges towards the faces, so are all the negligible values that a quadratic can spare.
 */
function fitCensored(transform: MeasureTransform, specs: readonly ModelSpec[], { x, logs }: Data, earlier: Models) {
  const finite = descending(logs).filter((i) => logs[i] > -Infinity);
  if (finite.length < LEAST_VALUES || hasCut(logs)) return undefined;
  const plunges = transform.logJacobian && specs[0].inputType !== 'original';
  const least = plunges ? (x.columns + 1) * (x.columns + 2) : Infinity;
  const kept = new Set(finite.filter((i, rank) => rank < least || logs[i] > -NEGLIGIBLE));
  const floor = Math.min(-NEGLIGIBLE, ...[...kept].map((i) => logs[i]));
  const fitKept = (start: Models) => {
    const rows = [...kept].sort((a, b) => a - b);
    const y = vector(rows.length, (i) => Math.max(floor, logs[rows[i]]));
    return fitModels(specs, transform, { x: selectRows(x, rows), y, exponent: 0 }, start);
  };
  const [models, { size }] = [fitKept(earlier), kept];
  for (const [i, guess] of ranking(models)[0].mean(x).entries()) if (guess > -NEGLIGIBLE / 2) kept.add(i);
  return { models: kept.size > size ? fitKept(models) : models, kept };
}

/** Where the variance s² of log f is above 1, the mode exp(m − s² + 1) stands for f, and the rest counts as error. */
function supportedEstimate(transform: MeasureTransform, model: RankedModel, trend: Trend): ModelEstimate {
  const following = (logF: Surrogate) =>
    SurrogateCubature.following(transform, logF, model.spec.inputType === 'probit');
  const excessAt = (points: Matrix) => varianceAt(model, points).map((own) => Math.max(0, own - 1));
  const cubature = following(model.mean);
  const mass = massOf(model, cubature, EXPONENTIAL);
  const discounts = excessAt(mass.points).map((excess) => Math.exp(-excess));
  const supported = dot(mass.weights, discounts) / sum(mass.weights);
  if (supported > 1 - tuning.unsupported) return estimateFrom(model, trend, cubature, EXPONENTIAL);
  const mean = (at: Matrix) => {
    const excess = excessAt(at);
    return model.mean(at).map((log, i) => log - excess[i]);
  };
  const doubt = Math.min(1, 1 / supported - 1 || 0);
  // The next nodes are chosen by the whole mass, so that they test what was discounted.
  return { ...estimateFrom({ ...model, mean }, trend, following(mean), EXPONENTIAL, doubt), model, mass };
}

/** Points whose nearest node is far below the peak, or those of them where f may yet be as high; and their share of the measure. */
function remotePoints(transform: MeasureTransform, model: RankedModel, { x, logs }: Data, kept: Set<number>) {
  const isLow = (i: number) => kept.has(i) && logs[i] < -NEGLIGIBLE / 2;
  if (![...kept].some(isLow)) return {};
  const probes = evenPoints(transform, PROBES);
  const { index } = nearest(probes, x);
  const low = indicesWhere(PROBES, (i) => isLow(index[i]));
  if (low.length === 0) return {};
  const remote = selectRows(probes, low);
  // A node on the foot of another peak is higher than the rest predict, however smoothly the kernel passes through it.
  const { residual } = model.fit.process.leaveOneOut();
  const missAt = new Map(
    [...kept].sort((a, b) => a - b).map((node, i) => [node, tuning.nearestMiss * Math.max(0, residual[i])]),
  );
  const variance = varianceAt(model, remote).map((own, i) => own + (missAt.get(index[low[i]]) ?? 0) ** 2);
  const sds = model.mean(remote).map((mean, i) => -mean / Math.sqrt(variance[i]));
  const { possible, likely } = tuning.peakSds;
  const high = indicesWhere(remote.rows, (i) => sds[i] < possible);
  const share = sum(high.map((i) => Math.min(1, normalCdf(-sds[i]) / normalCdf(-likely)))) / PROBES;
  return { remote: high.length > 0 ? selectRows(remote, high) : remote, share };
}

export function fitLogarithm(
  transform: MeasureTransform,
  specs: readonly ModelSpec[],
  trend: Trend,
  data: Data,
  earlier: Models,
) {
  const sign = data.y.some((value) => value < 0) ? -1 : 1;
  if (specs.length === 0 || data.y.some((value) => sign * value < 0)) return undefined;
  const censored = fitCensored(transform, specs, data, earlier);
  if (!censored) return undefined;
  const { models, kept } = censored;
  const [best] = ranking(models);
  const estimate = supportedEstimate(transform, best, trend);
  const { remote, share = 0 } = remotePoints(transform, best, data, kept);
  const { mean, integral, rounding } = estimate.control;
  const control = { mean: (points: Matrix) => mean(points).map((f) => sign * f), integral: sign * integral, rounding };
  return {
    models,
    remote,
    hidden: Math.min(estimate.value, share),
    estimate: { ...estimate, value: control.integral, control },
  };
}
