// Evaluations in and out as CSV.
import { statSync } from 'node:fs';
import type { RunDirectory } from '../node/directory.js';
import { blaming } from '../node/errors.js';
import type { ModelPoint } from '../node/evaluator.js';
import { readText } from '../node/files.js';
import { type Evaluated, evaluationsOf, type Header } from '../node/journal.js';
import type { ModelValue } from '../node/output.js';
import { journalOf } from '../node/status.js';
import { DERIVED, readRows, type Table } from '../node/table.js';
import { coreOf, numbersOf } from '../node/tasks.js';
import { isRecord } from '../numerics/checks.js';
import { csvText } from '../report/csv.js';
import type { Flags } from './arguments.js';
import type { Model } from './model.js';

/** The headings of `length` values. */
function valueHeadings({ task, simulator, names }: Header, length: number): string[] {
  if (simulator || length > 1)
    return Array.from({ length }, (_, index) => `${simulator ? 'output' : 'value'}${index + 1}`);
  return [task === 'infer' ? 'logLikelihood' : names.includes('value') ? 'f' : 'value'];
}

const valuesOf = (evaluations: Evaluated[]): (ModelValue | undefined)[] =>
  evaluations.map((evaluation) => ('value' in evaluation ? evaluation.value : undefined));

/** A failed call may give fewer numbers than the others. */
const longest = (values: unknown[]): number => Math.max(1, ...values.map((value) => coreOf(value).length));

/** With a blank column for each value, as far as the evaluations so far or the data show how many there are. */
export function pointsCSV({ header, evaluations }: RunDirectory, { outputs = 1 }: Model, points: ModelPoint[]): string {
  const headings = valueHeadings(header, Math.max(outputs, longest(valuesOf(evaluations))));
  const rows = points.map((point) => [...numbersOf(header.names, point), ...headings.map(() => '')]);
  return csvText([[...header.names, ...headings], ...rows]);
}

/** In the form that `--previous` reads. */
export function evaluationsCSV(header: Header, evaluations: Evaluated[]): string {
  const values = valuesOf(evaluations);
  const headings = valueHeadings(header, longest(values));
  const extras = ['sd', 'failure', 'seconds'].map((name) => (header.names.includes(name) ? `${name}_` : name));
  const records = values.map((value) => (isRecord(value) ? value : undefined));
  const derived = [...new Set(records.flatMap((record) => Object.keys(record?.derived ?? {})))];
  const rows = evaluations.map((evaluation, row) => {
    const numbers = coreOf(values[row]);
    return [
      ...numbersOf(header.names, evaluation.point),
      ...headings.map((_, index) => numbers[numbers.length > 1 ? index : 0]),
      records[row]?.sd,
      'error' in evaluation ? evaluation.error.name : undefined,
      evaluation.seconds,
      ...derived.map((name) => records[row]?.derived?.[name]),
    ];
  });
  return csvText([[...header.names, ...headings, ...extras, ...derived.map((name) => DERIVED + name)], ...rows]);
}

export interface TableFile extends Table {
  path: string;
}

function textOf(path: string): string {
  if (path === '-') return readText(0);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readText(path);
  const { header, entries } = journalOf(path);
  return evaluationsCSV(header, evaluationsOf(entries));
}

/** A run directory stands for the table of its evaluations so far. */
export function readTable(path: string, { names, task }: Model, { column, decimal, ignore }: Flags): TableFile {
  const text = textOf(path);
  const options = { names, simulator: task.simulator, column, decimal: decimal as '.' | ',', ignore };
  const name = path === '-' ? 'standard input' : path;
  return { path: name, ...blaming(name, () => readRows(text, options)) };
}
