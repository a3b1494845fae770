// Textbook routines on rows, as an independent route to what the core computes.
export const build = (rows, columns, entry) =>
  Array.from({ length: rows }, (_, i) => Array.from({ length: columns }, (_, j) => entry(i, j)));

export const transposed = (a) => build(a[0]?.length ?? 0, a.length, (i, j) => a[j][i]);

export function times(a, b) {
  return build(a.length, b[0]?.length ?? 0, (i, j) => {
    let total = 0;
    for (let k = 0; k < b.length; k++) total += a[i][k] * b[k][j];
    return total;
  });
}

export function naiveCholesky(a) {
  const lower = build(a.length, a.length, () => 0);
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = a[i][j];
      for (let k = 0; k < j; k++) rest -= lower[i][k] * lower[j][k];
      lower[i][j] = i === j ? Math.sqrt(rest) : rest / lower[j][j];
    }
  }
  return lower;
}

/** The largest difference between two lists or lists of rows; infinite if their sizes differ, and NaN if one has NaN. */
export function distance(a, b) {
  const [left, right] = [a, b].map((list) =>
    typeof list[0] === 'object' ? list.flatMap((entries) => Array.from(entries)) : list,
  );
  let most = left.length === right.length ? 0 : Infinity;
  for (let i = 0; i < left.length; i++) most = Math.max(most, Math.abs(left[i] - right[i]));
  return most;
}
