import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readColumn, readSquare } from '../../src/node/data.js';
import { scratch } from './helpers.js';

const saved = (text) => join(scratch({ 'data.csv': text }), 'data.csv');

test.each([
  ['t,y\n0,1.5\n1,\n2,-2000', 'y'],
  ['\ufeffRun 3, y\r\n\r\nt;Y [mg/L]\r\n0;1,5\r\n1;#N/A\r\n2;−2.000,0\r\n;\r\n', 'y'],
  ['# y\n# t y\n0 1.5e0\n1  nan\n2\t-2D3\n', 'y'],
  ['"","t","y"\n"1",0,1.5\n"2",1,NA\n"3",2,"-2,000.0"', 'y'],
  ['site\ty\nNo. 1, 2nd visit\t1.5\nB\t\nC\t-2000', 'y'],
  ['time,"y, net"\n2024-01-02 10:00,1.5\n2024-01-03 10:00,\n2024-01-04 10:00,-2000', 'y, net'],
  ['t,850\n0,1.5\n850,\n2,-2000', '850'],
  ['t,y\nh,\n0,1.5\n1,\n2,-2000\nMeasured in May', 'y'],
  ['site,t,y\n,h,mg/L\nA,0,1.5\nB,,\nC,2,-2000', 'y'],
  ['0,1.5\n1,NA\n2,-2000', 2],
  ['t,y\n0,1.5\n1,NA\n2,-2000', 2],
  ['1.5\nnan\n-2000\n', undefined],
  ['y\n1.5\n""\n-2000\n', undefined],
  ['y\n1,5\nNA\n-2000\n', 'y'],
])('reads %j', (text, column) => expect(readColumn(saved(text), column)).toEqual([1.5, Number.NaN, -2000]));

test.each([
  ['t,y\n0,1\n1,<0.5', 'y', /line 3: "<0.5" is not a number/],
  ['t,y\n0,1', 'z', /no column "z"; its headings are \["t", "y"\]/],
  ['t,y\n0,1', undefined, /2 columns; say which/],
  ['t,y,y\n0,1,2', 'y', /2 columns are headed/],
  ['t,y\n0,1,5\n1,2,5', 'y', /decimal commas/],
  ['t;y\n0;1.234', 'y', /may be 1.234 or 1234; .*decimal: /],
  ['t y sd\n0 1 1\n1 1\n2 1 1', 'y', /line 3 has 2 of 3 cells/],
  ['t,y\n0,1\n1,2\nTotal,3', 'y', /line 4 .*"Total"/],
  ['t,y\n', 'y', /no numbers/],
  ['y\n#DIV/0!\n1\n2', undefined, /line 2: "#DIV\/0!" is not a number/],
  ['y\n<0.5\n1\n2', 1, /line 2: "<0.5" is not a number/],
  ['４．９\n1\n2', undefined, /line 1: "４．９" is not a number/],
  ['t,y\n#REF!,#REF!\n1,2', 'y', /line 2: "#REF!" is not a number/],
  ['t,y\n-,-\n1,2', 'y', /line 2 has only dashes/],
])('refuses %j', (text, column, message) => expect(() => readColumn(saved(text), column)).toThrow(message));

test.each([
  '2,0.5,\n0.5,3,',
  '2 0.5\n0.5 3',
  'a,b\n2,0.5\n0.5,3',
  ',0,1\n0,2,0.5\n1,0.5,3',
  '0,1\n2,0.5\n0.5,3',
  '"";"a";"b"\n"a";2;0,5\n"b";0,5;3',
])('reads the matrix %j', (text) =>
  expect(readSquare(saved(text))).toEqual([
    [2, 0.5],
    [0.5, 3],
  ]),
);

test('a matrix with a row missing is refused', () => expect(() => readSquare(saved('1,0,0\n0,1,0'))).toThrow(/square/));
