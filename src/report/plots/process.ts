// A Gaussian process in one or two dimensions, with its data.

import { scaleLinear } from 'd3-scale';
import { interpolateBlues, interpolateViridis } from 'd3-scale-chromatic';
import { checkBounds } from '../../distributions/measures-checks.js';
import { GaussianProcess } from '../../gp/gaussian-process.js';
import { checkInteger, checkKeys, show } from '../../numerics/checks.js';
import { element } from '../markup.js';
import { coordinateName } from '../results.js';
import { type Axis, rangeOf } from '../svg/axis.js';
import { withColourBar } from '../svg/colour-bar.js';
import { regionAbove } from '../svg/contours.js';
import { type Block, figureWithKeys, KEY_BAND, KEY_LINE, KEY_POINT, MARGIN, moved, panels } from '../svg/figure.js';
import { band, CURVE, dots, INK, line } from '../svg/marks.js';
import { Z95 } from './convergence.js';

export interface ProcessOptions {
  /** `[lower, upper]` for each input. By default, a little more than the data span. */
  bounds?: readonly (readonly number[])[];
  /** The label of each input, and then that of the output. */
  labels?: readonly string[];
}

const TITLE = 'A Gaussian process and its data';
const CURVE_POINTS = 401;
const MAP_NODES = 81;
const MAP_SIDE = 260;
const DATA = { fill: INK };
const DATA_ON_MAP = { fill: '#fff', stroke: INK, 'stroke-width': 0.8 };

type Data = { readonly x: readonly ArrayLike<number>[]; readonly y: ArrayLike<number> };

const along = ({ range: [lower, upper] }: Axis, i: number, count: number): number =>
  lower + ((upper - lower) * i) / (count - 1);

function curve(gp: GaussianProcess, data: Data, input: Axis, label: string): string {
  const points = Array.from({ length: CURVE_POINTS }, (_, i) => [along(input, i, CURVE_POINTS)]);
  const { mean, variance } = gp.predict(points);
  const spans = points.map(([at], i) => [
    at,
    mean[i] - Z95 * Math.sqrt(variance[i]),
    mean[i] + Z95 * Math.sqrt(variance[i]),
  ]);
  const block = panels(
    [
      {
        x: input,
        y: { label, range: rangeOf([...spans.flatMap(([, ...ends]) => ends), ...Array.from(data.y)]) },
        draw: (x, y) => [
          band(spans.map(([at, lower, upper]) => [x(at), y(lower), y(upper)])),
          line(
            points.map(([at], i) => [x(at), y(mean[i])]),
            CURVE,
          ),
          dots(
            data.x.map((point, i) => [x(point[0]), y(data.y[i])]),
            gp.size > 200 ? 1.2 : 2.5,
            DATA,
          ),
        ],
      },
    ],
    480,
    260,
  );
  return figureWithKeys(TITLE, block, [
    { label: 'Mean', symbol: line(KEY_LINE, CURVE) },
    { label: '95% band of the function', symbol: band(KEY_BAND) },
    { label: 'Data', symbol: dots(KEY_POINT, 2.5, DATA) },
  ]);
}

function maps(gp: GaussianProcess, data: Data, [across, up]: readonly Axis[], label: string): string {
  const grid = Array.from({ length: MAP_NODES ** 2 }, (_, at) => [
    along(across, at % MAP_NODES, MAP_NODES),
    along(up, Math.floor(at / MAP_NODES), MAP_NODES),
  ]);
  const { mean, variance } = gp.predict(grid);
  const map = (field: Float64Array, label: string, colour: (share: number) => string): Block => {
    const scale = scaleLinear(rangeOf(field, 0), [0, 1]).nice(12);
    const levels = scale.ticks(12);
    const steps = levels.length - 1;
    const regions = levels.slice(0, -1).map((level, i) =>
      element('path', {
        d: regionAbove(field, level, MAP_SIDE),
        fill: colour((i + 0.5) / steps),
        'fill-rule': 'evenodd',
      }),
    );
    const panel = panels(
      [
        {
          x: across,
          y: up,
          draw: (x, y) => [
            regions,
            dots(
              data.x.map((point) => [x(point[0]), y(point[1])]),
              gp.size > 200 ? 1.2 : 2.2,
              DATA_ON_MAP,
            ),
          ],
        },
      ],
      MAP_SIDE,
      MAP_SIDE,
    );
    return withColourBar(panel, MAP_SIDE, { label, range: [levels[0], levels[steps]] }, colour, steps);
  };
  const [left, right] = [
    map(mean, `Mean of ${label}`, interpolateViridis),
    map(variance.map(Math.sqrt), `Standard deviation of ${label}`, interpolateBlues),
  ];
  const offset = left.width + 3 * MARGIN;
  const block = {
    width: offset + right.width,
    height: left.height,
    content: [left.content, moved(offset, 0, right.content)],
  };
  return figureWithKeys(TITLE, block, [{ label: 'Data', symbol: dots(KEY_POINT, 2.2, DATA_ON_MAP) }]);
}

/** The mean, the uncertainty and the data of a Gaussian process with one or two inputs, as an SVG document. */
export function processPlot(gp: GaussianProcess, options: ProcessOptions = {}): string {
  if (!(gp instanceof GaussianProcess)) throw new TypeError(`gp must be a GaussianProcess, not ${show(gp)}`);
  checkKeys('options', options, ['bounds', 'labels']);
  const d = checkInteger('the number of inputs of a plotted process', gp.dimension, 1, 2);
  const data = gp.toJSON().options as Data;
  const { labels = d === 1 ? ['x', 'y'] : [coordinateName(0), coordinateName(1), 'y'] } = options;
  if (!Array.isArray(labels) || labels.length !== d + 1) {
    throw new TypeError(
      `labels must be a list of ${d + 1}, one for each input and one for the output, not ${show(labels)}`,
    );
  }
  const bounds = options.bounds && checkBounds('bounds', options.bounds);
  if (bounds) checkInteger('the number of bounds', bounds.length, d, d);
  const inputs = labels.slice(0, d).map(
    (label, k): Axis => ({
      label: String(label),
      range:
        bounds?.[k] ??
        rangeOf(
          data.x.map((point) => point[k]),
          0.1,
        ),
    }),
  );
  return d === 1 ? curve(gp, data, inputs[0], String(labels[d])) : maps(gp, data, inputs, String(labels[d]));
}
