import { identifier } from '../../../model/sql.ts';
import type { TableFacts } from '../engine.ts';
import { jsonSecrets } from '../json-secrets.ts';
import { catalog } from './catalog.ts';
import type { Connection } from './connection.ts';
import { isUnique, sample } from './sample.ts';
import { fieldFacts } from './types.ts';

export async function describe(connection: Connection, table: string, brief: boolean): Promise<TableFacts> {
  const { relation, columns, constraints } = catalog(connection);
  const about = await relation(table);
  const rules = await constraints(table);
  const isSampled = !brief && about?.isFilled;
  const fields: TableFacts['fields'] = [];
  for (const column of await columns(table)) {
    // An outer join puts NULL even into a domain that forbids it.
    if (about?.isView) column.required = false;
    fields.push(fieldFacts(column, isSampled ? await sample(connection, table, column) : {}));
  }
  const key = rules.find(({ isKey }) => isKey)?.fields ?? [];
  const isSound =
    key.every((field) => fields.some(({ name }) => name === field)) &&
    (brief || !about?.isInherited || (await isUnique(connection, table, key)));
  return {
    kind: about?.isView ? 'view' : 'table',
    description: about?.description ?? undefined,
    rows: about?.rows ?? undefined,
    bytes: about?.bytes || undefined,
    fields,
    nestedSecrets: isSampled
      ? await jsonSecrets(connection, table, fields, (field) => `to_json(${identifier(field)})::text`)
      : [],
    key: isSound ? key : [],
    references: rules
      .filter(({ isKey }) => !isKey)
      .map(({ fields: from, schema, name, targetFields }) => ({ fields: from, table: { schema, name }, targetFields })),
  };
}
