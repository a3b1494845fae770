// What a kernel is, as data, and what an entry in the table of families says about one.
import type { Program } from '../wasm/kernels.js';

/** A number is fixed. `{}` is fitted, and `{ start }` is fitted from that value. All are in the units of the data. */
export type Hyperparameter = number | { readonly start?: number };

/** One for all the kernel's coordinates, or a list with one for each. */
export type PerCoordinate = Hyperparameter | readonly Hyperparameter[];

/** A covariance function, as plain frozen data: the name of its family, and that family's options. */
export interface Kernel {
  readonly type: string;
  /** The coordinates of a point that it reads, from 0. By default, all. */
  readonly coordinates?: readonly number[];
  /** Whether the coordinates share one fitted lengthscale. By default each has its own. */
  readonly isotropic?: boolean;
  readonly variance?: Hyperparameter;
  readonly lengthscale?: PerCoordinate;
  /** The terms of a sum, or the factors of a product. */
  readonly parts?: readonly Kernel[];
  readonly [option: string]: unknown;
}

/**
 * What a hyperparameter measures, which sets its prior and its bounds:
 * `variance` is in the squared units of y; `length`, `period` and `magnitude` (a distance from the origin) are in those
 * of x; `shape` and `weight` are pure numbers. Only a variance or a weight may be fixed at zero.
 */
export type Role = 'variance' | 'length' | 'period' | 'magnitude' | 'shape' | 'weight';

export interface HyperparameterRule {
  readonly role: Role;
  /** Makes it a list: with an entry for each coordinate, or as long as the user writes it. */
  readonly list?: 'coordinates' | 'given';
  /** Fixes it at this value when it is left out. Otherwise it is then fitted. */
  readonly default?: number;
}

/** `Values` is the kernel with a number, or a full list of numbers, for each hyperparameter. */
export interface Family<Values = never> {
  readonly hyperparameters: Readonly<Record<string, HyperparameterRule>>;
  /** Options that are never fitted. Each check gets `undefined` if its option is left out, and returns plain data. */
  readonly settings?: Readonly<Record<string, (name: string, value: unknown) => unknown>>;
  /**
   * A leaf or a tree that reads the given columns. It must copy each hyperparameter into the code unchanged, to one
   * slot or several, and must not check them: `compileKernel` finds the slots by passing NaN.
   */
  build(values: Values, columns: readonly number[]): Program;
}
