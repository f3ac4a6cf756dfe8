import type { Relation } from '../../../generators/relations.ts';
import { isNumeric, typeName } from '../../model/column-type.ts';
import type { Catalog } from '../catalog.ts';
import { hiddenColumns } from '../hidden.ts';
import { type Content, html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { LIVE, tableAddress } from '../html/links.ts';
import { choice, field, form, link, nothing, notice, table } from '../html/parts.ts';
import { PAGE_ROWS, readRows, type Version } from '../rows.ts';
import { tablePage } from './subjects.ts';
import { shownValue, textOf } from './values.ts';

const PREVIEW_CHARACTERS = 80;
/** A longer key would make an address that servers refuse. */
const LINKED_CHARACTERS = 200;

/** A key that can be shown makes an address that lasts; any other is known by the place of one of its versions. */
function versionsAddress(relation: Relation, { cells, position }: Version): string {
  const values = relation.key.map((column) => cells.find((cell) => cell.column === column)?.value);
  const isSpelled = values.every(
    (value) =>
      typeof value !== 'object' &&
      value !== undefined &&
      /^[^\p{Cc}]*$/u.test(textOf(value)) &&
      textOf(value).length <= LINKED_CHARACTERS,
  );
  const key = relation.key.map(({ name }, index) => [`key.${name}`, textOf(values[index])]);
  return tableAddress(relation, 'versions', isSpelled ? Object.fromEntries(key) : { at: position });
}

export async function dataPage({ workspace }: Catalog, relation: Relation, asked: URLSearchParams): Promise<Page> {
  const hidden = hiddenColumns(relation);
  const searchable = relation.columns.filter((column) => !hidden.has(column));
  const [name = '', text = '', before] = ['column', 'contains', 'before'].map((key) => asked.get(key) || undefined);
  const column = searchable.find((one) => one.name === name);
  const page = (...body: Content[]) => {
    const fields = [
      choice(
        'Column',
        'column',
        searchable.map((one) => one.name),
        name,
      ),
      field('contains', 'contains', text),
    ];
    return tablePage(LIVE, relation, 'Data', [
      searchable.length > 0 && form(tableAddress(relation, 'data'), 'Filter', fields),
      body,
    ]);
  };
  if (text && !column) return page(nothing('That column is classified or unknown, and cannot be searched.'));

  const { found, obstacle } = await readRows(workspace, relation, (rows) => rows.current({ column, text, before }));
  if (obstacle) return page(notice('info', obstacle));
  const shown = found.slice(0, PAGE_ROWS);
  if (!shown[0]) return page(nothing(text ? 'No current row matches.' : 'There are no current rows.'));
  const isKeyed = relation.key.length > 0;
  const header = shown[0].cells.map(({ column: { name, type } }) => ({
    heading: html`${name}<small>${type.kind === 'struct' || type.kind === 'list' ? type.kind : typeName(type)}</small>`,
    isNumber: isNumeric(type),
  }));
  const rows = shown.map((version) => [
    isKeyed ? link(versionsAddress(relation, version), `load ${version.load}`) : `load ${version.load}`,
    ...version.cells.map(({ value }) => shownValue(value, PREVIEW_CHARACTERS)),
  ]);
  const next = { column: column?.name, contains: text || undefined, before: shown.at(-1)?.position };
  return page(
    html`<p class="lead">Current rows, the last changed first.${isKeyed && ' The link of each leads to its versions.'}</p>`,
    table('Rows', ['Changed in', ...header], rows, 'rows'),
    found.length > PAGE_ROWS && html`<p>${link(tableAddress(relation, 'data', next), 'Next rows →')}</p>`,
  );
}
