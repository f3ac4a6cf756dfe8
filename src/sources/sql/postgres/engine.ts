import { failure } from '../../../model/problem.ts';
import type { SourceContext } from '../../../model/source.ts';
import { identifier, literal } from '../../../model/sql.ts';
import { planField, transcode } from '../../delimited/transcode.ts';
import type { Engine, Snapshot, TableFacts, TableName } from '../engine.ts';
import { beginRead } from './begin-read.ts';
import { type CatalogColumn, catalog } from './catalog.ts';
import { Connection } from './connection.ts';
import { hasOwnBounds, isUnique, sample } from './sample.ts';
import { fieldFacts } from './types.ts';

const COPY_CSV = { delimiter: 44, quote: 34, padding: 0, origin: 'database' } as const;

/** A zoneless stamp may be on any clock, and the one furthest behind is UTC-12. */
const EARLIEST_CLOCK = "(now() AT TIME ZONE 'UTC' - interval '12 hours')";
const CURSOR_CEILINGS: Record<string, string | null> = {
  timestamptz: 'now()',
  timestamp: EARLIEST_CLOCK,
  date: EARLIEST_CLOCK,
  int2: null,
  int4: null,
  int8: null,
  numeric: null,
};

const qualified = ({ schema, name }: TableName) => `${identifier(schema)}.${identifier(name)}`;
const where = (conditions: string[]) => (conditions.length ? ` WHERE ${conditions.join(' AND ')}` : '');

export function postgres(context: SourceContext): Engine {
  const connection = new Connection(context);
  return {
    origin: connection.origin,
    tables: catalog(connection).tables,
    describe: (table, brief) => describe(connection, qualified(table), brief),
    async snapshot(table) {
      try {
        await beginRead(connection, qualified(table));
        return await snapshot(connection, qualified(table));
      } catch (error) {
        await connection.endSnapshot();
        throw error;
      }
    },
    close: () => connection.close(),
  };
}

async function describe(connection: Connection, table: string, brief: boolean): Promise<TableFacts> {
  const { relation, columns, constraints } = catalog(connection);
  const about = await relation(table);
  const rules = await constraints(table);
  const fields: TableFacts['fields'] = [];
  for (const column of await columns(table)) {
    // An outer join puts NULL even into a domain that forbids it.
    if (about?.isView) column.required = false;
    fields.push(fieldFacts(column, brief || !about?.isFilled ? {} : await sample(connection, table, column)));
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
    key: isSound ? key : [],
    references: rules
      .filter(({ isKey }) => !isKey)
      .map(({ fields: from, schema, name, targetFields }) => ({ fields: from, table: { schema, name }, targetFields })),
  };
}

/** The cast of these to text changes them: it drops the padding, or adds a netmask. */
const UNCAST_ELEMENTS = ['bpchar', 'inet'];

/** Every value leaves the server as text. Money's own text depends on the locale. */
function selected({ name, base, dimensions }: CatalogColumn): string {
  const value = base === 'money' ? `${identifier(name)}::numeric${dimensions ? '[]' : ''}` : identifier(name);
  if (!dimensions) return value;
  const items = `to_json(${value}${UNCAST_ELEMENTS.includes(base) ? '' : '::text[]'})`;
  return `CASE WHEN ${hasOwnBounds(value)} THEN json_build_object('bounds', array_dims(${value}), 'items', ${items}) ELSE ${items} END`;
}

async function snapshot(connection: Connection, table: string): Promise<Snapshot> {
  const columns = await catalog(connection).columns(table);
  const column = (field: string) => columns.find(({ name }) => name === field) as CatalogColumn;
  const cursorType = (field: string) => {
    const { base, dimensions, declared } = column(field);
    if (base in CURSOR_CEILINGS && !dimensions) return base;
    throw failure('badContract', `${field} is ${declared} in the source, which cannot be a cursor`, {
      help: 'choose a date, a timestamp or a whole number',
    });
  };

  return {
    fields: columns.map(({ name }) => name),
    since(field, value, lookback) {
      const type = cursorType(field);
      const bound = CURSOR_CEILINGS[type]
        ? `${literal(value)}::${type} - interval '${lookback} seconds'`
        : `${literal(value)}::${/^-?\d{1,18}$/.test(value) ? 'int8' : 'numeric'} - ${lookback}`;
      return `(${identifier(field)} >= ${bound} OR ${identifier(field)} IS NULL)`;
    },
    async watermark(field, conditions) {
      const type = cursorType(field);
      const ceiling = CURSOR_CEILINGS[type];
      const name = identifier(field);
      const real = ceiling
        ? [`${name} <= ${ceiling}`, `isfinite(${name})`]
        : type === 'numeric'
          ? [`${name}::text ~ '^-?[0-9]'`]
          : [];
      const [row] = await connection.rows<{ highest: string | null }>(
        `SELECT max(${name})::text AS highest FROM ${table}${where([...conditions, ...real])}`,
      );
      return row?.highest ?? undefined;
    },
    async stream({ fields, conditions }, emit) {
      const query = `SELECT ${fields.map(({ name }) => selected(column(name))).join(', ')} FROM ${table}${where(conditions)}`;
      // COPY takes several statements, so the query must first pass as exactly one.
      if (conditions.length > 0) await connection.rows(`${query} LIMIT 0`);
      const planned = fields.map(({ name, fate }) =>
        planField(name, fate, column(name).dimensions ? (json) => json : undefined),
      );
      const job = {
        layout: { ...COPY_CSV, fields: planned, padding: planned.length ? 0 : 1 },
        firstPosition: 1,
        place: (row: number) => `${table}, row ${row}`,
      };
      let received = 0;
      const sent = await connection.copy(query, (chunks) =>
        transcode(chunks, job, (batch) => {
          received += batch.rows;
          return emit(batch);
        }),
      );
      if (sent !== received)
        throw failure('sourceFailed', `the server sent ${sent} rows of ${table}, and ${received} arrived`);
    },
    close: () => connection.endSnapshot(),
  };
}
