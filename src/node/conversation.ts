// Matches what one process prints to the requests that it was sent.
//
// A line `@reply REQUEST = VALUE` names its request, so nothing else that is printed matters. A bare value names none,
// and can be trusted only by counting: a process whose input has closed must have printed one for each request.
import { show } from '../numerics/checks.js';
import type { Child, Ending } from './child.js';
import { countDown } from './clock.js';
import type { ModelPoint, Trace } from './evaluator.js';
import { LINE_END, type ModelValue, parseOutput, parseValue } from './output.js';
import type { Valued } from './recheck.js';
import { coreOf } from './tasks.js';

/** Characters kept of the end of standard output: room for 100,000 numbers in any spelling. */
const KEPT_OUTPUT = 1 << 23;
/** A reply is overdue after this many milliseconds, and this many times the longest wait for one so far. */
const OVERDUE = { least: 2000, times: 3 };

/** What the processes of one program have shown so far. */
export interface Habits {
  replies?: 'named' | 'bare';
  /** How many numbers a value has. */
  length?: number;
  /** The longest wait for a value, in milliseconds. */
  slowest: number;
}

/** A value, or how the process ended without one. It may have printed a `candidate` before it ended badly. */
export type Reply = { value: ModelValue } | (Ending & { output: string; candidate?: ModelValue });

interface Asking {
  patient: boolean;
  /** Its input is to be closed after this request, so that the value is counted. */
  isLast: boolean;
  /** Whether the program, asked nothing, neither prints a value nor ends within these milliseconds of its input. */
  neverEnds(patience: number): Promise<boolean>;
}

const lengthOf = (value: ModelValue): number => coreOf(value).length;

/** The text after `@reply REQUEST =`. Chatter that lacks its newline may come before. */
function replyTo(request: string, line: string): string | undefined {
  if (!line.includes('@reply')) return undefined;
  const marked = (line.split('@reply').at(-1) as string).trimStart();
  return marked.startsWith(request) ? /^\s*=(.*)$/s.exec(marked.slice(request.length))?.[1] : undefined;
}

export class Conversation {
  /** The bare values that no count has yet borne out. */
  readonly unconfirmed: Valued[] = [];
  requests = 0;
  /** Whether its input was closed because a reply was overdue. */
  wasHurried = false;
  isOpen = true;
  /** Whether it was still running when its input was closed. */
  private wasToldToEnd = false;
  /** The lines that could be bare values: how many, and the shortest, which is the likeliest to be a stray one. */
  private bare = { count: 0, shortest: '' };
  private output = '';
  private unfinished = '';
  private onLine = (line: string): void => void this.count(line);

  constructor(
    readonly child: Child,
    private readonly habits: Habits,
    private readonly trace?: Trace,
  ) {
    child.onOutput = (text) => {
      trace?.('stdout', text);
      this.output += text;
      if (this.output.length > 2 * KEPT_OUTPUT) this.output = this.output.slice(-KEPT_OUTPUT);
      const lines = text.split(LINE_END);
      lines[0] = this.unfinished + lines[0];
      this.unfinished = (lines.pop() as string).slice(-KEPT_OUTPUT);
      for (const line of lines) this.onLine(line);
    };
  }

  get patience(): number {
    return OVERDUE.least + OVERDUE.times * this.habits.slowest;
  }

  /** Says so if there have been more bare values than requests. */
  get surplus(): string | undefined {
    const { count, shortest } = this.bare;
    if (count <= this.requests || this.habits.replies === 'named') return undefined;
    const points = this.requests === 1 ? 'one point' : `${this.requests} points`;
    return `the program printed ${count} values for ${points}, among them the line ${show(shortest)}`;
  }

  get hasPrintedValue(): boolean {
    return this.bare.count > 0;
  }

  /**
   * Whether its end shows that no value was a stray one: it was told to end, and did so in its `usual` way with a value
   * for each request. Or it gave one value and exited cleanly, as a program that is not persistent does.
   */
  isCounted(code: number | null, usual?: number | null): boolean {
    const { count } = this.bare;
    if (count === 1 && code === 0) return true;
    return this.wasToldToEnd && count === this.requests && (code === 0 || code === usual);
  }

  close(): void {
    this.wasToldToEnd ||= this.child.running;
    this.isOpen = false;
    this.child.endInput();
  }

  /** The one request of a process that then ends. Its value is the reply that names it, or else the last line. */
  async askOnce(request: string): Promise<Reply> {
    let named: string | undefined;
    this.onLine = (line) => {
      named = replyTo(request, line) ?? named;
    };
    this.send(request);
    this.close();
    const ending = await this.ended();
    if (named !== undefined) this.habits.replies = 'named';
    const value = this.habits.replies === 'named' ? parseValue(named ?? '') : parseOutput(this.output);
    return ending.code === 0 && value !== undefined ? { value } : ending;
  }

  /**
   * One of many requests. The input is closed, so that the process ends and its values can be counted, at the first
   * bare value of a program, and also, unless `patient`, when the reply is overdue: it may be unreadable or unflushed.
   */
  ask(request: string, point: ModelPoint, { patient, isLast, neverEnds }: Asking): Promise<Reply> {
    const { habits } = this;
    const start = performance.now();
    let since = start;
    const hurry = (): void => {
      clearInterval(timer);
      this.trace?.('note', 'no reply yet, so its input was closed; a reply must be flushed\n');
      this.wasHurried = true;
      since = performance.now();
      this.close();
    };
    let timer = patient ? undefined : countDown(this.patience / 1000, hurry);

    return new Promise((resolve) => {
      let candidate: ModelValue | undefined;
      let isSettled = false;
      const settle = (reply: Reply): void => {
        if (isSettled) return;
        isSettled = true;
        clearInterval(timer);
        this.onLine = (line) => void this.count(line);
        if ('value' in reply) habits.slowest = Math.max(habits.slowest, performance.now() - since);
        resolve(reply);
      };
      this.onLine = (line) => {
        const named = replyTo(request, line);
        if (named !== undefined) {
          habits.replies = 'named';
          const value = parseValue(named);
          const { stderr } = this.child;
          return settle(value === undefined ? { code: 0, signal: null, stderr, output: line } : { value });
        }
        const value = this.count(line);
        if (value === undefined) return;
        candidate = value;
        if (habits.replies === 'bare' && this.isOpen && !isLast) {
          this.unconfirmed.push({ point, value, seconds: (performance.now() - start) / 1000 });
          return settle({ value });
        }
        this.close();
        // Still running after that, it is either at work on the real value or deaf to the end of its input.
        const printed = performance.now();
        const patience = OVERDUE.least + OVERDUE.times * (printed - start);
        clearInterval(timer);
        timer = countDown(OVERDUE.least / 1000, async () => {
          clearInterval(timer);
          if (!(await neverEnds(patience)) || isSettled) return;
          since += performance.now() - printed;
          settle(this.surplus ? { code: 0, signal: null, stderr: '', output: line } : { value: this.accept(value) });
        });
      };
      this.send(request);
      void this.ended().then((ending) => {
        if (isSettled || candidate === undefined || habits.replies === 'named' || this.surplus) return settle(ending);
        settle(ending.code === 0 ? { value: this.accept(candidate) } : { ...ending, candidate });
      });
    });
  }

  /** Takes a bare value that the count has borne out as the pattern for later ones. */
  accept(value: ModelValue): ModelValue {
    this.habits.replies ??= 'bare';
    if (typeof value !== 'number' || Number.isFinite(value)) this.habits.length ??= lengthOf(value);
    return value;
  }

  /** How it ended, once its last line is read. */
  async ended(): Promise<Ending & { output: string }> {
    const ending = await this.child.ended;
    const last = this.unfinished;
    this.unfinished = '';
    if (last) this.onLine(last);
    return { ...ending, output: this.output };
  }

  private send(request: string): void {
    this.requests++;
    this.output = '';
    this.trace?.('stdin', `${request}\n`);
    this.child.write(`${request}\n`);
  }

  /** The bare value on a line. Numbers of another count are chatter, though a lone NaN or infinity may stand for any. */
  private count(line: string): ModelValue | undefined {
    const { replies, length } = this.habits;
    const value = replies === 'named' ? undefined : parseValue(line);
    if (value === undefined) return undefined;
    const fits =
      lengthOf(value) === (length ?? lengthOf(value)) || (typeof value === 'number' && !Number.isFinite(value));
    if (!fits) return undefined;
    const { count, shortest } = this.bare;
    this.bare = { count: count + 1, shortest: count === 0 || line.length < shortest.length ? line : shortest };
    return value;
  }
}
