import type { FieldFacts } from '../../model/source.ts';
import { NestedSecrets } from '../profile/nested-secrets.ts';
import type { Session } from './engine.ts';

const SCANNED_ROWS = 100_000;
const MOST_VALUES = 1000;
/** Each value is held whole, and one that is longer is a document and no set of options. */
const MOST_CHARACTERS = 65_536;

/** The members of JSON columns that are named like a secret, in an engine with LIMIT. `text` casts a field to text. */
export async function jsonSecrets(
  connection: Pick<Session, 'texts'>,
  from: string,
  fields: FieldFacts[],
  text: (field: string) => string,
): Promise<string[]> {
  const secrets = new NestedSecrets();
  for (const { name } of fields.filter(({ type }) => (type.kind === 'list' ? type.element : type).kind === 'json')) {
    const values = await connection.texts(`SELECT DISTINCT das_json
      FROM (SELECT ${text(name)} AS das_json FROM ${from} LIMIT ${SCANNED_ROWS}) das_sample
      WHERE length(das_json) <= ${MOST_CHARACTERS} LIMIT ${MOST_VALUES}`);
    for (const [value] of values) secrets.observe(name, parsed(value));
  }
  return secrets.paths;
}

/** What is no JSON has no members, and the load reports it. */
export function parsed(text?: string | null): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}
