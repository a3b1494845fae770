// Evaluations from an earlier run.
import type { Fault } from '../active/failures.js';
import { isRecord, show } from '../numerics/checks.js';
import { listOf, objectOf, readList, readNumber, readRecord, readText } from '../numerics/stored.js';
import { checkPoint } from './measures/transform.js';
import type { Settings } from './settings.js';
import type { Entry } from './store.js';
import { entryOf } from './values.js';

function listIn(previous: unknown, { logValues, f }: Settings): unknown {
  if (!isRecord(previous)) return previous;
  const { records, nodes, values, outputs, failedNodes = [], settings } = previous;
  if (!Array.isArray(nodes) || !Array.isArray(values)) return records;
  if (f) {
    if (!Array.isArray(outputs)) throw new TypeError('previous was made without a simulator, so it has no outputs');
    const failed = readList('previous.failedNodes', failedNodes, (_, point) => ({ point, value: [Number.NaN] }));
    return [...nodes.map((point, i) => ({ point, value: outputs[i] })), ...failed];
  }
  if (isRecord(settings) && (settings.logValues ?? false) !== logValues) {
    throw new RangeError(`previous was made with logValues: ${!logValues}; set the same, or convert its values`);
  }
  const read = readList('previous.values', values, listOf(readNumber));
  return nodes.map((point, i) => ({ point, value: read[i] }));
}

/** Checked entries from a result, from an error or a learner with `records`, or from a list of `{ point, value }`. */
export function readPrevious(previous: unknown, settings: Settings): Entry[] {
  const list = listIn(previous, settings);
  if (!Array.isArray(list)) {
    throw new TypeError(`previous must be an earlier result, or a list of { point, value }, not ${show(previous)}`);
  }
  const entries: Entry[] = [];
  const readFault = objectOf<Fault>({ cause: readText, message: readText });
  for (const [i, item] of list.entries()) {
    const name = `previous[${i}]`;
    const { point, value, values, output, failure } = readRecord(name, item);
    const own = checkPoint(`${name}.point`, point, settings.over);
    // An output stays good when it was an earlier f that had no value for it.
    if (failure && !(settings.f && output))
      entries.push({ point: own, failure: readFault(`${name}.failure`, failure) });
    else
      entries.push(
        entryOf(`${name}.value`, own, settings.f ? (output ?? value) : (value ?? values), settings, entries),
      );
  }
  return entries;
}
