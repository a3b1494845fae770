// Opens the plots, the report and the playground in Chromium, for what only a browser can tell.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { integrate, measures } from 'frugal-bayes';
import { cornerPlot, htmlReport } from 'frugal-bayes/report';
import { createServer } from 'vite';
import { awkwardPosterior } from './awkward.mjs';
import { LOCAL, launch, open } from './chromium.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'frugal-bayes-pages-'));

/** Runs in the page: the labels that overlap another, or leave their figure. */
function misplacedLabels() {
  return [...document.querySelectorAll('svg[role=img]')].flatMap((svg) => {
    const outer = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll('text')].map((text) => [text.textContent, text.getBoundingClientRect()]);
    // A text's box is taller than its letters, and taller still with an exponent.
    const slack = 4;
    const meet = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
    const isOutside = (a) =>
      a.left < outer.left || a.right > outer.right || a.top < outer.top || a.bottom > outer.bottom;
    return boxes.filter(([, a]) => isOutside(a) || boxes.some(([, b]) => a !== b && meet(a, b))).map(([text]) => text);
  });
}

async function checkFile(browser, name, contents, names) {
  const url = pathToFileURL(join(scratch, name));
  writeFileSync(url, contents);
  const { page, errors, requests } = await open(browser, url.href);
  assert.deepEqual({ errors, requests }, { errors: [], requests: [url.href] });
  assert.equal(await page.locator('script, img, b, parsererror').count(), 0, `${name} has markup that should be text`);
  const text = await page.evaluate(() => document.documentElement.textContent);
  for (const one of names) assert.ok(text.includes(one), `${name} lacks ${one}`);
  assert.deepEqual(await page.evaluate(misplacedLabels), [], `${name} has misplaced labels`);
  console.log(`ok ${name}: no requests, names stay text, no labels overlap`);
}

async function checkPlayground(browser) {
  const server = await (await createServer({ root: 'examples/playground', logLevel: 'warn', server: LOCAL })).listen();
  try {
    const { page, errors } = await open(browser, server.resolvedUrls.local[0]);
    const run = async (kind, formula) => {
      await page.selectOption('[name=kind]', kind);
      await page.fill('[name=formula]', formula);
      for (const [name, value] of Object.entries({ x0: -5, x1: 5, y0: -5, y1: 5, budget: 40, pause: 0 }))
        await page.fill(`[name=${name}]`, String(value));
      await page.click('#run');
      await page.waitForSelector('#status:not([data-state=running])');
      return {
        status: await page.textContent('#status'),
        estimate: Number.parseFloat(await page.textContent('#own-estimate')),
      };
    };
    const evidence = await run('likelihood', '-(x * x + y * y) / 2');
    assert.ok(Math.abs(evidence.estimate - Math.log((2 * Math.PI) / 100)) < 0.1, JSON.stringify(evidence));
    assert.equal(await page.isVisible('#report'), true);
    const integral = await run('integrand', 'cos(x)');
    assert.ok(Math.abs(integral.estimate - 2 * Math.sin(5)) < 0.01, JSON.stringify(integral));
    assert.match((await run('integrand', 'cos(z)')).status, /z is not defined/);
    assert.deepEqual(errors, []);
    console.log('ok playground: a likelihood, an integrand and a slip');
  } finally {
    await server.close();
  }
}

const posterior = await awkwardPosterior();
const integral = await integrate({
  f: ([x, y]) => 1e-200 * Math.exp(x * y),
  over: measures.box([
    [0, 1],
    [0, 2],
  ]),
  maxEvaluations: 32,
  seed: 1,
});
const browser = await launch();
try {
  await checkFile(
    browser,
    'posterior.html',
    htmlReport(posterior, { timing: { modelSeconds: 90, overheadSeconds: 2 } }),
    posterior.names,
  );
  await checkFile(browser, 'integral.html', htmlReport(integral, { title: '<b>One</b>' }), ['<b>One</b>']);
  await checkFile(browser, 'corner.svg', cornerPlot(posterior, { evaluations: true, draws: 4000 }), posterior.names);
  await checkPlayground(browser);
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
