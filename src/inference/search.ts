// The search for modes that the run has not landed on.
import { argmax, type Matrix, matrix, row, selectRows, stack, vector } from '../numerics/matrix.js';
import type { Random } from '../numerics/random.js';
import { Sobol } from '../numerics/sobol.js';
import type { Choice } from './choice.js';
import type { Data } from './ledger.js';
import type { Round } from './round.js';

export interface SearchReport {
  /** Evaluations spent on the search alone. */
  readonly evaluations: number;
  readonly coverage: number;
  readonly description: string;
}

export const NOT_SEARCHED: SearchReport = { evaluations: 0, coverage: 0, description: 'not searched for' };

export function search(round: Round, data: Data, effort: number, random: Random): { report: SearchReport; choices: Choice[] } {
  return { report: NOT_SEARCHED, choices: [] };
}
