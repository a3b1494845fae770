// The page: it starts a worker for each run, and draws what that posts.
import { drawErrors, drawFunction } from './charts.js';
import { PROBLEMS } from './problems.js';

const form = document.querySelector('form');
const byId = (id) => document.getElementById(id);
const ENDS = ['x0', 'x1', 'y0', 'y1'];
let worker;

function say(state, text) {
  byId('status').dataset.state = state;
  byId('status').textContent = text;
  byId('stop').disabled = state !== 'running';
  if (state !== 'running') worker?.terminate();
}

function drawStep(problem, own, plain) {
  const [ours, theirs] = [own.at(-1) ?? { mean: [] }, plain.at(-1) ?? {}];
  drawFunction(byId('surrogate'), problem, ours, own);
  drawFunction(byId('exact'), problem, { mean: problem.exact }, plain);
  drawErrors(byId('errors'), problem, own, plain);
  // Estimates are written down to the second digit of the error.
  const places = Math.min(12, Math.max(0, 1 - Math.floor(Math.log10(ours.sd)))) || 0;
  const fixed = (value) => (Number.isFinite(value) ? value.toFixed(Number.isFinite(ours.sd) ? places : 3) : '–');
  const errorOf = ({ value }) =>
    Number.isFinite(value - problem.truth) ? Math.abs(value - problem.truth).toPrecision(2) : '–';
  const isLikelihood = problem.kind === 'likelihood';
  const texts = {
    model: isLikelihood ? 'The surrogate' : 'A Gaussian process through the nodes',
    quantity: isLikelihood ? 'Log evidence' : 'Integral',
    'own-estimate': Number.isFinite(ours.sd) ? `${fixed(ours.value)} ± ${fixed(ours.sd)}` : '–',
    'own-error': errorOf(ours),
    'plain-estimate': fixed(theirs.value),
    'plain-error': errorOf(theirs),
    truth: fixed(problem.truth),
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
}

function start() {
  worker?.terminate();
  worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  const [own, plain] = [[], []];
  let problem;
  const handlers = {
    start(given) {
      problem = given;
      drawStep(problem, own, plain);
    },
    step(step) {
      own.push(step.own);
      plain.push(step.plain);
      drawStep(problem, own, plain);
      say('running', `Evaluation ${own.length}…`);
    },
    end({ reason, report }) {
      URL.revokeObjectURL(byId('report').href);
      Object.assign(byId('report'), {
        hidden: false,
        href: URL.createObjectURL(new Blob([report], { type: 'text/html' })),
      });
      say('ended', `Ended after ${own.length} evaluations: ${reason}.`);
    },
    error: ({ message }) => say('failed', message),
  };
  worker.onmessage = ({ data }) => handlers[data.type](data);
  worker.onerror = ({ message }) => say('failed', message ?? 'The worker did not load; run npm run build first.');
  const number = (name) => form.elements[name].valueAsNumber;
  const { kind, formula } = form.elements;
  worker.postMessage({
    kind: kind.value,
    formula: formula.value,
    box: ENDS.map(number),
    budget: number('budget'),
    seed: number('seed'),
    pause: number('pause'),
  });
  byId('report').hidden = true;
  say('running', 'Starting…');
}

function pick() {
  const { box, ...fields } = PROBLEMS[form.elements.problem.value];
  for (const [name, value] of [...Object.entries(fields), ...ENDS.map((name, k) => [name, box[k]])])
    form.elements[name].value = value;
  start();
}

form.elements.problem.append(...Object.keys(PROBLEMS).map((name) => new Option(name)));
form.elements.problem.onchange = pick;
form.onsubmit = (event) => {
  event.preventDefault();
  start();
};
byId('stop').onclick = () => say('stopped', 'Stopped.');
pick();
