import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { InferenceLearner, priors } from '../../src/index.js';
import { exportFiles, exportFormats, htmlReport, resultFromJSON } from '../../src/report/index.js';
import { converged, integral, ODD, priorOnly, unfinished } from './results.js';

const posterior = await converged();
const draws = posterior.draws(50).map((draw) => [draw.a, draw[ODD]]);
const files = (format, result = posterior) => exportFiles(result, format, { draws: 50 });
const numbers = (text, delimiter) => parse(text, { delimiter, comment: '#', cast: true });

function expectLogPosterior(column) {
  const prior = (x) => -Math.log(6) - (x / 1e-6) ** 2 / 2 - Math.log(1e-6 * Math.sqrt(2 * Math.PI));
  expect(column).toEqual(
    draws.map(([a, x]) => expect.closeTo(prior(x) - a ** 2 / 2 - ((x - 3e-9) / 4e-10) ** 2 / 2, 0)),
  );
}

test('CSV has the draws to the last digit, and the log posterior', () => {
  const [header, ...rows] = numbers(files('csv')['draws.csv'], ',');
  expect(header).toEqual(['a', `'${ODD}`, 'logPosterior']);
  expect(rows.map((row) => row.slice(0, 2))).toEqual(draws);
  expectLogPosterior(rows.map((row) => row[2]));
});

test('GetDist has weights, minus the log posterior, names and bounds', () => {
  const chain = files('getdist');
  const rows = numbers(chain['getdist.txt'], ' ');
  expect(rows.map(([weight, , ...draw]) => [weight, draw])).toEqual(draws.map((draw) => [1, draw]));
  expectLogPosterior(rows.map((row) => -row[1]));
  expect(chain['getdist.ranges']).toBe('a 0 6\ntext_b_σ_x_y N N\n');
  expect(chain['getdist.paramnames']).toBe('a a\ntext_b_σ_x_y \\mathrm{=</text><b>\\ σ\\ ,\\ x\\ y}\n');
  expect(files('getdist', priorOnly({ φ: priors.periodic(0, 7) }))['getdist.ranges']).toBe('φ 0 7 periodic\n');
});

test('ArviZ has one chain', () => {
  const { posterior: variables, sample_stats } = JSON.parse(files('arviz')['arviz.json']);
  expect(Object.values(variables)).toEqual([0, 1].map((k) => [draws.map((draw) => draw[k])]));
  expectLogPosterior(sample_stats.lp[0]);
});

test('Stan CSV has its settings, and comments after the draws', () => {
  const text = files('stan')['stan.csv'];
  const [header, ...rows] = numbers(text, ',');
  expect(header).toEqual(['lp__', 'accept_stat__', 'a', 'text_b_σ_x_y']);
  expect(rows.map((row) => row.slice(2))).toEqual(draws);
  expectLogPosterior(rows.map((row) => row[0]));
  expect(text).toMatch(/# num_samples = 50\n.*\n(#.*\n){3}$/s);
});

test('names that a format forbids are changed, and stay distinct', () => {
  const names = ['a b', 'a_b', 'a.b', 'chain', 'lp__', '2x', '?', 'logPosterior', 'm/s', 'constructor'];
  const odd = priorOnly(Object.fromEntries(names.map((name) => [name, [0, 1]])));
  expect(numbers(files('stan', odd)['stan.csv'], ',')[0].slice(2).join()).toBe(
    'a_b_2,a_b,a_b_3,chain_2,lp,p2x,p,logPosterior,m_s,constructor',
  );
  expect(Object.keys(JSON.parse(files('arviz', odd)['arviz.json']).posterior).join()).toBe(
    'a b,a_b,a.b,chain_2,lp__,2x,?,logPosterior,m_s,constructor',
  );
  expect(numbers(files('csv', odd)['draws.csv'], ',')[0]).toEqual([...names, 'logPosterior_2']);
});

test('chains say if the run did not converge, and with no value their density is the prior', () => {
  expect(files('getdist', unfinished())['getdist.txt']).toContain('NOT CONVERGED');
  expect(files('stan', unfinished())['stan.csv']).toContain('NOT CONVERGED');
  const [, [, density]] = numbers(files('csv', priorOnly({ x: [0, 2] }))['draws.csv'], ',');
  expect(density).toBeCloseTo(-Math.log(2), 12);
});

test('every format, and the report, says when the log posterior leaves out a joint prior', () => {
  const joint = new InferenceLearner({ parameters: { x: [0, 2] }, logPrior: ({ x }) => -x, seed: 1 }).result();
  const mention = /logPrior|joint.?prior/i;
  for (const format of ['csv', 'getdist', 'arviz', 'stan']) {
    expect(Object.values(files(format, joint)).join()).toMatch(mention);
    expect(Object.values(files(format)).join()).not.toMatch(mention);
  }
  expect(htmlReport(joint)).toMatch(mention);
  expect(htmlReport(priorOnly())).not.toMatch(mention);
});

test('a result loaded from its JSON exports the same files', async () => {
  for (const result of [posterior, unfinished(), priorOnly(), await integral()]) {
    const loaded = resultFromJSON(JSON.parse(files('json', result)['result.json']));
    for (const format of exportFormats(result).filter((format) => format !== 'json')) {
      expect(files(format, loaded)).toEqual(files(format, result));
    }
  }
});

test("an integral's CSV is its quadrature rule", async () => {
  const result = await integral({ method: 'bayes-hermite' });
  const [header, ...rows] = numbers(files('csv', result)['nodes.csv'], ',');
  expect(header).toEqual(['x[0]', 'x[1]', 'f', 'weight']);
  expect(rows.reduce((total, [, , f, weight]) => total + f * weight, 0)).toBeCloseTo((Math.E - 1) ** 2, 1);
  expect(() => exportFiles(result, 'getdist')).toThrow('format must be one of "json", "csv"');
});

test('bad input is refused with the fix', () => {
  expect(() => exportFiles(posterior.toJSON(), 'csv')).toThrow('load it with resultFromJSON');
  expect(() => exportFiles(Promise.resolve(), 'csv')).toThrow('await it');
  expect(() => exportFiles(posterior, 'csv', { draw: 5 })).toThrow('did you mean "draws"');
  expect(() => exportFiles(posterior, 'csv', { draws: 1e9 })).toThrow('draws must be a whole number from 1 to');
});
