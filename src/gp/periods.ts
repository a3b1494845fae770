// The likelihood has a narrow peak at each plausible period, so the search needs to start on the right one.
import { dot } from '../numerics/matrix.js';
import { average } from './hyperpriors.js';

/** Frequencies tried for each cycle over the whole span. */
const OVERSAMPLING = 8;
const PEAKS = 5;
/** The strongest line of a periodic signal may be its second or third harmonic. */
const MULTIPLES = [1, 2, 3];

/** Periods at the highest peaks of the periodogram of y against t, after a straight line is taken out. */
export function likelyPeriods(t: Float64Array, y: Float64Array): number[] {
  const [times, values] = [t, y].map((list) => {
    const centre = average(list);
    return list.map((value) => value - centre);
  });
  const span = Math.max(...t) - Math.min(...t);
  if (span === 0) return [];
  const slope = dot(times, values) / dot(times, times);
  // Up to half a cycle for each distinct time, which is Nyquist's limit if they are evenly spaced.
  const count = Math.floor((OVERSAMPLING * new Set(t).size) / 2);
  const [real, imaginary] = [new Float64Array(count), new Float64Array(count)];
  for (const [i, time] of times.entries()) {
    const angle = (2 * Math.PI * time) / (OVERSAMPLING * span);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    for (let j = 0, a = values[i] - slope * time, b = 0; j < count; j++) {
      real[j] += a;
      imaginary[j] += b;
      const turned = a * cos - b * sin;
      b = a * sin + b * cos;
      a = turned;
    }
  }
  const power = real.map((a, j) => Math.hypot(a, imaginary[j]));
  return [...power.keys()]
    .filter((j) => power[j] > power[j - 1] && power[j] >= power[j + 1])
    .sort((a, b) => power[b] - power[a])
    .slice(0, PEAKS)
    .flatMap((j) => MULTIPLES.map((multiple) => (multiple * OVERSAMPLING * span) / j));
}
