// What a run keeps of the calls that failed.
import { isRecord, show } from '../numerics/checks.js';

/** Why one call failed. */
export interface Fault {
  /** The name of the error thrown, or 'NaN'. */
  readonly cause: string;
  readonly message: string;
}

/** The calls that failed for one cause. The point and the message are those of the first. */
export interface Failure<Point = unknown> extends Fault {
  readonly count: number;
  readonly point: Point;
}

/** Goes by fields and not by class, since an error may come from another realm, or be no Error at all. */
export function faultOf(thrown: unknown): Fault {
  const { name, message } = isRecord(thrown) ? thrown : { name: undefined, message: thrown };
  return {
    cause: typeof name === 'string' ? name : 'Error',
    message: typeof message === 'string' ? message : show(thrown),
  };
}

export function failuresOf<Point>(calls: readonly { point: Point; failure?: Fault }[]): Failure<Point>[] {
  const byCause = new Map<string, Failure<Point>>();
  for (const { point, failure } of calls) {
    if (!failure) continue;
    const first = byCause.get(failure.cause) ?? { ...failure, point, count: 0 };
    byCause.set(failure.cause, { ...first, count: first.count + 1 });
  }
  return [...byCause.values()];
}
