// Linear memory is scratch. An operation begins, copies its operands in, runs, and copies its results out; no address
// outlives it, and no user code runs during it. The one exception is the last factor used, which stays at the bottom.
import { type Address, core } from './core.js';

/** A lower triangle of `size` rows, in panels of four (see assembly/panels.ts). Those rows never change. */
export interface Triangle {
  readonly size: number;
  /** Shared with the triangles that it extends or that extend it, so it may hold further rows. */
  readonly panels: Float64Array;
  /** How many rows `panels` holds. */
  readonly written: { rows: number };
  /** Tells whether it is the one in the arena, without keeping it alive as a reference would. */
  readonly id: number;
}

/** The most rows that a factor may have. Three triangles of that size, for a gradient, take 0.8 GB. */
export const MAX_ROWS = 8192;
/** Addresses are signed 32-bit integers on the way into the core. */
const MAX_BYTES = 2 ** 31;
const PAGE_BYTES = 65536;
/** A cache line. */
const ALIGNMENT = 64;
/** A triangle that has outgrown its array gets one this many times its length. */
const HEADROOM = 1.25;

let doubles: Float64Array | undefined;
let top: Address = 0;
let residentId = 0;
let residentEnd: Address = 0;
let lastId = 0;
let recycled: Float64Array | undefined;

export const padded = (count: number): number => (count + 3) & ~3;

/** Doubles in a triangle of n rows. */
export const triangleLength = (n: number): number => (padded(n) * (padded(n) + 4)) / 2;

/** Where entry (i, k) of a triangle is. */
export const triangleIndex = (i: number, k: number): number => triangleLength(i & ~3) + 4 * k + (i & 3);

const aligned = (address: Address): Address => Math.ceil(address / ALIGNMENT) * ALIGNMENT;
const bottom = (): Address => aligned(core().heapBase());

export function checkRows(n: number): void {
  if (n > MAX_ROWS) throw new RangeError(`${n} rows is past the limit of ${MAX_ROWS} for one matrix; use fewer points`);
}

/** Begins an operation that needs no factor. */
export function begin(): void {
  top = residentId === 0 ? bottom() : residentEnd;
}

/** Begins an operation on a factor, which it must leave unchanged, and returns its address. */
export function beginWith(factor: Triangle): Address {
  if (factor.id !== residentId) {
    const address = beginTriangle(factor.size);
    write(address, factor.panels.subarray(0, triangleLength(factor.size)));
    core().padTriangle(address, factor.size);
    residentId = factor.id;
  }
  top = residentEnd;
  return bottom();
}

/** Begins an operation that makes a factor of n rows, and returns the address to make it at. */
export function beginTriangle(n: number, from?: Triangle): Address {
  checkRows(n);
  if (from) beginWith(from);
  residentId = 0;
  top = bottom();
  const address = reserve(triangleLength(n));
  residentEnd = top;
  return address;
}

/**
 * Copies out the factor that was begun with `beginTriangle`. If it only adds rows to `extended`, and nothing else has,
 * just those rows are copied, into the same array.
 */
export function takeTriangle(size: number, extended?: Triangle): Triangle {
  const length = triangleLength(size);
  const source = view().subarray(bottom() / 8, bottom() / 8 + length);
  residentId = ++lastId;
  if (extended && extended.written.rows === extended.size && extended.panels.length >= length) {
    const { panels, written } = extended;
    for (let i = extended.size; i < size; i++) {
      for (let at = triangleIndex(i, 0), end = triangleLength(i + 1); at < end; at += 4) panels[at] = source[at];
    }
    written.rows = size;
    return { size, panels, written, id: residentId };
  }
  const panels = copyOut(source, extended ? Math.ceil(HEADROOM * length) : length);
  return { size, panels, written: { rows: size }, id: residentId };
}

/** An array of length `room` that starts with `source`. */
function copyOut(source: Float64Array, room: number): Float64Array {
  const spare = recycled?.length === room ? recycled : undefined;
  recycled = undefined;
  // Only the copying constructor skips clearing the new array.
  if (!spare && room === source.length) return new Float64Array(source);
  const panels = spare ?? new Float64Array(room);
  panels.set(source);
  return panels;
}

/**
 * Offers a triangle's array to the next one made, which spares a search from filling memory with dead factors.
 * Nothing may use the triangle, or any that shares its array, afterwards.
 */
export function recycle(triangle: Triangle): void {
  recycled = triangle.panels;
}

/** Room for `length` doubles, not cleared. Growing memory keeps addresses but detaches views. */
export function reserve(length: number): Address {
  const address = top;
  const end = aligned(top + 8 * length);
  if (end > 8 * (doubles?.length ?? 0)) {
    if (end > MAX_BYTES)
      throw new RangeError('this needs more than the limit of 2 GiB of working memory; use fewer points');
    const { memory } = core();
    // Growing is slow, so grow by at least half; pages that are never touched cost nothing.
    const bytes = Math.min(MAX_BYTES, Math.max(end, 1.5 * memory.buffer.byteLength));
    memory.grow(Math.ceil((bytes - memory.buffer.byteLength) / PAGE_BYTES));
    doubles = new Float64Array(memory.buffer);
  }
  top = end;
  return address;
}

/** The whole of memory, valid until the next `reserve`. Index it by address / 8. */
export const view = (): Float64Array => doubles ?? new Float64Array(0);

export function write(address: Address, values: ArrayLike<number>): void {
  view().set(values, address / 8);
}

export function reserveZeros(length: number): Address {
  const address = reserve(length);
  view().fill(0, address / 8, address / 8 + length);
  return address;
}

/** Copies values in, followed by zeros up to `length`. */
export function put(values: ArrayLike<number>, length: number = values.length): Address {
  const address = reserve(length);
  write(address, values);
  if (length > values.length) view().fill(0, address / 8 + values.length, address / 8 + length);
  return address;
}

/** Copies values out. */
export function take(address: Address, length: number): Float64Array {
  return view().slice(address / 8, address / 8 + length);
}
