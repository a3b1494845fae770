import { job } from './job.js';

job().then((outcome) => postMessage(outcome));
