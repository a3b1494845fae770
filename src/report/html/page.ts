// The parts of a page, and the page around them.
import { type Content, element, Markup, render } from '../markup.js';

const STYLE = `
body { margin: 2rem auto 4rem; max-width: 56rem; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff }
h1 { font-size: 1.6rem; margin-bottom: 1rem }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .6rem; padding-bottom: .2rem; border-bottom: 1px solid #ccc; break-after: avoid }
h1, p, li, td, th { overflow-wrap: break-word }
.verdict { padding: .2rem 1rem; border-left: .35rem solid #0072b2; background: #eef5fa }
.verdict.doubtful { border-color: #d55e00; background: #fdf1e8 }
.scrolls { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; text-align: left; vertical-align: top; border-bottom: 1px solid #e4e4e4; max-width: 26rem; white-space: pre-wrap }
thead th { border-bottom-color: #222 }
tbody th { font-weight: 500 }
.numbers td, .numbers thead th + th { text-align: right; white-space: nowrap }
figure { margin: 1rem calc(50% - 50vw + 1.5rem); break-inside: avoid }
figcaption { max-width: 56rem; margin: 0 auto }
@media print { figure { margin: 1rem 0 } }
figure > svg { display: block; max-width: 100%; height: auto; margin: 0 auto }
figcaption, .note { color: #555; font-size: .9rem }
`;

/** Even if the page held something that could fetch or run, the browser would refuse. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

export const paragraph = (...content: Content[]): Markup => element('p', {}, content);

export const note = (content: Content): Markup => element('p', { class: 'note' }, content);

export const section = (heading: string, ...content: Content[]): Markup =>
  element('section', {}, element('h2', {}, heading), content);

/** `svg` is the output of one of the plots. */
export const plate = (svg: string, caption: string): Markup =>
  element('figure', {}, new Markup(svg), element('figcaption', {}, caption));

/** The first cell of each row is its heading. */
export function table(headings: readonly string[], rows: readonly (readonly Content[])[], kind?: 'numbers'): Markup {
  const head =
    headings.length > 0 &&
    element(
      'thead',
      {},
      element(
        'tr',
        {},
        headings.map((heading) => element('th', { scope: 'col' }, heading)),
      ),
    );
  const body = rows.map(([first, ...rest]) =>
    element(
      'tr',
      {},
      element('th', { scope: 'row' }, first),
      rest.map((cell) => element('td', {}, cell)),
    ),
  );
  return element('div', { class: 'scrolls' }, element('table', { class: kind }, head, element('tbody', {}, body)));
}

export function verdict(
  isSound: boolean,
  headline: string,
  sentences: readonly string[],
  warnings: readonly string[],
): Markup {
  const list =
    warnings.length > 0 &&
    element(
      'ul',
      {},
      warnings.map((warning) => element('li', {}, warning)),
    );
  const [first, ...rest] = sentences;
  const kind = isSound ? 'verdict' : 'verdict doubtful';
  return element(
    'div',
    { class: kind },
    paragraph(element('strong', {}, headline), ' ', first),
    rest.map((one) => paragraph(one)),
    list,
  );
}

export const page = (title: string, ...content: Content[]): string => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
${render(element('title', {}, title))}
<style>${STYLE}</style>
</head>
${render(element('body', {}, element('h1', {}, title), content))}
</html>
`;
