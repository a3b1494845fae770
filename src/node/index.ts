export { CrashError, OutputError, SetupError, TimeoutError } from './errors.js';
export type { ClosableEvaluator, EvaluatorOptions, ModelIdentity, ModelPoint } from './evaluator.js';
export type { ModelValue } from './output.js';
export { type ProgramOptions, programEvaluator } from './program.js';
export { type DirectoryOptions, resumableInfer, resumableIntegrate } from './resumable.js';
export { type RunStatus, readResult, readStatus } from './status.js';
export { parseTable, type TableOptions, type TableRow } from './table.js';
export { type UmbridgeOptions, umbridgeEvaluator } from './umbridge.js';
export { workerEvaluator } from './workers.js';
