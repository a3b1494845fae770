// The corner plot: each parameter's marginal density, and the joint density of each pair.
import { flatten } from '../../../distributions/layout.js';
import { type EvaluationRecord, isUsable } from '../../../inference/records.js';
import type { AnyPosterior } from '../../../inference/result/posterior.js';
import { caveatOf } from '../../../inference/result/table.js';
import type { Point } from '../../../inference/space.js';
import { checkChoice, checkFinite, checkInteger, checkKeys, isRecord } from '../../../numerics/checks.js';
import { clamp } from '../../../numerics/matrix.js';
import { plainLabels } from '../../latex.js';
import type { Content } from '../../markup.js';
import { type Ruler, ruler } from '../../svg/axis.js';
import {
  type Block,
  figure,
  frame,
  KEY_LINE,
  KEY_POINT,
  type Key,
  labelsBelow,
  labelsLeft,
  legend,
  MARGIN,
  moved,
  roomBelow,
  roomLeft,
} from '../../svg/figure.js';
import { crosses, dots, horizontal, INK, line, type Pixel, REFERENCE, vertical } from '../../svg/marks.js';
import { namesThatSplit } from '../../verdict/modes.js';
import { chooseParameters, entryOf, PARAMETER_OPTIONS, type ParameterOptions, parameterAxis } from '../parameters.js';
import { densityKeys, jointRegions, type Marginal, marginalCurves } from './densities.js';
import { heading } from './heading.js';
import { columnOf, derivedIn, namesIn, type Overlay, readSeries, type Series } from './series.js';

export interface CornerOptions extends ParameterOptions {
  /** Values to mark, for any of the parameters. */
  truth?: Readonly<Record<string, number | readonly number[]>>;
  /** Show the points at which the likelihood was evaluated, for the first result. */
  evaluations?: boolean;
  /** How many draws of each result to use. By default 40,000 for up to 6 parameters; fewer for more, a long output or an unconverged run. */
  draws?: number;
  /** The side of a panel, in pixels. By default from 260 for one parameter down to 84. */
  size?: number;
}

/** A parameter, laid out for its row and its column. */
interface Strip {
  /** For each series that has the parameter. */
  readonly marginals: readonly (Marginal | undefined)[];
  readonly x: Ruler;
  readonly y: Ruler;
  /** Where a point lies along the axis, in pixels. */
  readonly place: (point: Point) => number;
  /** NaN if none was given. */
  readonly truth: number;
  readonly heading: Block;
}

const GAP = 9;
const LARGEST = 260;
const SMALLEST = 84;
/** Two marginals of this side fit across a phone. */
const MARGINAL = 130;
const POINT = { fill: INK, 'fill-opacity': 0.65 };
/** With one parameter, evaluations are marked this far above the axis. */
const RUG = 7;

function stripsOf(names: readonly string[], series: readonly Series[], side: number, options: CornerOptions): Strip[] {
  const alone = series.length === 1 ? series[0].posterior : undefined;
  const derived = derivedIn(alone);
  const summary = alone && { ...alone.summary(), ...derived };
  const labels = Object.assign({}, ...series.map(({ posterior }) => plainLabels(posterior)).reverse(), options.labels);
  // The median of a parameter that differs between modes may fall where there is no mass.
  const split = alone ? namesThatSplit(alone) : [];
  return names.map((name) => {
    const columns = series.map((one) => columnOf(one, name));
    const given = entryOf(options.truth, name);
    const truth = given === undefined ? given : checkFinite(`truth.${name}`, given);
    const axis = parameterAxis(
      name,
      columns.filter((column) => column !== undefined),
      { ...options, labels },
      truth,
    );
    const own = entryOf(derived, name);
    const marginalOf = (values: Float64Array, { style, distinct }: Series): Marginal => ({
      style,
      places: values.map(axis.toUnit),
      distinct,
    });
    return {
      marginals: columns.map((column, s) => column && marginalOf(column.values, series[s])),
      x: ruler(axis, side, 'x', names.length > 1 ? GAP / 2 - 1 : 2 * MARGIN),
      y: ruler(axis, side, 'y'),
      place: (point) => side * axis.toUnit(point[name]),
      truth: side * axis.toUnit(truth ?? Number.NaN),
      heading: heading(
        axis.label + (own ? caveatOf(own) : ''),
        side,
        split.includes(name) ? undefined : summary?.[name],
      ),
    };
  });
}

function evaluationMarks(records: readonly EvaluationRecord[], side: number, place: (point: Point) => Pixel): Content {
  const radius = side > 120 ? 1.4 : 1;
  const placed = (usable: boolean): Pixel[] =>
    records
      .filter((record) => isUsable(record) === usable)
      .map(({ point, derived }) => place(flatten({ ...derived, ...point })))
      .filter((pixel) => pixel.every((at) => at >= 0 && at <= side));
  return records.length > 0 && [dots(placed(true), radius, POINT), crosses(placed(false), radius + 0.8)];
}

function cells(strips: readonly Strip[], side: number, records: readonly EvaluationRecord[]): Content {
  const isAlone = strips[0].marginals.length === 1;
  const lefts = strips.slice(1).map(({ y }) => y);
  const diagonal = ({ marginals, x, place, truth, heading }: Strip): Content => {
    const curves = marginalCurves(
      marginals.filter((marginal) => marginal !== undefined),
      side,
      isAlone,
    );
    const rug = strips.length === 1 && evaluationMarks(records, side, (point) => [place(point), side - RUG]);
    return [frame(side, side, [curves, rug, vertical(truth, REFERENCE)], x), heading.content];
  };
  const joint = (across: Strip, up: Strip): Content => {
    const regions = across.marginals.map(
      (x, s) => x && up.marginals[s] && jointRegions(x, up.marginals[s], side, isAlone),
    );
    const points = evaluationMarks(records, side, (point) => [across.place(point), side - up.place(point)]);
    const truths = [vertical(across.truth, REFERENCE), horizontal(side - up.truth, REFERENCE)];
    return [
      frame(side, side, [regions, points, truths], across.x, up.y),
      across === strips[0] && labelsLeft(up.y, side, lefts),
    ];
  };
  return strips.map((up, row) =>
    strips.slice(0, row + 1).map((across, column) => {
      const labels = row === strips.length - 1 && labelsBelow(across.x, side, side);
      return moved(column * (side + GAP), row * (side + GAP), up === across ? diagonal(up) : joint(across, up), labels);
    }),
  );
}

/** The legend goes in the empty corner if it clears the headings there, and otherwise below. */
function assemble(strips: readonly Strip[], side: number, content: Content, keys: readonly (Key | false)[]): string {
  const pitch = side + GAP;
  const extent = strips.length * pitch - GAP;
  const left = strips.length > 1 ? roomLeft(strips.slice(1).map(({ y }) => y)) : MARGIN;
  const top = strips[0].heading.height;
  const width = left + MARGIN + Math.max(...strips.map(({ heading }, k) => k * pitch + heading.width));
  const height = top + extent + roomBelow(strips.map(({ x }) => x));
  const corner = legend(keys, clamp(extent - pitch - MARGIN, SMALLEST, LARGEST), true);
  const isClear = strips.every(
    ({ heading }, k) =>
      k * pitch + heading.width + MARGIN <= extent - corner.width || k * pitch - heading.height > corner.height,
  );
  const body = moved(left, top, content, isClear && moved(extent - corner.width, 0, corner.content));
  return figure('Corner plot of the posterior', { width, height, content: body }, legend(isClear ? [] : keys, width));
}

/** The marginal densities and the 68% and 95% regions of one posterior or several, as an SVG document. */
export function cornerPlot(posterior: AnyPosterior | Overlay, options: CornerOptions = {}): string {
  checkKeys('options', options, [...PARAMETER_OPTIONS, 'truth', 'evaluations', 'draws', 'size']);
  return drawCorner(readSeries(posterior, options.draws), options);
}

/** The marginal density of each parameter, as an SVG document of its own. */
export const marginalPlots = (series: readonly Series[], names: readonly string[]): string[] =>
  names.map((name) => {
    const strips = stripsOf([name], series, MARGINAL, {});
    const keys =
      series.length > 1
        ? densityKeys(
            series.filter((one) => one.names.includes(name)),
            1,
          )
        : [];
    return assemble(strips, MARGINAL, cells(strips, MARGINAL, []), keys);
  });

export function drawCorner(series: readonly Series[], options: CornerOptions): string {
  const { truth: given = {}, evaluations = false } = options;
  const truth = isRecord(given) ? flatten(given) : given;
  checkChoice('evaluations', evaluations, [true, false]);
  const all = namesIn(series);
  const names = chooseParameters(all, options);
  checkKeys('truth', truth, [...all, ...series.flatMap(({ posterior }) => Object.keys(posterior?.fixed ?? {}))]);
  const { size = Math.round(Math.max(SMALLEST, LARGEST / Math.sqrt(names.length))) } = options;
  const strips = stripsOf(names, series, checkInteger('size', size, 60, 1000), { ...options, truth });
  const records = (evaluations && series.find((one) => one.posterior)?.posterior?.records) || [];
  return assemble(strips, size, cells(strips, size, records), [
    ...densityKeys(series, names.length),
    strips.some((strip) => !Number.isNaN(strip.truth)) && { label: 'True value', symbol: line(KEY_LINE, REFERENCE) },
    records.some(isUsable) && { label: 'Evaluation', symbol: dots(KEY_POINT, 1.6, POINT) },
    !records.every(isUsable) && { label: 'Failed or zero', symbol: crosses(KEY_POINT) },
  ]);
}
