/** ODCS has spelled its placeholders in several ways. Quotes around one are part of it. */
const placeholder = (names: string) => new RegExp(String.raw`("?)\$?\{(?:${names})\}\1`, 'g');

/** The query of a `sql` rule, with the SQL for what it is about. */
export function fillPlaceholders(query: string, sql: { schema: string; table: string; property?: string }): string {
  return query
    .replace(placeholder('object|table|model'), () => sql.table)
    .replace(placeholder('schema'), () => sql.schema)
    .replace(placeholder('property|column|field'), (whole) => sql.property ?? whole);
}
