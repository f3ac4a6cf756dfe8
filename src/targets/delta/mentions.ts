const NAME = String.raw`"((?:[^"]|"")+)"|([\p{L}_][\p{L}\p{M}\p{N}_$]*)`;
const GAP = String.raw`(?:\s|--.*|/\*[^]*?\*/)*`;

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/**
 * The names that follow `schema.` in a statement. One in a string or a comment is among them, which only costs the
 * reading of a table.
 */
export function namesIn(sql: string, schema: string): string[] {
  const spelled = escaped(schema.replaceAll('"', '""'));
  const mention = new RegExp(`(?<!\\w)${spelled}"?${GAP}\\.${GAP}(?:${NAME})`, 'giu');
  return [...new Set([...sql.matchAll(mention)].map(([, quoted, bare = '']) => quoted?.replaceAll('""', '"') ?? bare))];
}

/** The tables that a statement writes, of the schema that has this full, quoted name. */
export function writtenIn(sql: string, schema: string): string[] {
  const write = new RegExp(String.raw`\b(?:INTO|UPDATE|DELETE\s+FROM)\s+${escaped(schema)}\."(\w+)"`, 'gi');
  return [...sql.matchAll(write)].map(([, name = '']) => name);
}
