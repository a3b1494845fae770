import { familySet } from './family.js';
import { heldOutFamilies } from './held-out.js';
import references from './references.json' with { type: 'json' };
import { tuningFamilies } from './tuning.js';

export const tuning = familySet(tuningFamilies, references);
export const heldOut = familySet(heldOutFamilies, references);
