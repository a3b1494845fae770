// The surrogates of a result as plain JSON. Each is stored as its data and hyperparameters, and its factor is rebuilt.
import { readEmulator } from '../../emulator/stored.js';
import { checkFinite, checkInteger, checkNonNegative, checkPositive } from '../../numerics/checks.js';
import { Gaussian } from '../../numerics/gaussian.js';
import {
  besidePoints,
  choiceOf,
  listOf,
  matrixOf,
  objectOf,
  optional,
  readRecord,
  squareOf,
  vectorOf,
} from '../../numerics/stored.js';
import type { Simulator } from '../simulator.js';
import type { Space } from '../space.js';
import { type SurrogatePosterior, withSdLimit } from './density.js';
import { EmulatedLikelihood } from './emulated.js';
import { Piecewise } from './piecewise.js';
import { THETA } from './quadratic-gp/model.js';
import { QuadraticGp } from './quadratic-gp/quadratic-gp.js';
import { UnionOfBalls } from './trust-region.js';

export const piecewiseToJSON = ({ pieces, gaussians }: Piecewise): object[] =>
  pieces.map(({ surrogate, classifier, trustRegion, ceiling }, m) => ({
    ...{ ...surrogate.toJSON(), classifier, ceiling, trustRegion: trustRegion?.toJSON() },
    cell: { mean: gaussians[m].mean, covariance: gaussians[m].covariance },
  }));

function readPiece(name: string, value: unknown, space: Space, simulator?: Simulator): SurrogatePosterior {
  const d = space.dimension;
  const whitening = objectOf({ mean: vectorOf(d), sd: vectorOf(d), centre: vectorOf(d), transform: squareOf(d) });
  const machine = objectOf({ whitening, lengthscale: checkNonNegative, centres: matrixOf(d), weights: vectorOf() });
  const { type, classifier, ceiling } = objectOf({
    type: choiceOf(simulator ? ['emulator', 'quadraticGp'] : ['quadraticGp']),
    classifier: optional(listOf(besidePoints('centres', machine))),
    ceiling: optional(objectOf({ level: checkFinite, scale: checkPositive })),
  })(name, value);
  const shared = { space, ceiling, classifier: classifier?.length ? classifier : undefined };
  if (simulator && type === 'emulator') {
    const { best, emulator, trustRegion } = objectOf({
      best: checkFinite,
      emulator: (name, value) => readEmulator(name, value, simulator.inputs.length),
      trustRegion: objectOf({ temperature: checkPositive }),
    })(name, value);
    const surrogate = new EmulatedLikelihood(emulator, simulator, space, best);
    return { ...shared, surrogate, trustRegion: surrogate.trustRegion(trustRegion.temperature) };
  }
  const { scaling, training, trustRegion, ...hyper } = objectOf({
    structure: objectOf({
      kind: choiceOf(['quadratic', 'quadraticPlusRbf', 'rbf'] as const),
      onAxes: choiceOf([true, false]),
      scaleAxis: (name, value) => checkInteger(name, value, -1, d - 1),
    }),
    whitening,
    theta: vectorOf(THETA.bends + 3 * d),
    scaling: objectOf({ reference: checkFinite, temperature: checkPositive }),
    training: besidePoints(
      'points',
      objectOf({ points: matrixOf(d), values: vectorOf(), noiseVariance: vectorOf(), shapingNoise: vectorOf() }),
    ),
    trustRegion: optional(
      objectOf({
        whitening,
        centres: matrixOf(d),
        radius: checkPositive,
        sdLimit: optional(objectOf({ sd: checkPositive, temperature: checkPositive })),
      }),
    ),
  })(name, value);
  const piece = {
    ...shared,
    surrogate: new QuadraticGp(hyper, scaling, training),
    trustRegion: trustRegion && new UnionOfBalls(trustRegion.whitening, trustRegion.centres, trustRegion.radius),
  };
  return trustRegion?.sdLimit ? withSdLimit(piece, trustRegion.sdLimit) : piece;
}

export function readPiecewise(name: string, value: unknown, space: Space, simulator?: Simulator): Piecewise {
  const cell = objectOf({ mean: vectorOf(space.dimension), covariance: squareOf(space.dimension) });
  const parts = listOf((name, value) => {
    const { mean, covariance } = cell(`${name}.cell`, readRecord(name, value).cell);
    try {
      return { piece: readPiece(name, value, space, simulator), gaussian: new Gaussian(mean, covariance) };
    } catch (cause) {
      if (cause instanceof Error && cause.message.includes(name)) throw cause;
      throw new RangeError(`${name} holds numbers that no fit could have given; the file is damaged`, { cause });
    }
  })(name, value);
  checkInteger(`the length of ${name}`, parts.length, 1);
  return new Piecewise(
    space,
    parts.map(({ piece }) => piece),
    parts.map(({ gaussian }) => gaussian),
  );
}
