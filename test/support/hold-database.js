// Holds a database open for reading, as a BI tool does, until its standard input ends.
import { DuckDBInstance } from '@duckdb/node-api';

const instance = await DuckDBInstance.create(process.argv[2], { access_mode: 'READ_ONLY' });
console.log('holding');
process.stdin.on('end', () => instance.closeSync()).resume();
