import { conforms } from './suite.js';
import { TARGETS } from './targets.js';

conforms(TARGETS.delta);
