import type { Relation } from '../../../generators/relations.ts';
import { counted } from '../../model/names.ts';
import { shownTime } from '../../model/time-text.ts';
import type { Catalog } from '../catalog.ts';
import { hiddenColumns } from '../hidden.ts';
import { type Content, html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { LIVE, tableAddress } from '../html/links.ts';
import { badge, field, form, link, nothing, notice, table } from '../html/parts.ts';
import { type Cell, MOST_VERSIONS, readRows } from '../rows.ts';
import { tablePage } from './subjects.ts';
import { shownValue } from './values.ts';

export async function versionsPage({ workspace }: Catalog, relation: Relation, asked: URLSearchParams): Promise<Page> {
  const { key } = relation;
  const page = (...body: Content[]) => tablePage(LIVE, relation, 'Versions', body);
  if (key.length === 0) return page(nothing('This table has no key, so a changed row is one deleted and one new.'));
  const hidden = hiddenColumns(relation);
  const isSecret = key.some((column) => hidden.has(column));
  const texts = key.map(({ name }) => asked.get(`key.${name}`));
  const pick = link(tableAddress(relation, 'data'), 'pick a row');
  const question = isSecret
    ? html`<p class="lead">The key is classified, and cannot be searched: ${pick}.</p>`
    : form(
        tableAddress(relation, 'versions'),
        'Show versions',
        key.map(({ name }, index) => field(name, `key.${name}`, texts[index] ?? '')),
      );
  const position = asked.get('at');
  const wanted = position ? { position } : !isSecret && texts.every((text) => text !== null) && texts;
  if (!wanted) return page(question, !isSecret && nothing(html`Give a key, or ${pick}.`));

  const { found, obstacle } = await readRows(workspace, relation, (rows) => rows.versions(wanted));
  if (obstacle) return page(question, notice('info', obstacle));
  if (!found[0]) return page(question, nothing('No row has ever had this key.'));
  const shown = found.slice(0, MOST_VERSIONS);
  const header = shown.map(({ load, validFrom, isDeleted }, index) => {
    const event = isDeleted ? 'deleted' : found[index + 1]?.isDeleted === false ? 'changed' : 'new';
    return { heading: html`${badge(event)}load ${load}<small>${shownTime(validFrom)}</small>` };
  });
  const marked = (cell?: Cell) =>
    cell?.isChanged ? html`<mark>${shownValue(cell.value)}</mark>` : shownValue(cell?.value);
  const rows = found[0].cells.map(({ column }, index) => [
    html`<b>${column.name}</b>`,
    ...shown.map(({ cells }) => marked(cells[index])),
  ]);
  const count =
    found.length > MOST_VERSIONS ? `The latest ${MOST_VERSIONS} versions` : counted(found.length, 'version');
  return page(
    question,
    html`<p class="lead">${count}, newest first, valid from these times (UTC). A value is marked where it differs from the version before.</p>`,
    table('Versions', ['Column', ...header], rows, 'versions'),
  );
}
