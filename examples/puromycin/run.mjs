import { infer } from 'frugal-bayes';
import model from './model.mjs';

console.log(await infer(model));
