// The surrogates of earlier versions of a stored posterior. Whatever is damaged is left for the reader to name.
import { isRecord } from '../../numerics/checks.js';
import { identity, toRows } from '../../numerics/matrix.js';
import { readRecord } from '../../numerics/stored.js';
import { CONSTANT_COEFFICIENTS } from '../surrogate/quadratic-gp/hyperpriors.js';
import { THETA } from '../surrogate/quadratic-gp/model.js';
import { SOFTNESS } from '../surrogate/trust-region.js';
import { bulkDepth } from '../tuning.js';

const KEYS: Record<string, string> = {
  ...{ form: 'structure', frame: 'whitening', whitening: 'transform', support: 'classifier', reach: 'trustRegion' },
  ...{ heights: 'values', declared: 'noiseVariance', remoteness: 'shapingNoise' },
};
const KINDS: Record<string, string> = { rigid: 'quadratic', flexible: 'quadraticPlusRbf', radial: 'rbf' };

function renamed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(renamed);
  if (typeof value === 'string') return KINDS[value] ?? value;
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, entry]) => [KEYS[key] ?? key, renamed(entry)]))
    : value;
}

/** Version 1 had one surrogate, under other names. */
function fromVersion1(surrogate: unknown, d: number): unknown {
  const { shape, trustRegion: region, ...rest } = readRecord('surrogate', renamed(surrogate));
  const hyper = readRecord('surrogate.shape', shape);
  const { reference, temperature } = readRecord('surrogate.scaling', rest.scaling);
  const isFlexible = isRecord(hyper.structure) && hyper.structure.kind === 'quadraticPlusRbf';
  const piece = {
    ...{ type: 'quadraticGp', ...hyper, ...rest },
    theta: Array.isArray(hyper.theta) ? [...hyper.theta, ...Array(d).fill(0)] : hyper.theta,
    trustRegion: isRecord(region) ? { ...region, radius: Number(region.lengthscale) / SOFTNESS } : region,
    ceiling: isFlexible
      ? { level: Number(reference) + bulkDepth(d) * Number(temperature), scale: temperature }
      : undefined,
    cell: { mean: Array(d).fill(0), covariance: toRows(identity(d)) },
  };
  return [piece];
}

/** In version 2, the coefficients of the quadratic did not vary. */
const fromVersion2 = (piece: unknown): unknown =>
  isRecord(piece) && Array.isArray(piece.theta)
    ? { ...piece, theta: piece.theta.toSpliced(THETA.varying, 0, CONSTANT_COEFFICIENTS) }
    : piece;

/** The field `surrogate` of a posterior of d parameters, in the present version. */
export function migratedSurrogate({ version, surrogate }: Record<string, unknown>, d: number): unknown {
  const pieces = version === 1 ? fromVersion1(surrogate, d) : surrogate;
  return Number(version) <= 2 && Array.isArray(pieces) ? pieces.map(fromVersion2) : pieces;
}
