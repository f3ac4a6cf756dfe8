import { addressOf } from '../../../src/sources/sql/mssql/address.ts';
import { identifier, literal } from '../../../src/sources/sql/mssql/dialect.ts';
import { dial } from '../../../src/sources/sql/mssql/wire.ts';
import { Link } from '../../../src/sources/sql/paged/link.ts';
import { AWKWARD_TEXTS, bare, DOUBLES, quoted } from '../extremes/spellings.js';
import { freshName, onOwnServer, withParameter } from '../own-server.js';
import { sqlDatabase } from '../sql-database.js';

const NINES = `${'9'.repeat(18)}.${'9'.repeat(20)}`;

export default onOwnServer('DAS_TEST_MSSQL_URL', {
  name: 'SQL Server',
  extremes: [
    ['bit', 'boolean', ['1', 'true'], ['0', 'false']],
    ['tinyint', 'utinyint', ...bare('0', '255')],
    ['bigint', 'bigint', ...bare('-9223372036854775808', '9007199254740993')],
    ['decimal(38,20)', 'decimal(38,20)', ...bare(NINES, `500.${'0'.repeat(20)}`)],
    ['money', 'decimal(19,4)', ...bare('-922337203685477.5808', '0.0001')],
    ['real', 'float', ...bare('0.1', '1.2345678')],
    ['float', 'double', ...DOUBLES],
    ['nvarchar(max)', 'varchar', ...AWKWARD_TEXTS.map((text) => [literal(text), text])],
    ['varchar(9) COLLATE Cyrillic_General_CI_AS', 'varchar', ["N'счёт'", 'счёт']],
    ['xml', 'varchar', ...quoted('<a b="1"/>')],
    ['varbinary(max)', 'blob', ['0x00FF', '00FF'], ['0x', '']],
    ['uniqueidentifier', 'uuid', ...quoted('6f9619ff-8b86-d011-b42d-00c04fc964ff')],
    ['date', 'date', ...quoted('0001-01-01', '9999-12-31')],
    ['time', 'time', ["'23:59:59.9999999'", '23:59:59.999999']],
    ['datetime', 'timestamp', ["'9999-12-31T23:59:59.997'", '9999-12-31 23:59:59.997']],
    ['datetime2', 'timestamp', ["'9999-12-31 23:59:59.9999999'", '9999-12-31 23:59:59.999999']],
    ['datetimeoffset(6)', 'timestamptz', ["'2026-01-31 08:00:00.000001-03:30'", '2026-01-31 11:30:00.000001+00']],
    ['hierarchyid', 'varchar', ...quoted('/1/3.1/')],
    ['sql_variant', 'varchar', ['CAST(1.2345 AS money)', '1.2345'], ["CAST('2026-01-31' AS date)", '2026-01-31']],
  ],
  async start(url, context) {
    const link = await Link.open(dial(await import('tedious'), addressOf(context)), [], 30);
    const names = [];
    return {
      async stop() {
        for (const name of names)
          await link.texts(
            `USE master; ALTER DATABASE ${name} SET SINGLE_USER WITH ROLLBACK IMMEDIATE; DROP DATABASE ${name}`,
          );
        link.close();
      },
      async newDatabase() {
        const name = freshName();
        await link.texts(`CREATE DATABASE ${name}`);
        // Every other one has no snapshots, as on a server that is left at its defaults.
        if (names.push(name) % 2) await link.texts(`ALTER DATABASE ${name} SET ALLOW_SNAPSHOT_ISOLATION ON`);
        return sqlDatabase({
          url: withParameter(url, `Database=${name}`),
          run: (sql) => link.texts(`USE ${name}; ${sql}`),
          types: { timestamp: 'datetime2(6)', text: 'nvarchar(4000)' },
          quote: identifier,
          literal,
          async killBackends() {
            const sessions = await link.texts(`SELECT session_id FROM sys.dm_exec_sessions
              WHERE database_id = DB_ID('${name}') AND program_name = 'das' AND session_id <> @@SPID`);
            for (const [id] of sessions) await link.texts(`KILL ${id}`);
            return sessions.length;
          },
        });
      },
    };
  },
});
