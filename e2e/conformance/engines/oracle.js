import { literal } from '../../../src/model/sql.ts';
import { addressOf } from '../../../src/sources/sql/oracle/address.ts';
import { AWKWARD_TEXTS, bare, quoted } from '../extremes/spellings.js';
import { freshName, onOwnServer, unionOf, withParameter } from '../own-server.js';
import { sqlDatabase } from '../sql-database.js';

const NINES = `${'9'.repeat(18)}.${'9'.repeat(20)}`;
const stamp = (text) => `TIMESTAMP '${text}'`;

export default onOwnServer('DAS_TEST_ORACLE_URL', {
  name: 'Oracle',
  extremes: [
    ['NUMBER(18)', 'bigint', ...bare('-999999999999999999', '9007199254740993')],
    ['INTEGER', 'decimal(38,0)', ...bare('9'.repeat(38))],
    ['NUMBER(38,20)', 'decimal(38,20)', ...bare(NINES, `-0.5${'0'.repeat(19)}`)],
    ['NUMBER(5,-2)', 'decimal(7,0)', ...bare('9999900')],
    ['NUMBER', 'decimal(38,10)', ['0.1', '0.1000000000']],
    ['NUMBER', 'varchar', ...bare('1E+125')],
    ['BINARY_FLOAT', 'float', ['0.1f', '0.1']],
    ['BINARY_DOUBLE', 'double', ['0.1d + 0.2d', '0.30000000000000004'], ['BINARY_DOUBLE_NAN', 'NaN']],
    // In Oracle, an empty text is NULL.
    ['VARCHAR2(99 CHAR)', 'varchar', ...quoted(...AWKWARD_TEXTS.filter(Boolean))],
    ['CHAR(3)', 'varchar', ["'a'", 'a  ']],
    ['CLOB', 'varchar', ["TO_CLOB(RPAD('x', 4000, 'x')) || 'y'", `${'x'.repeat(4000)}y`]],
    ['RAW(2)', 'blob', ["HEXTORAW('00FF')", '00FF']],
    ['BLOB', 'blob', ["TO_BLOB(HEXTORAW('00FF'))", '00FF']],
    [
      'DATE',
      'timestamp',
      [stamp('9999-12-31 23:59:59'), '9999-12-31 23:59:59'],
      ["DATE '-4712-01-01'", '4712-01-01 (BC) 00:00:00'],
    ],
    ['TIMESTAMP(9)', 'timestamp', [stamp('9999-12-31 23:59:59.999999999'), '9999-12-31 23:59:59.999999']],
    [
      'TIMESTAMP WITH TIME ZONE',
      'timestamptz',
      [stamp('2026-01-31 08:00:00.000001 Europe/Oslo'), '2026-01-31 07:00:00.000001+00'],
    ],
    ['TIMESTAMP WITH LOCAL TIME ZONE', 'timestamptz', [stamp('2026-01-31 08:00:00 -03:30'), '2026-01-31 11:30:00+00']],
    ['INTERVAL YEAR TO MONTH', 'varchar', ["INTERVAL '1-2' YEAR TO MONTH", '+01-02']],
  ],
  async start(url, context) {
    const { default: oracledb } = await import('oracledb');
    const connection = await oracledb.getConnection({ ...addressOf(context).attributes, program: 'das-test' });
    const run = async (sql) => (await connection.execute(sql, [], { autoCommit: true })).rows;
    const names = [];
    return {
      async stop() {
        for (const name of names) await run(`DROP USER ${name} CASCADE`);
        await connection.close();
      },
      async newDatabase() {
        const name = freshName();
        await run(`CREATE USER ${name} IDENTIFIED BY ${freshName()} ACCOUNT LOCK`);
        names.push(name);
        await run(`GRANT UNLIMITED TABLESPACE TO ${name}`);
        return sqlDatabase({
          url: withParameter(url, `schema=${name}`),
          run: (sql) => run(`ALTER SESSION SET CURRENT_SCHEMA = ${name}`).then(() => run(sql)),
          types: { integer: 'NUMBER(18)' },
          literal: (value, kind) => (kind === 'timestamp' ? stamp(value) : literal(value)),
          insertion: unionOf('DUAL'),
          async killBackends() {
            const sessions = await run(
              `SELECT sid || ',' || serial# FROM v$session WHERE schemaname = '${name}' AND program = 'das'`,
            );
            for (const [id] of sessions) await run(`ALTER SYSTEM KILL SESSION '${id}' IMMEDIATE`);
            return sessions.length;
          },
        });
      },
    };
  },
});
