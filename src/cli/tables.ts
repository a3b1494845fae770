// Evaluations in and out as CSV.
import type { RunDirectory } from '../node/directory.js';
import { blaming, SetupError } from '../node/errors.js';
import type { ModelPoint } from '../node/evaluator.js';
import { readText } from '../node/files.js';
import type { Evaluated, Header } from '../node/journal.js';
import { parseTable, type TableRow } from '../node/table.js';
import { coreOf, numbersOf } from '../node/tasks.js';
import { isRecord, show } from '../numerics/checks.js';
import { csvText } from '../report/csv.js';
import { counted } from '../report/words.js';
import type { Flags } from './arguments.js';
import type { Model } from './model.js';
import { say } from './terminal.js';

/** Relative differences: spreadsheets cut numbers to 15 digits, and save narrow columns with as few as 6 or 3. */
const CUT = 1e-14;
const FINE = 1e-5;
const COARSE = 1e-2;

const valueHeading = ({ task, names }: Header): string =>
  task === 'infer' ? 'logLikelihood' : names.includes('value') ? 'f' : 'value';

export const pointsCSV = (header: Header, points: ModelPoint[]): string =>
  csvText([[...header.names, valueHeading(header)], ...points.map((point) => [...numbersOf(header.names, point), ''])]);

/** In the form that `--previous` reads. */
export function evaluationsCSV(header: Header, evaluations: Evaluated[]): string {
  const values = evaluations.map((evaluation) => ('value' in evaluation ? evaluation.value : undefined));
  const { length } = coreOf(values.find(Array.isArray));
  const headings = Array.from({ length }, (_, index) => (length > 1 ? `value${index + 1}` : valueHeading(header)));
  const extras = ['sd', 'failure', 'seconds'].map((name) => (header.names.includes(name) ? `${name}_` : name));
  const rows = evaluations.map((evaluation, row) => [
    ...numbersOf(header.names, evaluation.point),
    ...headings.map((_, index) => coreOf(values[row])[index]),
    isRecord(values[row]) ? values[row].sd : undefined,
    'error' in evaluation ? evaluation.error.name : undefined,
    evaluation.seconds,
  ]);
  return csvText([[...header.names, ...headings, ...extras], ...rows]);
}

/** Whether `written` is `exact`, rounded to the digits that it has, with a relative change of at most `limit`. */
function isRounding(written: number, exact: number, limit: number): boolean {
  const change = Math.abs(written - exact) / Math.abs(exact);
  if (Object.is(written, exact) || written === exact || change <= CUT) return true;
  const digits = written.toExponential().replace(/e.*|\D/g, '').length;
  return change <= limit && Number(exact.toPrecision(digits)) === written;
}

const areRounding = (written: unknown[], exact: unknown[], limit: number): boolean =>
  written.every((number, index) => isRounding(number as number, exact[index] as number, limit));

export function readTable(path: string, { names }: Model, flags: Flags): TableRow[] {
  const text = readText(path === '-' ? 0 : path);
  return blaming(path, () => parseTable(text, { names, column: flags.column, decimal: flags.decimal as '.' | ',' }));
}

/** Adds the rows that the run does not have yet, so that giving a table twice does no harm. All are checked first. */
export function addRows(run: RunDirectory, model: Model, path: string, rows: TableRow[], flags: Flags): number {
  const { names } = run.header;
  const limit = flags.rounded ? COARSE : FINE;
  const pending = run.pending.map((point) => numbersOf(names, point));
  const known = [...run.evaluations];
  const trial = model.task.create(model.settings);
  const filled = rows.filter(({ value, error }) => value !== undefined || error);

  const fresh = filled.flatMap(({ line, numbers, value, error }): Evaluated[] => {
    const repeat = known.findIndex(
      (old) =>
        areRounding(numbers, numbersOf(names, old.point), limit) &&
        ('value' in old ? value !== undefined && areRounding(coreOf(value), coreOf(old.value), limit) : error),
    );
    if (repeat >= 0) {
      known.splice(repeat, 1);
      return [];
    }
    const asked = pending.findIndex((point) => areRounding(numbers, point, limit));
    const near = asked < 0 && !flags.previous && pending.find((point) => areRounding(numbers, point, COARSE));
    if (near) {
      throw new SetupError(
        `${path}: line ${line}: ${show(numbers)} looks like the point ${show(near)}, rounded. Save the table with ` +
          'all its digits, or add --rounded if the model was run at the point asked for',
      );
    }
    const point = model.task.pointOf(names, asked < 0 ? numbers : pending.splice(asked, 1)[0]);
    blaming(`${path}: line ${line}`, () => trial.tell(point, value ?? trialValue(filled)));
    return [error ? { point, error } : { point, value: value as number }];
  });

  // Values go first: a learner gives up on a model whose first few calls all fail.
  for (const evaluation of fresh) if ('value' in evaluation) run.add(evaluation);
  for (const evaluation of fresh) if ('error' in evaluation) run.add(evaluation);
  const notes = [`Took ${counted(fresh.length, 'evaluation')} from ${path}`];
  if (filled.length > fresh.length) notes.push(`${filled.length - fresh.length} known already`);
  if (rows.length > filled.length) notes.push(`skipped ${counted(rows.length - filled.length, 'row')} with no value`);
  say(`${notes.join('; ')}.`);
  return fresh.length;
}

/** Stands in for the value of a failed row, so that its point can be checked. */
const trialValue = (rows: TableRow[]): NonNullable<TableRow['value']> =>
  rows.find(({ value }) => Array.isArray(value))?.value ?? 1;
