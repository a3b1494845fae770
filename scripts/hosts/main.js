import { job } from './job.js';
import { responsiveness } from './responsiveness.js';

const inWorker = new Promise((resolve) => {
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => resolve(data);
  worker.onerror = ({ message }) => resolve(`the worker did not start: ${message}`);
});

globalThis.responsiveness = responsiveness;
Promise.all([job(), inWorker]).then(([page, worker]) => {
  document.body.append(
    Object.assign(document.createElement('output'), { textContent: JSON.stringify({ page, worker }) }),
  );
});
