import type { Column } from '../model/contract.ts';
import { type Delivery, type Encoding, holdsJson, type LoadHistory } from '../model/load.ts';
import { exactPath, identifier, literal } from '../model/sql.ts';
import type { Drift } from './drift.ts';
import { list, pick } from './expression.ts';
import { rawAt, textAt, unquoted } from './json-text.ts';

export interface Landing {
  columns: readonly Column[];
  inputs: readonly Delivery[];
  drift: Drift;
  history: Pick<LoadHistory, 'localPath'>;
}

/** Where in a line the columns are found. */
interface Layout {
  /** For each column, the fields that can hold it. */
  fields: string[][];
  context: string[];
  exact: string[];
  shown: boolean;
  typedCells: boolean;
}

export const landedColumn = (column: Column) => identifier(`#landed ${column.name}`);

/** False where the column's value is known to be text. Only given if `hasTypedCells`. */
export const typedCellColumn = (column: Column) => identifier(`#typed cell ${column.name}`);

export function hasTypedCells(inputs: readonly Delivery[]): boolean {
  return inputs.some(({ receipt }) => receipt.typedCells);
}

/** The rows of the slices that have one encoding, with each column as text. One scan for each layout. */
export function landedRows({ columns, inputs, drift, history }: Landing, encoding: Encoding): string {
  const ofEncoding = inputs.filter(({ receipt }) => receipt.encoding === encoding);
  const exact = [...new Set(ofEncoding.flatMap(({ receipt }) => receipt.exact ?? []))];
  const scans = new Map<string, { layout: Layout; paths: string[]; owners: number[] }>();
  inputs.forEach(({ receipt }, owner) => {
    if (receipt.encoding !== encoding) return;
    const layout: Layout = {
      fields: columns.map((column) => drift.fieldsOf(column, receipt)),
      context: receipt.context ?? [],
      exact,
      shown: receipt.shown ?? false,
      typedCells: receipt.typedCells ?? false,
    };
    const spelling = JSON.stringify(layout);
    for (const part of receipt.parts) {
      const scan = scans.get(spelling) ?? { layout, paths: [], owners: [] };
      scans.set(spelling, scan);
      scan.paths.push(exactPath(history.localPath(part)));
      scan.owners.push(owner);
    }
  });
  const isPaged = ofEncoding.some(({ receipt }) => receipt.paged);
  const typedCells = (layout?: Layout) =>
    (hasTypedCells(inputs) ? columns : []).map((column, index) => {
      const [field] = layout?.typedCells ? (layout.fields[index] ?? []) : [];
      const isCell = field !== undefined && !layout?.context.includes(field);
      return `${isCell ? `list_contains(_text, ${literal(field)}) IS NOT TRUE` : 'false'} AS ${typedCellColumn(column)}`;
    });
  const select = (input: string, values: (string | undefined)[], layout?: Layout) =>
    `SELECT ${input}::INTEGER AS "#input", _pos AS "#pos", ${isPaged ? '_page' : '0'} AS "#page", _error AS "#error", _raw AS "#raw",
    ${list([...columns.map((column, index) => `${values[index] ?? 'NULL::VARCHAR'} AS ${landedColumn(column)}`), ...typedCells(layout)])}`;
  if (scans.size === 0)
    return `${select('0', [])} FROM (SELECT 0::BIGINT AS _pos, 0 AS _page, '' AS _error, '' AS _raw) WHERE false`;

  const longest = inputs.reduce((most, { receipt }) => Math.max(most, receipt.lineBound + 1024), 0);
  const selects = [...scans.values()].map(({ layout, paths, owners }) => {
    const { members, values } = readLayout(columns, layout, encoding);
    const types = [
      ...members,
      "_pos: 'BIGINT'",
      "_error: 'VARCHAR'",
      "_raw: 'VARCHAR'",
      ...(isPaged ? ["_page: 'INTEGER'"] : []),
      ...(layout.typedCells ? ["_text: 'VARCHAR[]'"] : []),
    ];
    return `${select(pick(owners, 'file_index::INTEGER'), values, layout)}
    FROM read_json([${paths.join(', ')}],
      columns = {${types.join(', ')}},
      format = 'newline_delimited', compression = 'gzip', records = true, auto_detect = false,
      hive_partitioning = false, maximum_object_size = ${longest})`;
  });
  return selects.join('\n    UNION ALL\n    ');
}

function readLayout(columns: readonly Column[], { fields, context, exact, shown }: Layout, encoding: Encoding) {
  // A json column holds the string "12" with its quotes, where any other column reads 12.
  const wantsJson = (index: number) =>
    holdsJson(encoding) && columns[index]?.type.kind === 'json' && !columns[index].path.length;
  const asJson = new Set(fields.filter((_, index) => wantsJson(index)).flat());
  const read = [...new Set(fields.flat())];
  const inContext = member(
    '_context',
    read.filter((field) => context.includes(field)),
  );
  // A JSON record may have a field of the same name, and then its line's context has none.
  const inRecord = read.filter((field) => holdsJson(encoding) || !context.includes(field));
  const inData = member('_data', inRecord, asJson);
  const inExact = member(
    '_exact',
    read.filter((field) => exact.includes(field)),
  );
  const wantsText = (index: number) => shown && columns[index]?.type.kind === 'text';
  const inShown = member('_shown', [...new Set(fields.filter((_, index) => wantsText(index)).flat())]);
  const value = (field: string, index: number) => {
    if (!inRecord.includes(field)) return inContext.get(field);
    if (wantsText(index)) return `coalesce(${inShown.get(field)}, ${inData.get(field)})`;
    const text = exact.includes(field) ? `coalesce(${inExact.get(field)}, ${inData.get(field)})` : inData.get(field);
    const own = asJson.has(field) && !wantsJson(index) ? unquoted(text) : text;
    return context.includes(field) ? `coalesce(${inContext.get(field)}, ${own})` : own;
  };
  return {
    members: [inData, inContext, inExact, inShown].flatMap(({ declaration }) => declaration ?? []),
    values: fields.map((names, index) => {
      const texts = names.map((field) => value(field, index));
      return texts.length > 1 ? `coalesce(${texts.join(', ')})` : texts[0];
    }),
  };
}

/** One of a line's objects. A STRUCT is read much faster than JSON, but cannot have both `id` and `ID`. */
function member(name: string, fields: string[], asJson = new Set<string>()) {
  const isStruct = new Set(fields.map((field) => field.toLowerCase())).size === fields.length;
  const struct = `STRUCT(${fields.map((field) => `${identifier(field)} ${asJson.has(field) ? 'JSON' : 'VARCHAR'}`).join(', ')})`;
  return {
    declaration: fields.length ? `${name}: ${literal(isStruct ? struct : 'JSON')}` : undefined,
    get: (field: string) =>
      isStruct
        ? `struct_extract_at(${name}, ${fields.indexOf(field) + 1})${asJson.has(field) ? '::VARCHAR' : ''}`
        : (asJson.has(field) ? rawAt : textAt)(name, [field]),
  };
}
