import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readExpression } from 'frugal-bayes/expression';
import { parseTable, readColumn } from 'frugal-bayes/node';
import { feature, scratch } from './feature.js';

const TERMS = [2, 200] as const;
const ROWS = [100, 100_000] as const;

const formula = (terms: number): string => Array.from({ length: terms }, (_, k) => `(x - ${k})^2 * exp(y)`).join(' + ');
const table = (rows: number): string =>
  `x,y,value\n${Array.from({ length: rows }, (_, i) => [Math.sin(i), Math.cos(i), -i / 7]).join('\n')}`;

export const readingFeatures = [
  feature('`readExpression`, n terms', TERMS, (n) => () => readExpression(formula(n), ['x', 'y'])),
  feature('its `evaluate`, 10,000 times', TERMS, (n) => {
    const { evaluate } = readExpression(formula(n), ['x', 'y']);
    return () => Array.from({ length: 10_000 }, (_, i) => evaluate([i, 1]));
  }),
  feature('`parseTable`, n rows', ROWS, (n) => {
    const text = table(n);
    return () => parseTable(text, { names: ['x', 'y'] });
  }),
  feature('`readColumn`, n rows', ROWS, (n) => {
    const file = join(scratch(), 'data.csv');
    writeFileSync(file, table(n));
    return () => readColumn(file, 'y');
  }),
];
