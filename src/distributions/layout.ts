// Between a point as a function gets it, with its vectors and fixed values, and the list of its free numbers.
import { checkFinite, checkKeys, isList, isRecord, show } from '../numerics/checks.js';

/** `'b'` for `b[${number}]`, which stands for all the elements of a vector, and never for any other name. */
export type VectorOf<Name> = string extends Name
  ? never
  : Name extends `${infer Key}[${infer Index}]`
    ? `${number}` extends Index
      ? Key
      : never
    : never;

/** The name under which a parameter was declared. */
export type KeyOf<Name extends string> = Name extends unknown
  ? [VectorOf<Name>] extends [never]
    ? Name
    : VectorOf<Name>
  : never;

/** A value for each parameter: a number, or an array for a vector. */
export type Point<Name extends string = string> = {
  [Each in Name as KeyOf<Each>]: [VectorOf<Each>] extends [never] ? number : number[];
};

/** A parameter's fixed value or, where it is free, NaN; a list of those for a vector. */
export type Template = number | readonly number[];

export const elementName = (key: string, index: number): string => `${key}[${index}]`;

/** Each entry under its own name, and each element of a list under one such as `b[0]`. */
export const flatten = <Entry = number>(point: object): Record<string, Entry> =>
  Object.fromEntries(
    Object.entries(point).flatMap(([key, value]) =>
      isList(value) ? Array.from(value, (entry, i) => [elementName(key, i), entry]) : [[key, value]],
    ),
  );

/** The number that a name such as `a` or `b[0]` has in a point. */
export function valueIn(point: Point, name: string): number {
  const own = point[name];
  if (own !== undefined) return own;
  const bracket = name.lastIndexOf('[');
  return (point[name.slice(0, bracket)] as unknown as number[] | undefined)?.[+name.slice(bracket + 1, -1)] as number;
}

export class Layout {
  /** The parameters as they were declared. */
  readonly keys: readonly string[];
  /** The name of each free number, and the parameter that it belongs to. */
  readonly names: readonly string[];
  readonly owners: readonly string[];
  /** The fixed numbers, by their flat names. */
  readonly fixed: Readonly<Record<string, number>>;
  readonly #blank: Record<string, Template>;
  readonly #vectors: readonly string[];
  /** The keys and the flat names. */
  readonly #known: readonly string[];
  /** The place of each free number in its vector, or −1. */
  readonly #places: readonly number[];

  constructor(readonly templates: readonly (readonly [key: string, template: Template])[]) {
    const numbers = templates.flatMap(([key, template]) =>
      typeof template === 'number'
        ? [{ key, name: key, place: -1, value: template }]
        : template.map((value, place) => ({ key, name: elementName(key, place), place, value })),
    );
    const free = numbers.filter(({ value }) => Number.isNaN(value));
    this.keys = templates.map(([key]) => key);
    this.names = free.map(({ name }) => name);
    this.owners = free.map(({ key }) => key);
    this.fixed = Object.fromEntries(numbers.flatMap(({ name, value }) => (Number.isNaN(value) ? [] : [[name, value]])));
    this.#places = free.map(({ place }) => place);
    this.#blank = Object.fromEntries(templates);
    this.#vectors = this.keys.filter((key) => isList(this.#blank[key]));
    this.#known = [...new Set([...this.keys, ...this.allNames])];
    const clash = numbers.find(({ name, place }) => place >= 0 && this.keys.includes(name));
    if (clash) throw new RangeError(`parameters has both the vector ${clash.key} and ${show(clash.name)}; rename one`);
  }

  /** The names of all the numbers, free and then fixed. */
  get allNames(): string[] {
    return [...this.names, ...Object.keys(this.fixed)];
  }

  /** The point whose free numbers are `values`. */
  named(values: ArrayLike<number>): Point {
    // Copying an object is several times faster than building one, and a likelihood is given millions.
    const point = { ...this.#blank } as Record<string, number | number[]>;
    for (const key of this.#vectors) point[key] = (point[key] as number[]).slice();
    const [{ owners }, places] = [this, this.#places];
    for (let k = 0; k < owners.length; k++) {
      if (places[k] < 0) point[owners[k]] = values[k];
      else (point[owners[k]] as number[])[places[k]] = values[k];
    }
    return point as Point;
  }

  valuesOf(point: Point): number[] {
    return this.names.map((name) => valueIn(point, name));
  }

  without(keys: readonly string[]): Layout {
    return new Layout(this.templates.filter(([key]) => !keys.includes(key)));
  }

  /** Entries by parameter, as entries by flat name. A vector's may be a list, or stand under the flat names. */
  spread(path: string, given: unknown, ignored: readonly string[] = []): Record<string, unknown> {
    const isIgnored = (name: string): boolean =>
      !this.keys.includes(name) && ignored.some((key) => name === key || name.startsWith(`${key}[`));
    const entries = isRecord(given) ? Object.entries(given).filter(([name]) => !isIgnored(name)) : [];
    checkKeys(path, isRecord(given) ? Object.fromEntries(entries) : given, this.#known);
    return Object.fromEntries(
      entries.flatMap(([key, entry]) => {
        if (!this.#vectors.includes(key) || entry === undefined) return [[key, entry]];
        const { length } = this.#blank[key] as number[];
        if (isList(entry) && entry.length === length) return Array.from(entry, (one, i) => [elementName(key, i), one]);
        throw new TypeError(`${path}.${key} must be a list of ${length}, one for each element, not ${show(entry)}`);
      }),
    );
  }

  /** The checked free numbers of a user's point. It may leave out the fixed ones, but not change them. */
  read(path: string, point: unknown, ignored?: readonly string[]): number[] {
    // Draws come back in their thousands, so one that holds just the free numbers is taken as it is.
    if (isRecord(point) && Object.keys(point).length === this.names.length) {
      const values = this.names.map((name) => point[name]);
      if (values.every(Number.isFinite)) return values as number[];
    }
    const given = this.spread(path, point, ignored);
    for (const [name, value] of Object.entries(this.fixed)) {
      if (!Object.hasOwn(given, name) || given[name] === value) continue;
      throw new RangeError(`${path}.${name} is ${show(given[name])}, but that parameter is fixed at ${value}`);
    }
    return this.names.map((name) => checkFinite(`${path}.${name}`, given[name]));
  }

  /** The first fixed number that has another value in a point from elsewhere, which must state them all. */
  departure(path: string, point: unknown, ignored?: readonly string[]): string | undefined {
    const given = this.spread(path, point, ignored);
    return Object.keys(this.fixed).find((name) => {
      if (Object.hasOwn(given, name)) return checkFinite(`${path}.${name}`, given[name]) !== this.fixed[name];
      throw new TypeError(
        `${path} has no ${name}, which is now fixed at ${this.fixed[name]}; add the value at which it was evaluated`,
      );
    });
  }
}
