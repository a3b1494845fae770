// What the report says of a posterior.
import type { Posterior } from '../../inference/result/posterior.js';
import type { Summary } from '../../inference/result/summary.js';
import type { Content } from '../markup.js';
import { convergencePlot, Z95 } from '../plots/convergence.js';
import { cornerPlot } from '../plots/corner/corner.js';
import { entryOf } from '../plots/parameters.js';
import { forecastsOf, predictionPlot, slicePlot } from '../plots/surrogate.js';
import { counted, estimateText, rounded, sentence } from '../words.js';
import { note, plate, section, table, verdict } from './page.js';
import type { Story } from './report.js';

/** A corner plot of more parameters than this cannot be read on a page. */
const MOST_PLOTTED = 16;

function verdictOf({ converged, evaluations, stopReason, warnings, best, logEvidence, search }: Posterior): Content {
  const headline = `${converged ? 'Converged' : 'Not converged'} after ${counted(evaluations, 'evaluation')}.`;
  const findings = best
    ? [`The log evidence is ${estimateText(logEvidence)}. Other modes: ${search.description.replaceAll('`', '')}.`]
    : [];
  return verdict(
    converged && warnings.length === 0,
    headline,
    [sentence(stopReason), ...findings],
    warnings.map(sentence),
  );
}

function summaryRow(label: string, { mean, sd, lower95, median, upper95, error }: Summary): string[] {
  const [, accuracy] = rounded([mean, error.mean], error.mean);
  return [label, ...rounded([mean, sd, lower95, median, upper95], sd / 10), accuracy];
}

function summaryOf(posterior: Posterior): Content {
  const { names, derived, importance, best, search } = posterior;
  const summary = posterior.summary();
  const rows = [
    ...names.map((name) => summaryRow(name, summary[name])),
    ...Object.entries(derived).map(([name, one]) => summaryRow(`${name} (derived)`, one)),
  ];
  const corrected = importance && [
    note(
      `Corrected by ${counted(importance.evaluations, 'true evaluation')} at draws of the surrogate, which were worth ${importance.effectiveSampleSize.toFixed(0)}; the log evidence is then ${estimateText(importance.logEvidence)}.`,
    ),
    table(
      ['Parameter', 'Mean', 'SD'],
      names.map((name) => [name, estimateText(importance.mean[name]), estimateText(importance.sd[name])]),
      'numbers',
    ),
  ];
  return section(
    best ? 'Parameters' : 'Parameters, under the prior alone',
    table(['Parameter', 'Mean', 'SD', '2.5%', 'Median', '97.5%', 'Error of the mean'], rows, 'numbers'),
    note(
      'The SD is the width of the posterior. The error of the mean is numerical: it comes from the surrogate and from sampling it.',
    ),
    search.severalModes && note('There were signs of several modes, between which a mean may fall. Read the plots.'),
    corrected,
  );
}

function plotsOf(posterior: Posterior): Content {
  const { names, best } = posterior;
  if (!best) return undefined;
  const parameters = names.slice(0, MOST_PLOTTED);
  const forecasts = forecastsOf(posterior);
  const held = forecasts.filter(({ actual, mean, sd }) => Math.abs(actual - mean) <= Z95 * sd).length;
  const corner = [
    'Above each marginal density are the median and the central 68% interval, which is shaded.',
    names.length > 1 ? ' The contours hold 68% and 95% of the mass.' : '',
    names.length > MOST_PLOTTED ? ` Only the first ${MOST_PLOTTED} of ${names.length} parameters are shown.` : '',
  ];
  return [
    section('Posterior', plate(cornerPlot(posterior, { parameters, evaluations: names.length <= 4 }), corner.join(''))),
    section(
      'Convergence',
      plate(
        convergencePlot(posterior),
        'The error is the estimated Kullback–Leibler divergence from the true posterior. The last log evidence is the reported one; those before it are rough running estimates.',
      ),
    ),
    section(
      'The surrogate',
      forecasts.length > 0 &&
        plate(
          predictionPlot(posterior),
          `Each value near the peak, against what was predicted before it was seen: ${held} of ${forecasts.length} fell within their 95% intervals. Points beyond an axis are drawn at its edge.`,
        ),
      plate(
        slicePlot(posterior),
        'The log likelihood along each parameter, with the others held at the best evaluation. The band may be narrower than the line.',
      ),
    ),
  ];
}

export function posteriorStory(posterior: Posterior): Story {
  const {
    names,
    priors,
    records,
    hasJointPrior,
    settings: { start, ...settings },
  } = posterior;
  const zeros = records.filter(({ logLikelihood }) => logLikelihood === -Infinity).length;
  const parameters = names.map((name) => {
    const guess = entryOf(start, name);
    return [
      name,
      `${priors[name].family}(${priors[name].arguments.join(', ')})`,
      guess === undefined ? 'none' : [guess].flat().join(' to '),
    ];
  });
  return {
    title: 'Posterior',
    body: [verdictOf(posterior), summaryOf(posterior), plotsOf(posterior)],
    aboutFailures:
      zeros > 0 ? `${counted(zeros, 'call')} returned −∞, which is a likelihood of zero and not a failure.` : undefined,
    settings,
    problem: [
      table(['Parameter', 'Prior', 'Start'], parameters),
      hasJointPrior &&
        note(
          'The run also had a joint prior (logPrior or constraint), which is code and is not stored. The estimates and draws follow it; the log posterior in exported files leaves it out.',
        ),
    ],
  };
}
