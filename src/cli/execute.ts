// From the words of a command line to its exit code.
import manifest from '../../package.json' with { type: 'json' };
import { isSetupError } from '../active/failures.js';
import { toFailure } from '../node/errors.js';
import { encode } from '../node/journal.js';
import { type Command, EXIT, type Flags, help, parseArguments } from './arguments.js';
import { ask, check, compare, report, status, tell } from './commands.js';
import { init } from './init.js';
import { runModel } from './run.js';
import { say } from './terminal.js';

const ACTIONS: Record<Command, (operands: string[], flags: Flags) => number | Promise<number>> = {
  init,
  check,
  run: ([file], flags) => runModel('infer', file, flags),
  integrate: ([file], flags) => runModel('integrate', file, flags),
  status,
  report,
  compare,
  ask,
  tell,
  serve: async () => (await import('./serve/main.js')).serve(),
};

export async function execute(args: string[]): Promise<number> {
  try {
    const invocation = args[0] === '--version' ? undefined : parseArguments(args);
    if (invocation && 'command' in invocation)
      return await ACTIONS[invocation.command](invocation.operands, invocation.flags);
    process.stdout.write(invocation ? help(invocation.helpFor) : `${manifest.version}\n`);
    return EXIT.done;
  } catch (error) {
    const { message } = toFailure(error);
    say(`frugal-bayes: ${message}`);
    if (args.includes('--json')) process.stdout.write(`${encode({ error: message })}\n`);
    return isSetupError(error) ? EXIT.badInput : EXIT.failed;
  }
}
