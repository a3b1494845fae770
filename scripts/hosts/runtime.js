import { job } from './job.js';

console.log(await job());
