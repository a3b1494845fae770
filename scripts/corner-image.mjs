// Draws the README's corner plot from a run of the puromycin example.
import { writeFileSync } from 'node:fs';
import { infer } from 'frugal-bayes';
import { cornerPlot } from 'frugal-bayes/report';
import model from '../examples/puromycin/model.mjs';

const PATH = 'docs/images/corner.svg';
const labels = { Vmax: 'Vmax (counts/min²)', K: 'K (ppm)', sigma: 'σ (counts/min²)' };

const posterior = await infer(model);
if (!posterior.converged) throw new Error(`the example did not converge: ${posterior.stopReason}`);
writeFileSync(PATH, `${cornerPlot(posterior, { labels, evaluations: true, draws: 400_000 })}\n`);
console.log(`Wrote ${PATH}, from ${posterior.evaluations} evaluations.`);
