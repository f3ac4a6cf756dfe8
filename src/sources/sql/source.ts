import { isDated } from '../../model/column-type.ts';
import type { Column, Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { didYouMean, snakeCase } from '../../model/names.ts';
import { failure, type Problem, problem } from '../../model/problem.ts';
import type { Discovered, Extraction, ReadRequest, Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { condition } from '../../model/sql.ts';
import type { Engine, Snapshot, TableName } from './engine.ts';
import { postgres } from './postgres/engine.ts';

const ENGINES = new Map<string, (context: SourceContext) => Engine>([
  ['postgres', postgres],
  ['postgresql', postgres],
]);
const CURSOR_NAME = /(^|_)(updated?|modified|changed|lastupdated?|lastmodified|write_date)(_|$)/;
/** `updated_at` speaks of the whole row, and `price_updated_at` of a part. */
const ROW_STAMP = /^((last|date|row|sys)_?)?(updated?|modified|changed|write)(_(at|on|date|time|ts|utc))*$/;

export const adapter: SourceAdapter = { open, check };

function check({ id, file: place, specRef, cursor, loadDate }: Contract): Problem[] {
  const { schema, table, ...forFiles } = specRef;
  return [
    ...Object.keys(forFiles).map((key) => `${key} in das.spec_ref is for files; a table is named by schema and table`),
    ...(loadDate && 'name' in loadDate ? ['das.load_date must name a column, as a table has no file name'] : []),
    ...(cursor?.column.reading.formats.length
      ? ['a cursor that the source holds as formatted text cannot be compared there']
      : []),
  ].map((message) => problem('badContract', `${id}: ${message}`, { place }));
}

function open(context: SourceContext): Source {
  const scheme = /^([a-z\d]+)(\+\w+)?:\/\//i.exec(context.settings.endpoint)?.[1]?.toLowerCase();
  const engine = ENGINES.get(scheme ?? '')?.(context);
  if (!engine) {
    throw failure(
      'unsupported',
      `${context.name}: das cannot read ${scheme ? `${scheme} databases` : 'this endpoint'}`,
      {
        help: 'a postgres:// URL works; `das connectors` lists what there is',
      },
    );
  }
  let catalog: ReturnType<Engine['tables']> | undefined;
  const tables = () => (catalog ??= engine.tables());
  return {
    origin: engine.origin,
    asks: ({ specRef, physicalName, filter, cursor, key, columns }) => ({
      table: { schema: specRef.schema, name: specRef.table ?? physicalName },
      filter,
      cursor: cursor && {
        field: cursor.column.fields[0],
        initial: cursor.initial,
        key: key.map(({ fields }) => fields[0]),
        // Adding a column to a table moves no cursor, so only a complete read fills it for the older rows.
        fields: columns.map(({ fields }) => fields[0]).sort(),
      },
    }),
    reach: tables,
    async discover() {
      const all = await tables();
      return all.filter(({ listed }) => listed).map((table) => discovered(engine, table, all));
    },
    async plan(request) {
      const snapshot = await engine.snapshot(requireTable(request.contract, await tables()));
      try {
        return await plan(snapshot, request);
      } catch (error) {
        await snapshot.close();
        throw error;
      }
    },
    close: () => engine.close(),
  };
}

/** A table with a dot in its name keeps its schema, so that it cannot pass for a table of another one. */
function resourceName({ schema, name, inDefaultSchema }: TableName): string {
  return inDefaultSchema && !name.includes('.') ? name : `${schema}.${name}`;
}

function discovered(engine: Engine, table: TableName, all: TableName[]): Discovered {
  return {
    name: resourceName(table),
    isReadBy: (contract) => findTables(contract, all).includes(table),
    async describe({ brief = false } = {}) {
      const facts = await engine.describe(table, brief);
      const references = facts.references.flatMap(({ table: target, ...reference }) => {
        const found = all.find(({ schema, name }) => schema === target.schema && name === target.name);
        return found ? { ...reference, resource: resourceName(found) } : [];
      });
      const cursorCandidates = facts.fields
        .filter(({ name, type }) => isDated(type) && CURSOR_NAME.test(snakeCase(name)))
        .map(({ name }) => name)
        .sort((a, b) => Number(ROW_STAMP.test(snakeCase(b))) - Number(ROW_STAMP.test(snakeCase(a))));
      return { ...facts, specRef: { schema: table.schema, table: table.name }, references, cursorCandidates };
    },
  };
}

/** The exact spelling is preferred to another case, and the default schema to any other. */
function findTables({ specRef, physicalName }: Contract, tables: TableName[]): TableName[] {
  const wanted = specRef.table ?? physicalName;
  for (const fold of [(name: string) => name, (name: string) => name.toLowerCase()]) {
    const found = tables.filter(({ schema, name }) =>
      specRef.schema === undefined
        ? [name, `${schema}.${name}`].map(fold).includes(fold(wanted))
        : fold(schema) === fold(specRef.schema) && fold(name) === fold(wanted),
    );
    const preferred = found.filter(({ inDefaultSchema }) => inDefaultSchema);
    if (found.length > 0) return preferred.length > 0 ? preferred : found;
  }
  return [];
}

function requireTable(contract: Contract, tables: TableName[]): TableName {
  const [table, ...others] = findTables(contract, tables);
  if (table && others.length === 0) return table;
  const { schema, table: name = contract.physicalName } = contract.specRef;
  const wanted = schema ? `${schema}.${name}` : name;
  throw failure(
    'sourceFailed',
    table ? `several tables could be ${wanted}` : `the database has no table or view ${wanted}`,
    {
      place: contract.file,
      help: table ? 'name its schema and table in das.spec_ref' : didYouMean(name, tables.map(resourceName)),
    },
  );
}

async function plan(snapshot: Snapshot, { contract, watermark: from, fates }: ReadRequest): Promise<Extraction> {
  const { cursor, filter, columns } = contract;
  const matches = matchFields(columns, snapshot.fields, false);
  const fieldOf = (column: Column) => {
    const [field] = matches[columns.indexOf(column)] ?? [];
    if (field !== undefined) return field;
    throw failure('missingField', `the source has no field ${column.fields[0]}, which an incremental read needs`, {
      place: column.place,
      help: 'if it was renamed, add the new name to das.aliases',
    });
  };
  const fated = fates(snapshot.fields, false);
  const fields = snapshot.fields
    .map((name, index) => ({ name, fate: fated[index] ?? 'keep' }))
    .filter(({ fate }) => fate !== 'drop');

  const inScope = filter ? [condition(filter)] : [];
  if (cursor?.initial !== undefined) inScope.push(snapshot.since(fieldOf(cursor.column), cursor.initial, 0));
  const incremental = cursor !== undefined && from !== undefined;
  const changed = incremental ? [...inScope, snapshot.since(fieldOf(cursor.column), from, cursor.lookback)] : inScope;
  const watermark = cursor && ((await snapshot.watermark(fieldOf(cursor.column), changed)) ?? from);
  const keys = incremental && contract.deletes === 'track' ? contract.key.map(fieldOf) : [];

  return {
    scope: incremental ? 'changes' : 'complete',
    slices: [{ name: 'rows' }, ...(keys.length ? [{ name: 'keys', keysOnly: true }] : [])],
    async read({ keysOnly }, emit) {
      const wanted = keysOnly ? fields.filter(({ name }) => keys.includes(name)) : fields;
      await snapshot.stream({ fields: wanted, conditions: keysOnly ? inScope : changed }, emit);
      const range = cursor && !keysOnly ? { from, watermark } : undefined;
      return { fields: wanted.map(({ name }) => name), encoding: 'sql', positions: 'row', cursor: range };
    },
    close: () => snapshot.close(),
  };
}
