import { startPostgres } from '../../support/postgres.js';
import { sqlDatabase } from '../sql-database.js';

export default {
  name: 'PostgreSQL',
  jsonType: 'json',
  lacks: { extremes: 'postgres-types.test.js has them, judged by the server itself' },
  async start() {
    const server = await startPostgres();
    let databases = 0;
    return {
      stop: server.stop,
      async newDatabase() {
        const name = `shop${++databases}`;
        await server.createDatabase(name);
        const run = (sql) => server.query(name, sql);
        const killing = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}' AND application_name = 'das'`;
        return sqlDatabase({ url: server.url(name), run, killBackends: async () => (await run(killing)).length });
      },
    };
  },
};
