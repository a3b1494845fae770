// After a stray number, each point gets the value of the one before. Where a process ends before its values can be
// counted, its last value therefore vouches for them all: it is right only if none was shifted.
import { type Rechecking, recheckOne, type Valued } from './recheck.js';

/** The sign that `values` were shifted, if there is one. `sound` is a value that was counted. */
export async function findShift(
  values: readonly Valued[],
  sound: Valued,
  evaluate: Rechecking['evaluate'],
  signal: AbortSignal,
): Promise<string | undefined> {
  const check = (old: Valued) => recheckOne(old, { evaluate, signal });
  const last = values[values.length - 1];
  const change = await check(last);
  if (!change) return undefined;
  // A model that has broken down, or changed, is no better at a point whose value is sure.
  if (await check(sound)) return undefined;
  // An outage may have ended meanwhile.
  return (change.fails ? await check(last) : change)?.text;
}
