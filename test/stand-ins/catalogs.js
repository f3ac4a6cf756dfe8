import oracledb from 'oracledb';
import { standIn as hana } from './hana.js';
import { standIn as mssql } from './mssql.js';
import { standIn as oracle } from './oracle.js';

const text = (value) => (value === undefined ? null : String(value));

/** For each engine, how to tell its questions apart, and how it answers about a column. The first match wins. */
export const ENGINES = {
  mssql: {
    standIn: mssql,
    id: ['int'],
    questions: {
      isolation: /FROM sys.databases/,
      tables: /FROM sys.objects o JOIN/,
      summary: /FROM sys.partitions/,
      indexes: /FROM sys.indexes/,
      references: /sys.foreign_key_columns/,
      columns: /FROM sys.(columns|dm_exec)/,
      now: /SYSUTCDATETIME/,
    },
    column: (name, [type, ...sizes], required) => [
      name,
      type,
      ...[0, 1, 2].map((at) => text(sizes[at] ?? 0)),
      !required,
      'Latin1_General_CI_AS',
      `About ${name}`,
    ],
  },
  oracle: {
    standIn: oracle,
    id: ['NUMBER', 9, 0],
    questions: {
      tables: /all_synonyms/,
      summary: /all_tab_comments/,
      indexes: /all_indexes/,
      references: /all_constraints/,
      columns: /all_tab_cols/,
      results: /WHERE 1 = 0$/,
      now: /SYSTIMESTAMP/,
    },
    column: (name, [type, length]) => [name, type.includes('CHAR') ? length : 0, `About ${name}`],
    result(name, [type, precision, scale], required) {
      const dbType = oracledb[`DB_TYPE_${type}`];
      return { name, dbType, dbTypeName: dbType.columnTypeName, precision, scale, nullable: !required };
    },
  },
  hana: {
    standIn: hana,
    id: ['INTEGER'],
    questions: {
      tables: /SYS.SYNONYMS/,
      summary: /SYS.M_TABLES/,
      indexes: /SYS.INDEX_COLUMNS/,
      references: /SYS.REFERENTIAL/,
      columns: /SYS.TABLE_COLUMNS/,
      results: /WHERE 1 = 0$/,
      now: /CURRENT_UTCTIMESTAMP/,
    },
    column: (name, [type, length, scale], required) => [
      name,
      type,
      text(length),
      text(scale),
      required ? 'FALSE' : 'TRUE',
      `About ${name}`,
    ],
    result: (columnDisplayName) => ({ columnDisplayName, dataType: 3 }),
  },
};

/**
 * A stand-in with the table ERP.ORDERS, whose key is ID. It runs no SQL: a statement on the table gets `rows(names, sql)`
 * for the columns that it mentions, and any answer about the catalog can be replaced.
 */
export async function ordersIn(engine, { columns: others = {}, rows, ...own }) {
  const { standIn, id, questions, column, result } = ENGINES[engine];
  const columns = Object.entries({ ID: id, ...others });
  const each = (describe) => columns.map(([name, type]) => describe?.(name, type, name === 'ID'));
  const answers = {
    isolation: [['1', '0', '1']],
    tables: [['ERP', 'ORDERS', '1', '1', null, null]],
    summary: [['0', 'What was ordered', '3', '100']],
    indexes: [['PK', 'ID', '1']],
    references: [],
    columns: each(column),
    results: Object.assign([], { results: each(result) }),
    now: [['2026-01-31 08:00:00.0000000']],
    ...own,
  };
  const statements = [];
  const server = await standIn((sql) => {
    statements.push(sql);
    const [question] = Object.entries(questions).find(([, pattern]) => pattern.test(sql)) ?? [];
    if (question) return answers[question];
    if (!/^SELECT (?!TOP \(0\))/.test(sql)) return own.setting?.(sql) ?? [];
    const [selected] = sql.split(/ FROM (?:.ERP\b|\()/);
    const mentioned = columns.map(([name]) => name).filter((name) => new RegExp(`["[]${name}["\\]]`).test(selected));
    return rows(mentioned, sql);
  });
  return { ...server, statements };
}
