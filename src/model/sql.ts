/** Standard SQL quoting, as DuckDB and PostgreSQL read it. Users' text enters generated SQL only through here. */
export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literal(value: string | null | undefined): string {
  if (value === null || value === undefined) return 'NULL';
  const quoted = `'${value.replaceAll("'", "''")}'`;
  // A NUL would end the statement's C string.
  return value.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted;
}

export function literals(values: readonly string[]): string {
  return values.map(literal).join(', ');
}

/** A user's own condition. The line break keeps a trailing `--` comment from swallowing the bracket. */
export function condition(text: string): string {
  return `(${text}\n)`;
}

/** DuckDB reads every path as a glob, even in a list. */
export function exactPath(path: string): string {
  return literal(path.replace(/[[*?]/g, '[$&]'));
}
