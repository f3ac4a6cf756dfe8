import { join } from 'node:path';
import Database from 'libsql';
import { scratchFolder } from '../../../test/support/project.js';
import { chinookFile } from '../chinook.js';
import { SQLITE } from '../extremes/sqlite.js';
import { sqlDatabase } from '../sql-database.js';

export default {
  name: 'SQLite',
  jsonType: 'json',
  extremes: SQLITE,
  lacks: { backend: 'a file has no backend' },
  start: () => ({
    newDatabase() {
      const path = join(scratchFolder(), 'shop.db');
      // The writer stays open and never checkpoints, so the rows are in the log alone.
      const writer = new Database(path);
      writer.exec('PRAGMA journal_mode = wal; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = off');
      return sqlDatabase({ url: `sqlite:///${path}`, run: (sql) => writer.exec(sql), types: { timestamp: 'text' } });
    },
    chinook: () => ({ url: `sqlite:///${chinookFile()}` }),
  }),
};
