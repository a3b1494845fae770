import { readOutput } from '../../emulator/outputs.js';
import { show } from '../../numerics/checks.js';
import type { Entry } from '../store.js';

/** The cheap, synchronous integrand of a simulator's output. Its arrays are used again, so it must not keep them. */
export type OutputIntegrand = (x: readonly number[], context: { output: readonly number[] }) => number;

/** f's value, or NaN if it has no finite one. */
export function apply(f: OutputIntegrand, x: readonly number[], output: readonly number[]): number {
  const value: unknown = f(x, { output });
  if (typeof value === 'number') return Number.isFinite(value) ? value : Number.NaN;
  const fix =
    typeof value === 'boolean' ? 'write +(condition) for a probability' : 'it must return one number, at once';
  throw new TypeError(`f of the output at ${show(x)} is ${show(value)}; ${fix}`);
}

/** An output that is not finite is a failed call, whatever f would make of it: `NaN > 150` does not mean safe. */
export function outputEntry(f: OutputIntegrand, point: number[], told: unknown, length?: number): Entry {
  const output = readOutput(Number.isNaN(told) ? [told] : told, point, length);
  if (!output.every(Number.isFinite)) return { point, failure: { cause: 'NaN', message: 'the output is not finite' } };
  const value = apply(f, [...point], [...output]);
  if (Number.isNaN(value))
    return { point, output, failure: { cause: 'NaN', message: 'f of the output is not finite' } };
  return { point, output, values: [value] };
}
