import engine from './engines/mysql.js';
import { conforms } from './suite.js';

conforms(engine);
