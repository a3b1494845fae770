// A client for UM-Bridge, protocol 1.0. It uses node:http because fetch gives up on a reply after five minutes.
import { request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { text as readAll } from 'node:stream/consumers';
import { LostEvaluationError } from '../active/learner.js';
import { checkKeys, isRecord, show } from '../numerics/checks.js';
import { CrashError, codeOf, OutputError, SetupError } from './errors.js';
import { type ClosableEvaluator, closable, type EvaluatorOptions, type ModelPoint, type Trace } from './evaluator.js';
import { isNumbers, type ModelValue, parseLooseJSON, unwrap } from './output.js';

export interface UmbridgeOptions extends EvaluatorOptions {
  /** The model's name. It may be left out if the server has only one. */
  model?: string;
  /** Sent with every request; its meaning is up to the model. */
  config?: Readonly<Record<string, unknown>>;
  trace?: Trace;
}

export const UMBRIDGE_OPTIONS = ['model', 'config', 'timeout'] as const;

/** What a proxy or a balancer answers when it is busy or has lost the model. */
const PASSING_STATUSES = [408, 429, 502, 503, 504];
/** Milliseconds between TCP probes, which keep firewalls from dropping a silent connection and reveal a dead peer. */
const PROBE_INTERVAL = 30_000;

interface Reply {
  status: number;
  text: string;
}

/** One request on a connection of its own, since the server may have closed an idle one. */
function send(url: URL, body: string | undefined, signal: AbortSignal): Promise<Reply> {
  const request = url.protocol === 'https:' ? requestHttps : requestHttp;
  const headers = body ? { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) } : {};
  return new Promise((resolve, reject) => {
    request(url, { method: body ? 'POST' : 'GET', headers, signal, agent: false }, (response) => {
      // The C++ server puts the text of an exception in a header.
      const exception = String(response.headers.exception_what ?? '');
      readAll(response).then((text) => resolve({ status: response.statusCode ?? 0, text: text || exception }), reject);
    })
      .on('socket', (socket) => socket.setKeepAlive(true, PROBE_INTERVAL))
      .on('error', reject)
      .end(body);
  });
}

/**
 * Calls a model served over UM-Bridge. The point's numbers, in order, fill the model's input vectors; its outputs, in
 * order, are the value.
 */
export function umbridgeEvaluator<Value extends ModelValue = number>(
  url: string,
  options: UmbridgeOptions = {},
): ClosableEvaluator<Value> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new TypeError(`url must be like "http://localhost:4242", not ${show(url)}`);
  }
  checkKeys('UM-Bridge options', options, [...UMBRIDGE_OPTIONS, 'trace']);
  const { config = {}, timeout, trace } = options;
  if (!isRecord(config)) throw new TypeError(`config must be an object, not ${show(config)}`);
  const base = new URL(url.replace(/\/*$/, '/'));
  // Without any user name and password, which must reach neither messages nor the journal.
  const server = base.origin + base.pathname.slice(0, -1);
  const closing = new AbortController();

  async function ask(route: string, body: object | undefined, signal: AbortSignal): Promise<Record<string, unknown>> {
    const sent = body && JSON.stringify(body);
    trace?.('request', `${server}/${route} ${sent ?? ''}`);
    const { status, text } = await send(new URL(route, base), sent, signal).catch((cause) => {
      throw new LostEvaluationError(`no reply from ${server}: ${codeOf(cause) ?? cause.message}`, { cause });
    });
    trace?.('reply', `${status} ${text}`);
    const json = parseLooseJSON(text);
    const reply = isRecord(json) ? json : undefined;
    if (status === 200 && reply && !isRecord(reply.error)) return reply;
    const detail = isRecord(reply?.error) ? `${reply.error.type}: ${reply.error.message}` : show(text);
    const message = `${server}/${route} answered with status ${status}: ${detail}`;
    if (PASSING_STATUSES.includes(status)) throw new LostEvaluationError(message);
    throw new (status === 500 ? CrashError : SetupError)(message);
  }

  async function introduce(): Promise<{ name: string; sizes: number[] }> {
    const { protocolVersion, models } = await ask('Info', undefined, closing.signal);
    if (protocolVersion !== 1 || !Array.isArray(models)) {
      throw new Error(`${server} must speak UM-Bridge protocol 1.0, not ${show(protocolVersion)}`);
    }
    const name = options.model ?? (models.length === 1 ? models[0] : undefined);
    if (!models.includes(name)) throw new Error(`set model to one of those that ${server} serves: ${show(models)}`);
    const { support } = await ask('ModelInfo', { name }, closing.signal);
    if (!isRecord(support) || support.Evaluate !== true) throw new Error(`${show(name)} does not support Evaluate`);
    const { inputSizes } = await ask('InputSizes', { name, config }, closing.signal);
    if (!isNumbers(inputSizes)) throw new Error(`${server} gave ${show(inputSizes)} as its input sizes`);
    return { name, sizes: inputSizes };
  }

  async function evaluate(point: ModelPoint, signal: AbortSignal): Promise<ModelValue> {
    const { name, sizes } = await introduced();
    const numbers = Object.values(point);
    const needed = sizes.reduce((sum, size) => sum + size, 0);
    if (needed !== numbers.length) {
      throw new SetupError(`the model ${show(name)} takes ${needed} numbers, but a point has ${numbers.length}`);
    }
    const input = sizes.map((size) => numbers.splice(0, size));
    const { output } = await ask('Evaluate', { name, input, config }, signal);
    const values = Array.isArray(output) ? output.flat() : undefined;
    if (isNumbers(values)) return unwrap(values);
    throw new OutputError(`${server} gave ${show(output)} as its output, not lists of numbers`);
  }

  // Behind a balancer each question starts a job, so they are asked once, and outside the timeout.
  let introduction: ReturnType<typeof introduce> | undefined;
  function introduced(): ReturnType<typeof introduce> {
    introduction ??= introduce().catch((cause) => {
      introduction = undefined;
      throw new SetupError(cause.message, { cause });
    });
    return introduction;
  }

  const identity = { facts: { url: server, model: options.model ?? null, config } };
  const timed = closable<Value>({ identity, timeout, call: evaluate });
  const whenIntroduced = (point: ModelPoint, context?: { signal?: AbortSignal }): Promise<Value> =>
    introduced().then(() => timed(point, context));
  const close = (): Promise<void> => {
    closing.abort();
    return timed.close();
  };
  return Object.assign(whenIntroduced, { close, identity });
}
