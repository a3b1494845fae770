export { MAX_ROWS } from '../wasm/arena.js';
export { useWasmModule } from '../wasm/core.js';
export { NotPositiveDefiniteError } from '../wasm/linalg.js';
export { type Cholesky, cholesky } from './cholesky.js';
