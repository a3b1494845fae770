// Error against evaluations on the Gaussian-mixture evidences, for every method that is meant for them.

import { writeFileSync } from 'node:fs';
import { componentsOf } from '../../src/distributions/measures.js';
import { infer, priors } from '../../src/index.js';
import { Gaussian } from '../../src/numerics/gaussian.js';
import { fromRows } from '../../src/numerics/matrix.js';
import { logRangeOf } from '../../src/report/svg/axis.js';
import { figureWithKeys, KEY_LINE, type Panel, panels } from '../../src/report/svg/figure.js';
import { GREY, line, type Pixel, SERIES } from '../../src/report/svg/marks.js';
import type { Problem } from './problem.js';
import { geometricMean, run } from './run.js';
import { EVIDENCES } from './standard.js';

const BUDGETS = [16, 32, 64, 128, 256];
const METHODS = ['auto', 'wsabi-l', 'bbq', 'bmc', 'infer', 'ais', 'monte-carlo'] as const;

/** `infer` takes independent priors, so it works on the whitened coordinates. It stops early if it converges. */
async function inferError({ over, f, exact }: Problem, maxEvaluations: number, seed: number): Promise<number> {
  const [{ mean, cov }] = componentsOf(over) ?? [];
  const prior = Gaussian.exact({ mean, cov });
  const { logEvidence } = await infer({
    parameters: Object.fromEntries(mean.map((_, k) => [`z${k}`, priors.normal(0, 1)])),
    logLikelihood: (z) => Math.log(f(Array.from(prior.colour(fromRows([Object.values(z)])).data))),
    maxEvaluations,
    seed,
  });
  return Math.abs(Math.exp(logEvidence.value) / exact - 1);
}

export async function evidence(seeds: readonly number[], only?: readonly string[], file?: string): Promise<void> {
  const methods = METHODS.filter((method) => only?.includes(method) ?? true);
  const styles = [...SERIES, { stroke: GREY }].map((style) => ({ ...style, 'stroke-width': 1.5 }));
  const list: Panel[] = [];
  for (const problem of EVIDENCES) {
    console.log(`\n${problem.name.padEnd(16)}${BUDGETS.map((n) => String(n).padStart(9)).join('')}`);
    const curves: number[][] = [];
    for (const method of methods) {
      const curve: number[] = [];
      for (const n of BUDGETS) {
        const errors = seeds.map((seed) =>
          method === 'infer' ? inferError(problem, n, seed) : run(problem, n, seed, { method }).error,
        );
        curve.push(geometricMean(await Promise.all(errors)));
      }
      console.log(method.padEnd(16) + curve.map((error) => error.toExponential(1).padStart(9)).join(''));
      curves.push(curve);
    }
    list.push({
      x: { label: `Evaluations (${problem.name})`, log: true, range: [14, 290] },
      y: { label: 'Relative error', log: true, range: logRangeOf(curves.flat()) },
      draw: (px, py) =>
        curves.map((curve, m) =>
          line(
            curve.map((error, i): Pixel => [px(BUDGETS[i]), py(error)]),
            styles[m],
          ),
        ),
    });
  }
  const keys = methods.map((label, m) => ({ label, symbol: line(KEY_LINE, styles[m]) }));
  if (file) writeFileSync(file, figureWithKeys('Error of the evidence', panels(list, 230, 220), keys));
}
