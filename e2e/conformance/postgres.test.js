import engine from './engines/postgres.js';
import { conforms } from './suite.js';

conforms(engine);
