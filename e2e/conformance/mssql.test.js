import engine from './engines/mssql.js';
import { conforms } from './suite.js';

conforms(engine);
