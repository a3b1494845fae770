export { drive, type RunOptions } from './active/driver.js';
export { type Evaluation, type Evaluator, type Learner, LostEvaluationError, type Progress } from './active/learner.js';
export { type Prior, priors } from './distributions/priors.js';
export type { Hyperparameter, Kernel } from './kernels/family.js';
export { kernels } from './kernels/kernels.js';
export { useWasmModule } from './wasm/core.js';
