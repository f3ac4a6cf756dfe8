import { join } from 'node:path';
import { runInDuckdbFile } from '../../../test/support/database-files.js';
import { scratchFolder } from '../../../test/support/project.js';
import { DUCKDB } from '../extremes/duckdb.js';
import { sqlDatabase } from '../sql-database.js';

export default {
  name: 'DuckDB',
  jsonType: 'json',
  extremes: DUCKDB,
  lacks: { backend: 'a file has no backend', writer: 'DuckDB lets no writer in beside a reader' },
  start: () => ({
    newDatabase() {
      const path = join(scratchFolder(), 'shop.duckdb');
      return sqlDatabase({ url: `duckdb:///${path}`, run: (sql) => runInDuckdbFile(path, sql) });
    },
  }),
};
