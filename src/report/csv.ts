/** Text that a spreadsheet would take for a formula; the full-width signs count in some. */
const FORMULA = /^(?=\s*[=+\-@＝＋－＠])/;

function cell(value: unknown): string {
  if (typeof value !== 'string') return String(value ?? '');
  // A spreadsheet may split at semicolons or tabs whatever the quotes say, so what follows one is escaped too.
  const text = value.replace(/[^;\t\r\n]+/g, (part) => part.replace(FORMULA, "'"));
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** RFC 4180, with line feeds. Numbers keep all their digits, and text stays text in a spreadsheet. */
export const csvText = (rows: readonly (readonly unknown[])[]): string =>
  rows.map((row) => `${row.map(cell).join(',')}\n`).join('');
