#!/usr/bin/env node
import { Console } from 'node:console';
import { execute } from './execute.js';

// Standard output is for the outcome alone, whatever a model logs. A reader that has gone must not end a run.
globalThis.console = new Console(process.stderr);
const streams = [process.stdout, process.stderr].map((stream) => stream.on('error', () => {}));
const code = await execute(process.argv.slice(2));
// A model's module may have left timers or sockets open.
await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
process.exit(code);
