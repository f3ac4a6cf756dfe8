import engine from './engines/duckdb.js';
import { conforms } from './suite.js';

conforms(engine);
