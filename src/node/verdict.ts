// Whose fault it is that a program gave no value. The model's failures are learnt as zero density, so all doubt goes
// the other way: the call is lost, and is made again.
import { constants } from 'node:os';
import type { Ending } from './child.js';

export interface Verdict {
  /** `killed` is a bare SIGKILL, which may come from a person or from the kernel when the model exhausts memory. */
  kind: 'crash' | 'timeout' | 'killed' | 'lost' | 'setup';
  reason: string;
}

/** Signals that people and schedulers send, and that no fault in a program raises. */
const FROM_OUTSIDE = ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'];
/** A shell, or `srun`, reports its child's death by signal n as exit code 128 + n. */
const SIGNAL_CODES = 128;

export function judgeProgram({ code, signal }: Ending): Verdict {
  const name = signal ?? Object.entries(constants.signals).find(([, n]) => n + SIGNAL_CODES === code)?.[0];
  const reason = signal ? `was ended by ${signal}` : `exited with code ${code}${name ? ` (${name})` : ''}`;
  if (name === 'SIGKILL') return { kind: 'killed', reason };
  return { kind: name && FROM_OUTSIDE.includes(name) ? 'lost' : 'crash', reason };
}

/** The exit code of timeout(1) when time is up. */
const TIMED_OUT = 124;
const OUT_OF_MEMORY = /^srun: error: .*: Out Of Memory/m;
const TAKEN_AWAY =
  /\*\*\* (?:STEP|JOB) .* (?:CANCELLED|FAILED)|^srun: .*(?:Node failure|step aborted|Force Terminated)/m;
/** How `srun` reports the end of a task that did run. */
const TASK_ENDED = /^srun: error: \S+: tasks? [\d,-]+: /m;
const NEVER_STARTS =
  /execve\(\)|^timeout: failed to run|^srun: .*(?:unrecognized option|invalid (?:option|partition|account|qos|numeric)|configuration is not available|More processors requested)/im;

/** If so, even a clean exit with a value may be only the program's way of stopping. */
export const wasTakenAway = (stderr: string): boolean => TAKEN_AWAY.test(stderr);

/** `srun` has one exit code for its own troubles and its task's, so what it wrote tells them apart. */
export function judgeSrun(ending: Ending, timed: boolean): Verdict {
  const { code, stderr } = ending;
  if (OUT_OF_MEMORY.test(stderr)) return { kind: 'crash', reason: 'ran out of memory' };
  if (wasTakenAway(stderr)) return { kind: 'lost', reason: 'was ended by Slurm' };
  if (NEVER_STARTS.test(stderr)) return { kind: 'setup', reason: 'cannot be started by Slurm' };
  if (!TASK_ENDED.test(stderr)) return { kind: 'lost', reason: 'was not run to its end by Slurm' };
  return timed && code === TIMED_OUT ? { kind: 'timeout', reason: 'ran out of time' } : judgeProgram(ending);
}
