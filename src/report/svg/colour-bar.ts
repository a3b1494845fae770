import { element } from '../markup.js';
import { type Axis, ruler } from './axis.js';
import { type Block, frame, labelsRight, moved, roomLeft } from './figure.js';

const WIDTH = 12;

/** A panel of the given height with the key to its colours on its right, in equal steps from `colour(0)` up. */
export function withColourBar(
  panel: Block,
  height: number,
  axis: Axis,
  colour: (share: number) => string,
  steps = 64,
): Block {
  const y = ruler(axis, height, 'y');
  // Each step is painted over the rest of the bar, so that no seams show.
  const fills = Array.from({ length: steps }, (_, i) =>
    element('rect', { width: WIDTH, height: height * (1 - i / steps), fill: colour((i + 0.5) / steps) }),
  );
  const bar = moved(panel.width, 0, frame(WIDTH, height, fills, undefined, y), moved(WIDTH, 0, labelsRight(y, height)));
  return { width: panel.width + WIDTH + roomLeft([y]), height: panel.height, content: [panel.content, bar] };
}
