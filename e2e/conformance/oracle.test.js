import engine from './engines/oracle.js';
import { conforms } from './suite.js';

conforms(engine);
