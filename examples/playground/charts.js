// The playground's three pictures, on canvases.
import { extent } from 'd3-array';
import { scaleLinear, scaleLog } from 'd3-scale';
import { interpolateViridis } from 'd3-scale-chromatic';

const BLUE = '#0072b2';
const RED = '#d55e00';
const SIZE = 360;
const [LEFT, RIGHT, TOP, BOTTOM] = [46, SIZE - 12, 10, SIZE - 48];
/** A log likelihood is shown this far down from its peak. */
const DEPTH = 12;
/** The grid that gives the true answer is good to about this share of it. */
const LEAST_ERROR = 1e-7;

const label = (value) => String(value).replace('-', '−');

/** Clears the canvas and draws axes, then lets `draw` paint inside them. */
function chart(canvas, [x, xLabel], [y, yLabel], draw) {
  canvas.width = canvas.height = 2 * SIZE;
  const pen = canvas.getContext('2d');
  pen.scale(2, 2);
  x.range([LEFT, RIGHT]);
  y.range([BOTTOM, TOP]);
  Object.assign(pen, {
    font: '12px system-ui, sans-serif',
    fillStyle: '#222',
    textBaseline: 'middle',
    textAlign: 'center',
  });
  for (const tick of x.ticks(5)) pen.fillText(label(tick), x(tick), BOTTOM + 13);
  pen.fillText(xLabel, (LEFT + RIGHT) / 2, BOTTOM + 32);
  pen.textAlign = 'right';
  const ticks = y.base ? y.ticks().filter((tick) => /^1e/.test(tick.toExponential())) : y.ticks(5);
  for (const tick of ticks)
    pen.fillText(label(y.base ? tick.toExponential().replace('+', '') : tick), LEFT - 5, y(tick), LEFT - 8);
  pen.fillText(yLabel, 12, (TOP + BOTTOM) / 2);
  pen.rect(LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP);
  pen.stroke();
  pen.clip();
  draw(pen, x, y);
}

function trace(pen, points) {
  pen.beginPath();
  points.forEach(([x, y], i) => {
    pen[Number.isFinite(points[i - 1]?.[1]) ? 'lineTo' : 'moveTo'](x, y);
  });
}

function curve(pen, points, strokeStyle, dashes = []) {
  trace(pen, points);
  Object.assign(pen, { strokeStyle, lineWidth: 1.8, lineJoin: 'round' }).setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}

/** The newest point is larger. */
function dots(pen, points) {
  points.forEach(([x, y], i) => {
    const isNewest = i === points.length - 1;
    pen.beginPath();
    pen.arc(x, y, isNewest ? 5 : 2.6, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: isNewest ? RED : '#fff', strokeStyle: '#222', lineWidth: 0.9 }).fill();
    pen.stroke();
  });
}

function paint(pen, field, [lower, upper]) {
  const cells = Math.sqrt(field.length);
  const image = new OffscreenCanvas(cells, cells);
  const brush = image.getContext('2d');
  field.forEach((value, at) => {
    brush.fillStyle = Number.isFinite(value) ? interpolateViridis((value - lower) / (upper - lower) || 0) : '#bbb';
    brush.fillRect(at % cells, cells - 1 - Math.floor(at / cells), 1, 1);
  });
  pen.drawImage(image, LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP);
}

/** A function on the problem's grid, on the scale of the true one, with the points evaluated so far. */
export function drawFunction(canvas, { kind, bounds, exact }, { mean, spread = [] }, steps) {
  const [least = 0, most = 1] = extent(exact.filter(Number.isFinite));
  const range = [kind === 'likelihood' ? Math.max(least, most - DEPTH) : least, most];
  const across = [scaleLinear().domain(bounds[0]), 'x'];
  if (bounds.length === 2) {
    return chart(canvas, across, [scaleLinear().domain(bounds[1]), 'y'], (pen, x, y) => {
      if (mean.length > 0) paint(pen, mean, range);
      dots(
        pen,
        steps.map(({ point }) => [x(point[0]), y(point[1])]),
      );
    });
  }
  const room = (range[1] - range[0]) / 6 || 1;
  chart(canvas, across, [scaleLinear().domain([range[0] - room, range[1] + room]), ''], (pen, x, y) => {
    const along = (values, sds = 0) =>
      Array.from(values, (value, i) => [
        LEFT + ((RIGHT - LEFT) * (i + 0.5)) / values.length,
        y(value + sds * (spread[i] ?? 0)),
      ]);
    trace(
      pen,
      [...along(mean, 2), ...along(mean, -2).reverse()].filter(([, height]) => Number.isFinite(height)),
    );
    Object.assign(pen, { fillStyle: `${BLUE}33` }).fill();
    curve(pen, along(mean), BLUE);
    dots(
      pen,
      steps.map(({ point, height }) => [x(point[0]), y(height)]),
    );
  });
}

/** Each method's distance from the true answer, and the standard deviation that frugal-bayes claims. */
export function drawErrors(canvas, { truth }, own, plain) {
  const floor = LEAST_ERROR * (Math.abs(truth) || 1);
  const errors = (steps) => steps.map(({ value }) => Math.max(floor, Math.abs(value - truth)));
  const [ours, theirs, claimed] = [errors(own), errors(plain), own.map(({ sd }) => Math.max(floor, sd))];
  const [least = 1, most = 1] = extent([...ours, ...theirs, ...claimed].filter(Number.isFinite));
  const top = Math.min(most, floor * 1e8);
  const errorAxis = scaleLog()
    .domain([Math.min(least, top / 100), top])
    .nice();
  chart(
    canvas,
    [
      scaleLinear()
        .domain([0, Math.max(20, own.length)])
        .nice(),
      'Evaluations',
    ],
    [errorAxis, ''],
    (pen, x, y) => {
      const along = (values) => values.map((value, i) => [x(i + 1), y(value)]);
      curve(pen, along(theirs), RED);
      curve(pen, along(claimed), BLUE, [2, 4]);
      curve(pen, along(ours), BLUE);
    },
  );
}
