import { describe, expect, test } from 'vitest';
import { compare } from '../../bench/posteriors/compare.js';
import { cholesky } from '../../bench/posteriors/densities.js';
import { random, times } from '../../bench/posteriors/generators.js';
import { score } from '../../bench/posteriors/score.js';
import { standard } from '../../bench/posteriors/standard.js';
import { dot } from '../../src/numerics/matrix.js';

describe('score', () => {
  const { reference } = standard.gauss4(1);
  const { mean, cov, logZ } = reference;
  const factor = cholesky(cov);
  const { normal } = random(1);
  const normals = times(4000, () => times(4, normal));
  const draws = (change = (z) => z) => normals.map(change).map((z) => factor.map((row, i) => mean[i] + dot(row, z)));
  const shifted = draws(([first, ...rest]) => [first + 0.5, ...rest]);

  test('passes exact draws', () => {
    const result = score(reference, { samples: draws(), logZ });
    expect(result).toMatchObject({ ok: true, dLogZ: 0 });
    expect(result.gsKL).toBeLessThan(0.005);
  });

  test('fails draws shifted by half an sd, whose divergence is 1/8', () => {
    const result = score(reference, { samples: shifted, logZ });
    expect(result.ok).toBe(false);
    expect(result.gsKL).toBeCloseTo(0.125, 1);
  });

  test('passes shifted draws once they are weighted back', () => {
    const weights = normals.map(([first]) => Math.exp(-0.5 * first));
    expect(score(reference, { samples: shifted, weights }).ok).toBe(true);
  });

  test('fails the right moments in the wrong shape', () => {
    const result = score(reference, { samples: draws((z) => z.map(Math.sign)) });
    expect(result.gsKL).toBeLessThan(0.005);
    expect(result.ok).toBe(false);
  });

  test.each([0.26, -0.26, Number.NaN])('fails a log evidence that is off by %d', (error) => {
    expect(score(reference, { samples: draws(), logZ: logZ + error }).ok).toBe(false);
  });
});

test('compare charges failed runs to the right answers, against the better peer', () => {
  const run = (evaluations, ok, peer?) => ({
    problem: 'a',
    evaluations,
    cpuSeconds: peer ? 60 : 1,
    claimedConverged: true,
    ok,
    peer,
  });
  const peers = [run(90, true, 'GPry'), run(200, true, 'PyVBMC'), run(5, true, 'dynesty')];
  expect(compare([run(10, true), run(20, false)], peers)).toEqual({
    right: 0.5,
    falselyConverged: 0.5,
    fewer: expect.closeTo(3),
    faster: expect.closeTo(30),
  });
});
