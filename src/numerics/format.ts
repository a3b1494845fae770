/** Digits shown of a number whose error is zero or unknown. */
const DEFAULT_DIGITS = 4;

/** `value`, down to the first digit of its `error`, and further if that digit is a 1 or a 2. */
export function withError(value: number, error: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (!(error > 0 && error < Infinity)) return String(Number(value.toPrecision(DEFAULT_DIGITS)));
  const place = Math.floor(Math.log10(error / 3));
  const size = Math.max(Math.abs(value), error);
  if (size >= 1e-3 && size < 1e7 && place > -16) return value.toFixed(Math.max(0, -place)).replace(/^-(?=[0.]*$)/, '');
  const digits = Math.floor(Math.log10(Math.abs(value))) - place;
  return digits < 0 ? '0' : value.toExponential(Math.min(16, digits));
}
