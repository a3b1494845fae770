import type { Reference } from './score.js';

export type Box = [number, number][];
export type LogDensity = (x: ArrayLike<number>) => number;

/** A posterior. The prior is uniform on `bounds`; any other prior is part of `logLikelihood`. */
export interface Problem {
  about: string;
  names: string[];
  bounds: Box;
  /** A user's rough guess of where the posterior is. */
  start?: Box;
  /** May return -Infinity or NaN, which both mean zero likelihood. */
  logLikelihood: LogDensity;
}

/** A problem with its right answer. */
export type Instance = Problem & { reference: Reference };

/** By name, the instance that each benchmark seed runs on. */
export type ProblemSet = Record<string, (seed: number) => Instance>;

export function mapValues<From, To>(record: Record<string, From>, f: (value: From, key: string) => To) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, f(value, key)]));
}

/** A set in which every seed runs on the same instance. */
export const fixed = (problems: Record<string, Problem>, references: Record<string, Reference>): ProblemSet =>
  mapValues(problems, (problem, name) => () => ({ ...problem, reference: references[name] }));

/** A named point as a list, in the order of the problem's names. */
export const coordinates = ({ names }: Problem, point: Record<string, number>): number[] =>
  names.map((name) => point[name]);

/** The problem as options of `infer`. */
export function toOptions(problem: Problem) {
  const named = (box: Box) => Object.fromEntries(problem.names.map((name, i) => [name, box[i]]));
  return {
    parameters: named(problem.bounds),
    ...(problem.start && { start: named(problem.start) }),
    logLikelihood: (point: Record<string, number>) => problem.logLikelihood(coordinates(problem, point)),
  };
}

export const logVolume = (box: Box): number => box.reduce((sum, [lower, upper]) => sum + Math.log(upper - lower), 0);

/** The log likelihood inside the bounds; -Infinity outside them and in place of NaN. */
export const restricted =
  ({ bounds, logLikelihood }: Problem): LogDensity =>
  (x) => {
    const value = bounds.every(([lower, upper], i) => x[i] >= lower && x[i] <= upper) ? logLikelihood(x) : -Infinity;
    return Number.isNaN(value) ? -Infinity : value;
  };
