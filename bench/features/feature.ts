import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figure, table } from '../core/timing.js';

type Task = () => unknown;

export interface Feature {
  readonly name: string;
  /** A small and a large value of what the name calls n. */
  readonly sizes: readonly [number, number];
  /** Does what is not timed, and returns what is. */
  readonly prepare: (n: number) => Task | Promise<Task>;
}

export const feature = (name: string, sizes: Feature['sizes'], prepare: Feature['prepare']): Feature => ({
  name,
  sizes,
  prepare,
});

/** Makes the value for each n once. */
export function remembered<Value>(make: (n: number) => Value): (n: number) => Value {
  const made = new Map<number, Value>();
  return (n) => made.get(n) ?? (made.set(n, make(n)).get(n) as Value);
}

let root: string | undefined;

/** A new directory, which is removed at the end. */
export function scratch(): string {
  if (!root) {
    root = mkdtempSync(join(tmpdir(), 'frugal-bayes-bench-'));
    process.on('exit', () => rmSync(root as string, { recursive: true }));
  }
  return mkdtempSync(join(root, 'model-'));
}

/** A task is repeated until it has had this long, so a longer one runs once. */
const MILLISECONDS = 300;

async function bestTime(task: Task): Promise<number> {
  let best = Infinity;
  for (const end = performance.now() + MILLISECONDS; performance.now() < end; ) {
    const start = performance.now();
    await task();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

export async function timeFeatures(title: string, features: readonly Feature[]): Promise<void> {
  const print = table(title, ['feature', 'n', 'ms', 'n', 'ms', 'grows as n to the']);
  for (const {
    name,
    sizes: [small, large],
    prepare,
  } of features) {
    const [short, long] = [await bestTime(await prepare(small)), await bestTime(await prepare(large))];
    print(
      name,
      small,
      figure(short),
      large,
      figure(long),
      (Math.log(long / short) / Math.log(large / small)).toFixed(1),
    );
  }
}
