import { compileKernel } from '../../src/kernels/compile.js';
import { kernels } from '../../src/kernels/kernels.js';
import { type Matrix, matrix } from '../../src/numerics/matrix.js';
import { Random } from '../../src/numerics/random.js';
import { begin, put, reserve, triangleLength } from '../../src/wasm/arena.js';
import { core } from '../../src/wasm/core.js';
import { type Program, reserveScratch } from '../../src/wasm/kernels.js';
import { bestTimes, figure, ratio, table } from './timing.js';

const N = 500;
const DIMENSIONS = [2, 8, 16];
const KERNELS = {
  squaredExponential: kernels.squaredExponential(),
  matern12: kernels.matern12(),
  matern32: kernels.matern32(),
  matern52: kernels.matern52(),
  rationalQuadratic: kernels.rationalQuadratic(),
  periodic: kernels.periodic(),
  polynomial: kernels.polynomial({ degree: 3 }),
  'sum of two': kernels.sum(kernels.squaredExponential(), kernels.matern32()),
  'product of two': kernels.product(kernels.squaredExponential(), kernels.matern32()),
};

/** The first half of `factorKernel`: inputs copied in, and the lower triangle left where it would be factored. */
function build(program: Program, { rows: n, columns: d, data }: Matrix, noise: Float64Array): void {
  begin();
  const [triangle, free] = [reserve(triangleLength(n)), reserveScratch(program, d)];
  core().gramKernel(triangle, put(program.code), put(data), n, d, put(noise), 0, free);
}

/** The lower triangle of the squared exponential's matrix, from points already divided by their lengthscales. */
function plainBuild({ rows: n, columns: d, data }: Matrix, out: Float64Array): void {
  for (let i = 0, at = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      let square = 0;
      for (let k = 0; k < d; k++) {
        const difference = data[i * d + k] - data[j * d + k];
        square += difference * difference;
      }
      out[at++] = Math.exp(-0.5 * square);
    }
  }
}

export function benchKernels(): void {
  const [noise, out] = [new Float64Array(N), new Float64Array((N * (N + 1)) / 2)];
  const columns = DIMENSIONS.map((d) => {
    const x = matrix(N, d, new Random(d).normals(N * d));
    const builds = Object.entries(KERNELS).map(([name, kernel]) => {
      const { program } = compileKernel(kernel, d);
      return [name, () => build(program, x, noise)] as const;
    });
    return bestTimes<string>({ ...Object.fromEntries(builds), 'plain JavaScript': () => plainBuild(x, out) });
  });
  const title = `Kernel matrix of ${N} points: ns for each entry (and as a multiple of the squared exponential's)`;
  const print = table(title, ['kernel', ...DIMENSIONS.map((d) => `d = ${d}`)]);
  for (const name of Object.keys(columns[0])) {
    const cell = (ms: Record<string, number>) =>
      `${figure((1e6 * ms[name]) / out.length)} (${ratio(ms[name] / ms.squaredExponential)})`;
    print(name, ...columns.map(cell));
  }
}
