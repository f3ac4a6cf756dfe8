import engine from './engines/hana.js';
import { conforms } from './suite.js';

conforms(engine);
