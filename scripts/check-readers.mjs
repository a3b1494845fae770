// Loads real exports in GetDist, ArviZ, CmdStanPy and pandas, and compares what they find with the posterior's summary.
//
//   micromamba create -y -p ./build/readers -c conda-forge getdist arviz cmdstanpy
//   node scripts/check-readers.mjs ./build/readers/bin/python
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { infer } from 'frugal-bayes';
import { exportFiles, exportFormats } from 'frugal-bayes/report';
import model from '../examples/puromycin/model.mjs';
import { awkwardPosterior } from './awkward.mjs';

const [python = 'python3'] = process.argv.slice(2);
/** The readers get the very draws that the summary is of, so only rounding separates them. In standard deviations. */
const TOLERANCE = 1e-4;

function check(title, posterior, directory) {
  const files = exportFormats(posterior).flatMap((format) => Object.entries(exportFiles(posterior, format)));
  for (const [name, text] of files) writeFileSync(join(directory, name), text);
  const output = execFileSync(python, ['scripts/readers.py', directory], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const summaries = Object.values(posterior.summary());
  const [first] = posterior.draws(1);
  const logPosterior = posterior.logPrior(first) + posterior.surrogate(first).mean;
  for (const [reader, found] of Object.entries(JSON.parse(output.trim().split('\n').at(-1)))) {
    assert.equal(found.means.length, summaries.length, `${reader} found another number of parameters`);
    const gaps = summaries.flatMap(({ mean, sd }, k) => [(found.means[k] - mean) / sd, found.sds[k] / sd - 1]);
    const worst = Math.max(...gaps.map(Math.abs));
    assert.ok(worst < TOLERANCE, `${reader} differs by ${worst} sd: ${JSON.stringify(found)}`);
    assert.ok(
      Math.abs(found.logPosterior - logPosterior) < 1e-6,
      `${reader} has log posterior ${found.logPosterior}, not ${logPosterior}`,
    );
    if (found.bounds) {
      const bounds = Object.values(posterior.priors).map(({ lower, upper }) =>
        [lower, upper].map((end) => (Number.isFinite(end) ? end : null)),
      );
      assert.deepEqual(found.bounds, bounds);
    }
    console.log(`ok ${title}, ${reader}: means and sds within ${worst.toExponential(0)} sd`);
  }
}

const scratch = mkdtempSync(join(tmpdir(), 'frugal-bayes-readers-'));
try {
  check('puromycin', await infer(model), scratch);
  check('awkward names', await awkwardPosterior(), scratch);
} finally {
  rmSync(scratch, { recursive: true });
}
