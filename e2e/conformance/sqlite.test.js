import engine from './engines/sqlite.js';
import { conforms } from './suite.js';

conforms(engine);
