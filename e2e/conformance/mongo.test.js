import engine from './engines/mongo.js';
import { conforms } from './suite.js';

conforms(engine);
