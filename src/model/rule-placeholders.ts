/** ODCS has spelled its placeholders in several ways. Quotes around one are part of it. */
const placeholder = (names: string) => new RegExp(String.raw`("?)\$?\{(?:${names})\}\1`, 'g');
/** Under its schema a table's name is that of all its versions, where a rule means the current rows. */
const SCHEMA_OF_TABLE = /"?\$?\{schema\}"?\.(?="?\$?\{(?:object|table|model)\}(?!\w))/g;

/** The query of a `sql` rule, with the SQL for what it is about. */
export function fillPlaceholders(query: string, sql: { schema: string; table: string; property?: string }): string {
  return query
    .replace(SCHEMA_OF_TABLE, '')
    .replace(placeholder('object|table|model'), () => sql.table)
    .replace(placeholder('schema'), () => sql.schema)
    .replace(placeholder('property|column|field'), (whole) => sql.property ?? whole);
}
