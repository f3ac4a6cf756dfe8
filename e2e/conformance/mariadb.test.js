import engine from './engines/mariadb.js';
import { conforms } from './suite.js';

conforms(engine);
