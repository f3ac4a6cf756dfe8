import { promisify } from 'node:util';
import { addressOf } from '../../../src/sources/sql/hana/address.ts';
import { literal } from '../../../src/sources/sql/hana/dialect.ts';
import { AWKWARD_TEXTS, bare, DOUBLES, quoted } from '../extremes/spellings.js';
import { freshName, onOwnServer, unionOf, withParameter } from '../own-server.js';
import { sqlDatabase } from '../sql-database.js';

const NINES = `${'9'.repeat(18)}.${'9'.repeat(20)}`;
const TEXTS = AWKWARD_TEXTS.map((text) => [literal(text), text]);

export default onOwnServer('DAS_TEST_HANA_URL', {
  name: 'SAP HANA',
  extremes: [
    ['BOOLEAN', 'boolean', ...bare('true', 'false')],
    ['TINYINT', 'utinyint', ...bare('0', '255')],
    ['BIGINT', 'bigint', ...bare('9223372036854775807', '9007199254740993')],
    ['DECIMAL(38,20)', 'decimal(38,20)', ...quoted(NINES, `500.${'0'.repeat(20)}`)],
    ['DECIMAL', 'decimal(38,10)', ['0.1', '0.1000000000']],
    ['REAL', 'float', ...bare('0.1', '1.2345678')],
    ['DOUBLE', 'double', ...DOUBLES],
    ['NVARCHAR(99)', 'varchar', ...TEXTS],
    ['NCLOB', 'varchar', ...TEXTS],
    ['VARBINARY(2)', 'blob', ["X'00FF'", '00FF']],
    ['BLOB', 'blob', ["X'00FF'", '00FF']],
    ['DATE', 'date', ...quoted('0001-01-01', '9999-12-31'), ["'0000-00-00'", null]],
    ['TIME', 'time', ...quoted('23:59:59')],
    ['SECONDDATE', 'timestamp', ...quoted('9999-12-31 23:59:59')],
    ['TIMESTAMP', 'timestamp', ["'9999-12-31 23:59:59.9999999'", '9999-12-31 23:59:59.999999']],
  ],
  async start(url, context) {
    const { default: hdb } = await import('hdb');
    const client = hdb.createClient(addressOf(context).options);
    await promisify(client.connect).call(client);
    const run = (sql) => promisify(client.exec).call(client, sql);
    const names = [];
    return {
      async stop() {
        for (const name of names) await run(`DROP SCHEMA ${name} CASCADE`);
        client.close();
      },
      async newDatabase() {
        const name = freshName();
        await run(`CREATE SCHEMA ${name}`);
        names.push(name);
        return sqlDatabase({
          url: withParameter(url, `currentSchema=${name}`),
          run: (sql) => run(`SET SCHEMA ${name}`).then(() => run(sql)),
          types: { timestamp: 'SECONDDATE', text: 'NVARCHAR(4000)' },
          literal,
          insertion: unionOf('DUMMY'),
          async killBackends() {
            const sessions = await run(`SELECT CONNECTION_ID FROM SYS.M_CONNECTIONS
              WHERE CURRENT_SCHEMA_NAME = '${name}' AND CONNECTION_ID > 0 AND CONNECTION_ID <> CURRENT_CONNECTION`);
            for (const { CONNECTION_ID } of sessions) await run(`ALTER SYSTEM DISCONNECT SESSION '${CONNECTION_ID}'`);
            return sessions.length;
          },
        });
      },
    };
  },
});
