// The corner plot: each parameter's marginal density, and the joint density of each pair.
import { quantileSorted } from 'd3-array';
import { isUsable } from '../../inference/ledger.js';
import type { Posterior } from '../../inference/result/posterior.js';
import { QUANTILES } from '../../inference/result/summary.js';
import type { Point } from '../../inference/space.js';
import { checkChoice, checkFinite, checkInteger, checkKeys, isRecord, show } from '../../numerics/checks.js';
import { clamp } from '../../numerics/matrix.js';
import { estimateDensity } from '../density.js';
import { type Attributes, type Content, element } from '../markup.js';
import { checkPosterior } from '../results.js';
import { ruler } from '../svg/axis.js';
import { regionAbove } from '../svg/contours.js';
import {
  type Block,
  figure,
  frame,
  KEY_BAND,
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
} from '../svg/figure.js';
import { BLUE, band, crosses, dots, INK, line, type Pixel, REFERENCE, SERIES, segments } from '../svg/marks.js';
import { FONT_SIZE, LINE_HEIGHT, text, textWidth, wrap } from '../svg/text.js';
import { rounded } from '../words.js';
import {
  chooseParameters,
  entryOf,
  PARAMETER_OPTIONS,
  type ParameterAxis,
  type ParameterOptions,
  parameterAxis,
} from './parameters.js';

/** Results to overlay, by their labels in the legend. A list of equally weighted draws, from any sampler, will do for one. */
export type Overlay = Readonly<Record<string, Posterior | readonly Point[]>>;

export interface CornerOptions extends ParameterOptions {
  /** Values to mark, for any of the parameters. */
  truth?: Readonly<Point>;
  /** Show the points at which the likelihood was evaluated, for the first result. */
  evaluations?: boolean;
  /** How many draws of each result to use. By default 40,000 for up to 4 parameters, and fewer for more. */
  draws?: number;
  /** The side of a panel, in pixels. By default from 260 for one parameter down to 84. */
  size?: number;
}

interface Series {
  readonly label: string;
  readonly posterior?: Posterior;
  readonly names: readonly string[];
  readonly style: Attributes;
  readonly draws: readonly Point[];
}

/** One series' draws of one parameter, along its axis from 0 to 1. */
interface Marginal {
  readonly style: Attributes;
  readonly places: Float64Array;
  readonly distinct: number;
}

const GAP = 7;
const MAX_DRAWS = 1_000_000;
/** The share of the mass inside each contour, and the opacity of its fill when there is one series. */
const REGIONS = [
  { share: 0.95, opacity: 0.2 },
  { share: 0.68, opacity: 0.45 },
];
const POINT = { fill: INK, 'fill-opacity': 0.65 };

function readSeries(given: unknown, count?: number): Series[] {
  if (Array.isArray(given))
    throw new TypeError("to overlay results, give each a label: cornerPlot({ 'Model A': a, 'Model B': b })");
  const isOverlay = isRecord(given) && Object.getPrototypeOf(given) === Object.prototype && !('format' in given);
  const entries = isOverlay ? Object.entries(given) : [['', checkPosterior('posterior', given)] as const];
  checkInteger('the number of results', entries.length, 1, SERIES.length);
  return entries.map(([label, entry], i) => {
    if (Array.isArray(entry)) {
      if (!isRecord(entry[0]))
        throw new TypeError(`${show(label)} must be a list of draws such as [{ mass: 1.2 }, …], not ${show(entry)}`);
      return { label, names: Object.keys(entry[0]), style: SERIES[i], draws: entry };
    }
    const posterior = checkPosterior(show(label), entry);
    // A draw costs more, and a panel is smaller, the more parameters there are.
    const draws = posterior.draws(count ?? Math.round(clamp(160_000 / posterior.names.length, 4000, 40_000)));
    return { label, posterior, names: posterior.names, style: SERIES[i], draws };
  });
}

function columnOf({ draws, label }: Series, name: string): Float64Array {
  return Float64Array.from(draws, (draw, i) =>
    Number.isFinite(draw?.[name]) ? draw[name] : checkFinite(`${show(label)}[${i}].${name}`, draw?.[name]),
  );
}

/** The median, and the ends of the central 68% interval. */
function central(values: Float64Array): number[] {
  const sorted = values.toSorted() as unknown as number[];
  return [QUANTILES.median, QUANTILES.lower68, QUANTILES.upper68].map((p) => quantileSorted(sorted, p) as number);
}

function marginalPanel(marginals: readonly Marginal[], side: number, isAlone: boolean): Content {
  const nodes = 2 * side;
  const curves = marginals.map(({ places, distinct }) => estimateDensity(nodes, distinct, places).values);
  const top = 1.08 * Math.max(Number.MIN_VALUE, ...curves.map((curve) => Math.max(...curve)));
  return curves.map((curve, s) => {
    const points = Array.from(curve, (value, i): Pixel => [(i / (nodes - 1)) * side, side * (1 - value / top)]);
    const [, lower, upper] = central(marginals[s].places);
    const shaded = points
      .filter(([x]) => x >= lower * side && x <= upper * side)
      .map(([x, y]) => [x, y, side] as const);
    return [
      isAlone && band(shaded, { fill: BLUE, 'fill-opacity': REGIONS[0].opacity }),
      line(points, { 'stroke-width': 1.5, ...marginals[s].style }),
    ];
  });
}

function jointRegions(x: Marginal, y: Marginal, side: number, fill: number): Content {
  const density = estimateDensity(clamp(Math.round(side * 0.65), 48, 128), x.distinct, x.places, y.places);
  return REGIONS.map(({ share, opacity }) => {
    const paint = {
      fill: x.style.stroke,
      'fill-opacity': fill * opacity,
      'fill-rule': 'evenodd',
      'stroke-linejoin': 'round',
    };
    return element('path', { d: regionAbove(density.values, density.level(share), side), ...paint, ...x.style });
  });
}

/** The name and, below it, median ⁺ᵘ₋ₗ, over a panel. A line too wide for the panel runs on into the space to its right. */
function heading(axis: ParameterAxis, side: number, interval?: readonly number[]): Block {
  const name = wrap(axis.label, 2 * side, 2).map((line) => ({
    width: textWidth(line),
    at: (x: number, y: number): Content => text(x, y, line),
  }));
  const value =
    interval &&
    (() => {
      const [median, lower, upper] = interval;
      const error = (upper - lower) / 20;
      const [middle, above, below] = [median, upper - median, median - lower].map((number) =>
        rounded(number, 3 * error),
      );
      const small = { 'font-size': 0.72 * FONT_SIZE };
      const indent = textWidth(middle) + 1;
      if (above === below)
        return {
          width: textWidth(`${middle} ± ${above}`),
          at: (x: number, y: number) => text(x, y, `${middle} ± ${above}`),
        };
      return {
        width: indent + textWidth(`+${above}`, small['font-size']),
        at: (x: number, y: number) => [
          text(x + indent - 1, y, middle, { 'text-anchor': 'end' }),
          text(x + indent, y - 5, `+${above}`, small),
          text(x + indent, y + 3, `−${below}`, small),
        ],
      };
    })();
  const lines = value ? [...name, value] : name;
  const pitch = LINE_HEIGHT + 2;
  return {
    width: Math.max(side, ...lines.map(({ width }) => width)),
    height: lines.length * pitch + 2,
    content: lines.map(({ width, at }, i) =>
      at(Math.max(0, (side - width) / 2), (i + 1 - lines.length) * pitch + pitch - 7),
    ),
  };
}

function keysOf(series: readonly Series[], dimension: number): Key[] {
  const flagged = ({ label, posterior }: Series, name = label): string =>
    !posterior || posterior.converged ? name : `${name} (${posterior.best ? 'not converged' : 'prior only'})`;
  const [first] = series;
  if (first.label !== '' || series.length > 1) {
    return series.map((one) => ({ label: flagged(one), symbol: line(KEY_LINE, { 'stroke-width': 2, ...one.style }) }));
  }
  const swatch = (opacity: number): Content => band(KEY_BAND, { fill: BLUE, 'fill-opacity': opacity, stroke: BLUE });
  const [outer, inner] = REGIONS.map(({ opacity }) => swatch(opacity));
  if (dimension === 1) return [{ label: flagged(first, 'Central 68%'), symbol: outer }];
  return [
    { label: flagged(first, '68% region'), symbol: [outer, inner] },
    { label: flagged(first, '95% region'), symbol: outer },
  ];
}

/** The marginal densities and the 68% and 95% regions of one posterior or several, as an SVG document. */
export function cornerPlot(posterior: Posterior | Overlay, options: CornerOptions = {}): string {
  checkKeys('options', options, [...PARAMETER_OPTIONS, 'truth', 'evaluations', 'draws', 'size']);
  const { truth = {}, evaluations = false, draws, size } = options;
  checkChoice('evaluations', evaluations, [true, false]);
  const series = readSeries(posterior, draws === undefined ? draws : checkInteger('draws', draws, 100, MAX_DRAWS));
  const all = [...new Set(series.flatMap(({ names }) => names))];
  const names = chooseParameters(all, options);
  checkKeys('truth', truth, all);
  const d = names.length;
  const side =
    size === undefined ? Math.round(clamp(260 / Math.sqrt(d), 84, 260)) : checkInteger('size', size, 60, 1000);
  const isAlone = series.length === 1;

  const parameters = names.map((name) => {
    const columns = series.map((one) =>
      one.names.includes(name) ? { values: columnOf(one, name), prior: one.posterior?.priors[name] } : undefined,
    );
    const known = entryOf(truth, name) === undefined ? undefined : checkFinite(`truth.${name}`, truth[name]);
    const axis = parameterAxis(
      name,
      columns.flatMap((column) => column ?? []),
      options,
      known,
    );
    const marginals = columns.map(
      (column, s): Marginal | undefined =>
        column && {
          style: series[s].style,
          places: column.values.map(axis.toUnit),
          distinct: new Set(column.values).size,
        },
    );
    const [x, y] = (['x', 'y'] as const).map((direction) =>
      ruler(axis, side, direction, d > 1 ? GAP / 2 - 1 : Infinity),
    );
    const summary = isAlone ? series[0].posterior?.summary()[name] : undefined;
    const interval = summary && [summary.median, summary.lower68, summary.upper68];
    const place = (value: number): number => side * axis.toUnit(value);
    return {
      name,
      marginals,
      x,
      y,
      place,
      truth: known === undefined ? Number.NaN : place(known),
      heading: heading(axis, side, interval),
    };
  });

  const records = (evaluations && series.find((one) => one.posterior)?.posterior?.records) || [];
  const [usable, failed] = [records.filter(isUsable), records.filter((record) => !isUsable(record))];
  const radius = side > 120 ? 1.4 : 1;
  const lefts = parameters.slice(1).map(({ y }) => y);
  const cells = parameters.flatMap((up, row) =>
    parameters.slice(0, row + 1).map((across, column) => {
      const placed = (list: typeof records): Pixel[] =>
        list
          .map(
            ({ point }): Pixel => [
              across.place(point[across.name]),
              up === across ? side - 6 : side - up.place(point[up.name]),
            ],
          )
          .filter((pixel) => pixel.every((at) => at >= 0 && at <= side));
      const points = (up !== across || d === 1) && [
        dots(placed(usable), radius, POINT),
        crosses(placed(failed), radius + 0.6),
      ];
      const vertical = segments(
        [
          [
            [across.truth, 0],
            [across.truth, side],
          ],
        ],
        REFERENCE,
      );
      const below = row === d - 1 && labelsBelow(across.x, side, side);
      const at = [column * (side + GAP), row * (side + GAP)] as const;
      if (up === across) {
        const curves = marginalPanel(
          across.marginals.flatMap((marginal) => marginal ?? []),
          side,
          isAlone,
        );
        return moved(...at, frame(side, side, [curves, points, vertical], across.x), below, across.heading.content);
      }
      const regions = across.marginals.map(
        (x, s) => x && up.marginals[s] && jointRegions(x, up.marginals[s], side, isAlone ? 1 : 0.45),
      );
      const horizontal = segments(
        [
          [
            [0, side - up.truth],
            [side, side - up.truth],
          ],
        ],
        REFERENCE,
      );
      return moved(
        ...at,
        frame(side, side, [regions, points, vertical, horizontal], across.x, up.y),
        below,
        column === 0 && labelsLeft(up.y, side, lefts),
      );
    }),
  );

  const keys = [
    ...keysOf(series, d),
    parameters.some((parameter) => !Number.isNaN(parameter.truth)) && {
      label: 'True value',
      symbol: line(KEY_LINE, REFERENCE),
    },
    usable.length > 0 && { label: 'Evaluation', symbol: dots(KEY_POINT, 1.6, POINT) },
    failed.length > 0 && { label: 'Failed or zero', symbol: crosses(KEY_POINT) },
  ];
  const extent = d * (side + GAP) - GAP;
  const [left, top] = [d > 1 ? roomLeft(lefts) : MARGIN, parameters[0].heading.height];
  const width = left + MARGIN + Math.max(...parameters.map(({ heading }, k) => k * (side + GAP) + heading.width));
  const height = top + extent + roomBelow(parameters.map(({ x }) => x));
  // The legend goes in the empty corner if it clears the headings there, and otherwise below.
  const corner = legend(keys, Math.min(260, extent - side - 2 * GAP), true);
  const isClear = parameters.every(
    ({ heading }, k) =>
      k * (side + GAP) + heading.width + MARGIN < extent - corner.width ||
      k * (side + GAP) - heading.height > corner.height,
  );
  const inside = d > 1 && isClear && moved(extent - corner.width, 0, corner.content);
  const body = { width, height, content: moved(left, top, cells, inside) };
  return figure('Corner plot of the posterior', body, ...(inside ? [] : [legend(keys, width)]));
}
