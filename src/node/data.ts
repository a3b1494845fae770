// Measured data in a table: a column, or a matrix.
import { checkChoice, checkInteger, checkKeys, show } from '../numerics/checks.js';
import {
  checkQuotes,
  checkWidth,
  columnsCalled,
  DELIMITERS,
  findDecimalMark,
  headingsOf,
  isComment,
  type Line,
  MISSING,
  readNumber,
  split,
} from './cells.js';
import { blaming, SetupError } from './errors.js';
import { readText } from './files.js';

export interface DataOptions {
  /** The decimal mark, for a table whose numbers do not show it. */
  decimal?: '.' | ',';
}

interface Grid {
  delimiter: string[];
  lines: Line[];
  /** The usual number of cells in a row of numbers. */
  width: number;
}

/** What spreadsheets have below their data. */
const SUMMARY = /^(?:(?:grand |sub-?)?totals?|sum|mean|average):?$/i;

const isNumber = (cell: string): boolean => (readNumber(cell, '.') ?? readNumber(cell, ',')) !== undefined;
const isNumeric = (line: Line): boolean => !isComment(line) && line.cells.some(isNumber);

/** A spreadsheet's error, such as #DIV/0! or Err:502. */
const SHEET_ERROR = /^(?:#[A-Z\d/]+[!?]|Err:\d+)$/;

/** A number, or what stands in the place of one and so is no heading or unit: an error, a limit, or wide digits. */
const isDatum = (cell: string): boolean =>
  SHEET_ERROR.test(cell) || isNumber(cell.normalize('NFKC').replace(/^[<>~≤≥]=?\s*/, ''));

/** A comment, or text that is not divided as the rows are. */
const isAside = (line: Line, { width }: Grid): boolean =>
  isComment(line) || (width > 1 && line.cells.length === 1 && !isNumeric(line) && !MISSING.test(line.cells[0]));

/** Whether the first row has no number, and text where the second has one. */
const isUnits = ([first, second]: Line[]): boolean =>
  second !== undefined &&
  first.cells.length > 1 &&
  !first.cells.some(isDatum) &&
  first.cells.some((cell, k) => !MISSING.test(cell) && !isNumber(cell) && isNumber(second.cells[k] ?? ''));

const middle = (numbers: number[]): number => numbers.sort((a, b) => a - b)[numbers.length >> 1];

/**
 * The table as each delimiter splits it. The likeliest is first: it leaves numbers in the most rows and in the largest
 * share of a row, and then the most rows of one width.
 */
function gridsOf(text: string): Grid[] {
  let fault: unknown;
  const grids = DELIMITERS.flatMap((delimiter) => {
    try {
      // pandas writes the blank of a lone column as "".
      const lines = split(text.replace(/^""$/gm, 'NA'), delimiter);
      const rows = lines.filter(isNumeric).map(({ cells }) => cells);
      if (rows.length === 0) return [];
      const filled = lines.reduce((most, { cells }) => Math.max(most, cells.findLastIndex(Boolean) + 1), 0);
      const width = Math.min(filled, middle(rows.map(({ length }) => length)));
      const share = middle(
        rows.map((cells) => cells.filter(isNumber).length / cells.filter((cell) => !MISSING.test(cell)).length),
      );
      return {
        delimiter,
        lines,
        width,
        fit: share * rows.length,
        even: lines.filter(({ cells }) => cells.length === width).length,
      };
    } catch (error) {
      fault ??= error;
      return [];
    }
  });
  if (grids.length > 0) return grids.sort((a, b) => b.fit - a.fit || b.even - a.even || b.width - a.width);
  throw fault ?? new SetupError('there are no numbers in it');
}

/** The cells of some columns as numbers, with NaN for those that are blank or marked as missing. */
function numbersIn(
  rows: Line[],
  columns: number[],
  { delimiter }: Grid,
  width: number,
  { decimal }: DataOptions,
): number[][] {
  if (rows[0]?.cells.every((cell) => cell === '-' || cell === '')) {
    throw new SetupError(
      `line ${rows[0].line} has only dashes, which may be units or missing data; remove it, or write NA`,
    );
  }
  for (const row of rows) {
    const summary = row.cells.find((cell) => SUMMARY.test(cell));
    if (summary)
      throw new SetupError(
        `line ${row.line} looks like a ${show(summary)} and not a datum; remove it, or start it with "# "`,
      );
    checkQuotes(row, delimiter[0], 1);
    checkWidth(row, width, delimiter[0]);
    if (delimiter.includes(' ') && row.cells.length < width) {
      throw new SetupError(`line ${row.line} has ${row.cells.length} of ${width} cells; write NA for a missing one`);
    }
  }
  const places = rows.map(({ line, cells }) => columns.map((index) => ({ line, cell: cells[index] ?? '' })));
  const mark = decimal ?? findDecimalMark(places.flat(), delimiter[0], 'decimal: "." or decimal: ","');
  return places.map((row) =>
    row.map(({ line, cell }) => {
      const number = MISSING.test(cell) ? Number.NaN : readNumber(cell, mark);
      if (number !== undefined) return number;
      throw new SetupError(
        `line ${line}: ${show(cell)} is not a number with the decimal mark ${show(mark)}; leave a missing datum blank, or write NA`,
      );
    }),
  );
}

function underHeading(grids: Grid[], name: string, options: DataOptions): number[] {
  for (const grid of grids) {
    // A title or a comment may hold the name too, so the header is the last such row before the numbers.
    const headers = grid.lines.flatMap(({ cells }, row) => {
      const headings = headingsOf(cells, grid.delimiter, [name]);
      const columns = columnsCalled(name, headings, [name]);
      return columns.length > 0 ? { row, cells, headings, columns } : [];
    });
    if (headers.length === 0) continue;
    const start = grid.lines.findIndex((line, row) => row > headers[0].row && isNumeric(line));
    const { row, cells, headings, columns } = headers.findLast(({ row }) => row < start) ?? headers[0];
    if (columns.length > 1)
      throw new SetupError(`${columns.length} columns are headed ${show(name)}; rename all but one`);
    const rows = grid.lines.slice(row + 1).filter((line) => !isAside(line, grid) && line.cells.join() !== cells.join());
    return numbersIn(isUnits(rows) ? rows.slice(1) : rows, columns, grid, headings.length, options).flat();
  }
  const [{ lines, width }] = grids;
  const header = lines.find(({ cells }) => cells.length >= width && !cells.every(isNumber));
  const choices = header ? `its headings are ${show(header.cells)}` : 'it has no header';
  throw new SetupError(`there is no column ${show(name)}; ${choices}. Give one, or a column's number from 1`);
}

/** The rows from the first that holds data, and the grid that they are of. */
function body(grids: Grid[], { decimal }: DataOptions): { grid: Grid; rows: Line[] } {
  const [grid] = grids.filter(({ delimiter }) => delimiter[0] !== decimal);
  if (!grid) throw new SetupError('with decimal commas, separate the columns by semicolons');
  const lines = grid.lines.filter((line) => !isAside(line, grid));
  const isData = (line: Line): boolean => line.cells.some(isDatum) || line.cells.every((cell) => MISSING.test(cell));
  const first = lines.findIndex((line) => isData(line) && line.cells.length >= grid.width);
  return { grid, rows: lines.slice(first) };
}

function reading<Data>(path: string, options: DataOptions, read: (grids: Grid[]) => Data): Data {
  checkKeys('options', options, ['decimal']);
  checkChoice('decimal', options.decimal ?? '.', ['.', ',']);
  const text = readText(path);
  return blaming(path, () => read(gridsOf(text)));
}

/**
 * A column of a CSV file or the like, by its heading or its number from 1. It may be left out if there is only one.
 * A datum that is blank or `NA` is NaN, which `likelihoods` take as missing.
 */
export const readColumn = (path: string, column?: string | number, options: DataOptions = {}): number[] =>
  reading(path, options, (grids) => {
    if (typeof column === 'string') return underHeading(grids, column, options);
    const { grid, rows } = body(grids, options);
    if (column === undefined && grid.width > 1) {
      throw new SetupError(`it has ${grid.width} columns; say which, by its heading or its number from 1`);
    }
    return numbersIn(rows, [checkInteger('column', column ?? 1, 1, grid.width) - 1], grid, grid.width, options).flat();
  });

/** A square table, less any headings of its rows and columns. */
export const readSquare = (path: string, options: DataOptions = {}): number[][] =>
  reading(path, options, (grids) => {
    const { grid, rows: all } = body(grids, options);
    // pandas heads both with 0, 1, 2, …, and leaves the corner blank. Without the index, one row too many is left.
    const isHeader = all[0].cells[0] === '' || all.length === grid.width + 1;
    const rows =
      isHeader && all[0].cells.filter(Boolean).every((cell, k, cells) => Number(cell) === Number(cells[0]) + k)
        ? all.slice(1)
        : all;
    const skipped = grid.width - rows.length;
    if (skipped !== 0 && (skipped !== 1 || (rows === all && rows.every(({ cells }) => isNumber(cells[0]))))) {
      throw new SetupError(`it has ${rows.length} rows and ${grid.width} columns, and must be square`);
    }
    return numbersIn(
      rows,
      rows.map((_, k) => skipped + k),
      grid,
      grid.width,
      options,
    );
  });
