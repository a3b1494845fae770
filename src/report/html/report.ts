// One page that tells the whole of a run.
import manifest from '../../../package.json' with { type: 'json' };
import { Posterior } from '../../inference/result/posterior.js';
import { checkKeys, isRecord, show } from '../../numerics/checks.js';
import type { Content } from '../markup.js';
import { type Timing, timePlot } from '../plots/time.js';
import { checkResult, coordinateName, type Result } from '../results.js';
import { counted, duration } from '../words.js';
import { integralStory } from './integral.js';
import { note, page, paragraph, plate, section, table } from './page.js';
import { posteriorStory } from './posterior.js';

export interface ReportOptions {
  title?: string;
  /** Shown only if given: a result holds no times. */
  timing?: Timing;
  /** Further rows for the table of settings, such as the command, the data's version or the concurrency. */
  details?: Readonly<Record<string, string | number>>;
}

/** The part of a report that depends on the kind of result. */
export interface Story {
  readonly title: string;
  /** The verdict, the table and the plots. */
  readonly body: Content;
  readonly aboutFailures?: string;
  readonly settings: Readonly<Record<string, string | number>>;
  readonly problem?: Content;
}

/** A program's whole output may be in a message; the result keeps all of it. */
const LONGEST_MESSAGE = 2000;

function failuresOf({ failures }: Result): Content {
  if (failures.length === 0) return paragraph('No call failed.');
  const rows = failures.map(({ cause, count, point, message }) => [
    cause,
    count,
    Object.entries(point)
      .map(([key, value]) => `${Array.isArray(point) ? coordinateName(Number(key)) : key} = ${value}`)
      .join('\n'),
    message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message,
  ]);
  return table(['Cause', 'Calls', 'First at', 'First message'], rows);
}

function timeOf(timing: Timing, { evaluations }: Result): Content {
  const plot = timePlot(timing);
  const [model, overhead] = [timing.modelSeconds, timing.overheadSeconds].map((seconds) =>
    duration(seconds / Math.max(1, evaluations)),
  );
  return section(
    'Time',
    plate(
      plot,
      `For each of ${counted(evaluations, 'evaluation')}, on average: ${model} in the model, and ${overhead} of overhead.`,
    ),
  );
}

/** A self-contained HTML page: the verdict, the estimates, the plots, the failures and the settings. */
export function htmlReport(result: Result, options: ReportOptions = {}): string {
  checkResult('result', result);
  checkKeys('options', options, ['title', 'timing', 'details']);
  const { timing, details = {} } = options;
  if (!isRecord(details))
    throw new TypeError(`details must be an object such as { data: 'run 7' }, not ${show(details)}`);
  const time = timing && timeOf(timing, result);
  const { title, body, aboutFailures, settings, problem } =
    result instanceof Posterior ? posteriorStory(result) : integralStory(result);
  const rows = Object.entries({ ...settings, ...details }).map(([key, value]) => [key, String(value)]);
  return page(
    String(options.title ?? title),
    body,
    time,
    section('Failures', failuresOf(result), aboutFailures && paragraph(aboutFailures)),
    section(
      'Settings',
      problem && [problem, paragraph()],
      table([], rows),
      note(
        `The same functions, settings and seed repeat the run, if calls finish in the same order. Report made by frugal-bayes ${manifest.version}.`,
      ),
    ),
  );
}
