const ROWS_PER_INSERT = 500;
const STANDARD_TYPES = { integer: 'integer', decimal: 'decimal(12,2)', timestamp: 'timestamp', text: 'varchar(4000)' };

/**
 * A database for the conformance suite, from `run(sql)`. Values are text or null, and a column is an `integer`, a
 * `decimal`, a `timestamp` or a `text`. The rest of `own` is passed on:
 *
 * - `url`, and `env` where it needs one;
 * - `killBackends()`, which ends das's connections and gives their number;
 * - `rows(table, fields)` as text, for a database that `chinook()` gave.
 */
export function sqlDatabase({
  run,
  types = {},
  quote = (name) => `"${name}"`,
  literal = (value) => `'${value.replaceAll("'", "''")}'`,
  insertion = (table, rows) => `INSERT INTO ${table} VALUES ${rows.map((row) => `(${row})`)}`,
  ...own
}) {
  const tables = new Map();
  const spelled = (table, column, value) => (value === null ? 'NULL' : literal(value, tables.get(table)[column]));
  const create = (table, columns, key) => {
    const parts = Object.entries(columns).map(([name, type]) => `${quote(name)} ${type}`);
    return run(
      `CREATE TABLE ${quote(table)} (${[...parts, ...(key.length ? [`PRIMARY KEY (${key.map(quote)})`] : [])]})`,
    );
  };
  const among = (ids) => `WHERE ${quote('id')} IN (${ids})`;
  const filter = (column, value) => `${quote(column)} = ${literal(value, 'text')}`;

  return {
    create(table, columns, key) {
      tables.set(table, columns);
      const typed = Object.entries(columns).map(([name, kind]) => [name, types[kind] ?? STANDARD_TYPES[kind]]);
      return create(table, Object.fromEntries(typed), key);
    },
    async insert(table, rows) {
      const columns = Object.keys(tables.get(table));
      const all = rows.map((row) => columns.map((column) => spelled(table, column, row[column])));
      while (all.length > 0) await run(insertion(quote(table), all.splice(0, ROWS_PER_INSERT)));
    },
    update(table, ids, values) {
      const settings = Object.entries(values).map(
        ([column, value]) => `${quote(column)} = ${spelled(table, column, value)}`,
      );
      return run(`UPDATE ${quote(table)} SET ${settings} ${among(ids)}`);
    },
    remove: (table, ids) => run(`DELETE FROM ${quote(table)} ${among(ids)}`),
    /** A table with the key `id`, whose types and values are in the source's own words. */
    async createNative(table, columns, rows) {
      await create(table, { id: types.integer ?? STANDARD_TYPES.integer, ...columns }, ['id']);
      for (const [id, row] of rows.entries())
        await run(insertion(quote(table), [[id, ...row.map((value) => value ?? 'NULL')]]));
    },
    /** As `das.filter` takes it. */
    filter,
    query: (table, columns, column, value) =>
      `SELECT ${columns.map(quote).join(', ')} FROM ${quote(table)} WHERE ${filter(column, value)}`,
    run,
    ...own,
  };
}
