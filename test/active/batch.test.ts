import fc from 'fast-check';
import { inverse, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { believeInPlace, selectBatch } from '../../src/active/batch.js';
import { argmax, fromRows, vector } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';

const variances = ({ covariance: { rows, data } }) => vector(rows, (j) => data[j * rows + j]);
const beliefOf = (rows) => ({ covariance: fromRows(rows), noise: new Float64Array(rows.length) });

test('a batch is what solving afresh after each choice would give', () => {
  const property = fc.property(fc.nat(), fc.subarray([0, 3, 7]), (seed, pending) => {
    const random = new Random(seed);
    const root = Matrix.from1DArray(10, 10, random.normals(100));
    const prior = root.mmul(root.transpose());
    const noise = vector(10, () => random.uniform());
    const all = [...noise.keys()];
    const given = (taken: number[]) => {
      if (taken.length === 0) return prior;
      const cross = prior.selection(all, taken);
      const gram = prior.selection(taken, taken).add(Matrix.diag(taken.map((j) => noise[j])));
      return prior.clone().sub(cross.mmul(inverse(gram)).mmul(cross.transpose()));
    };
    const taken: number[] = [...pending];
    for (let n = 0; n < 4; n++)
      taken.push(
        argmax(
          given(taken)
            .diag()
            .map((value, j) => (taken.includes(j) ? -1 : value)),
        ),
      );

    const belief = { covariance: fromRows(prior.to2DArray()), noise };
    const chosen = selectBatch(belief, variances, 4, pending);
    expect(chosen).toEqual(taken.slice(pending.length));
    believeInPlace(belief, chosen[3]);
    for (const [at, entry] of given(taken).to1DArray().entries())
      expect(belief.covariance.data[at]).toBeCloseTo(entry, 8);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test('candidates that are pending, chosen or without a score are passed over', () => {
  const belief = beliefOf(Matrix.eye(5).to2DArray());
  expect(selectBatch(belief, () => [Number.NaN, 1, -Infinity, 3, 2], 5, [3])).toEqual([4, 1]);
  expect(selectBatch(belief, variances, 0)).toEqual([]);
});

test('an exact copy of a chosen candidate leaves the belief finite', () => {
  const belief = beliefOf([
    [2, 2, 0],
    [2, 2, 0],
    [0, 0, 1],
  ]);
  expect(selectBatch(belief, variances, 4)).toEqual([0, 2, 1]);
  expect([...belief.covariance.data]).toEqual(Array(9).fill(0));
});
