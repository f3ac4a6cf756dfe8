import { columnFacts } from '../../../generators/catalog/facts.ts';
import { groupBy, type Relation } from '../../../generators/relations.ts';
import { abridged, counted } from '../../model/names.ts';
import type { Catalog } from '../catalog.ts';
import { withoutSecrets } from '../hidden.ts';
import { html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { type Links, tableName } from '../html/links.ts';
import { badge, code, link, muted, nothing, notice, section, table } from '../html/parts.ts';
import { modelTable } from './models.ts';

/** Every word must be somewhere in a table's or its columns' names and descriptions. No row is searched. */
function matcher(search: string) {
  const fold = (text: string) => text.normalize('NFKC').toLowerCase();
  const words = fold(search).split(/\s+/).filter(Boolean);
  const matches = (...texts: (string | undefined)[]) => {
    const all = fold(texts.join('\n'));
    return words.every((word) => all.includes(word));
  };
  /** Gives the columns that are the reason for a match, or undefined if there is no match. */
  const find = (relation: Relation): string[] | undefined => {
    const own = [
      tableName(relation),
      relation.contract.resource,
      relation.contract.physicalName,
      relation.description,
    ].join('\n');
    if (matches(own)) return [];
    const columns = columnFacts(relation).map(({ name, field, description }) => ({
      name,
      text: fold(`${name}\n${field}\n${description}`),
    }));
    if (!matches(own, ...columns.map(({ text }) => text))) return undefined;
    const missing = words.filter((word) => !fold(own).includes(word));
    return columns.filter(({ text }) => missing.some((word) => text.includes(word))).map(({ name }) => name);
  };
  return { isSearch: words.length > 0, matches, find };
}

export function catalogPage(catalog: Catalog, links: Links, search = ''): Page {
  const { isSearch, matches, find } = matcher(search);
  const hits = catalog.relations.flatMap((relation) => {
    const columns = find(relation);
    return columns ? { relation, columns } : [];
  });
  const bySource = groupBy(hits, ({ relation }) => relation.source);
  const header = ['Table', 'Key', '#Columns', '#Checks', 'Description', ...(isSearch ? ['Matching columns'] : [])];
  const sections = catalog.sources.map(({ name, definition, problems, resources }) => {
    const own = bySource.get(name) ?? [];
    if (isSearch && own.length === 0) return undefined;
    const rows = own.map(({ relation, columns }) => [
      [
        relation.parent && muted('↳ '),
        link(links.table(relation), relation.table),
        ' ',
        relation.contract.retired && badge('retired'),
      ],
      abridged(
        relation.key.map((column) => column.name),
        4,
      ) || muted('none'),
      relation.columns.length,
      relation.checks.length,
      html`<div class="brief">${relation.description}</div>`,
      ...(isSearch ? [abridged(columns)] : []),
    ]);
    const broken = isSearch ? [] : [...problems, ...resources.flatMap((resource) => resource.problems)];
    return section(
      [name, ' ', definition && badge(definition.context.settings.type)],
      definition &&
        html`<p class="lead">${code(definition.shownEndpoint)} · ${counted(resources.length, 'contract')}</p>`,
      broken.map((problem) => notice('bad', withoutSecrets(problem))),
      rows.length > 0 && table(`Tables of ${name}`, header, rows),
    );
  });
  const models = catalog.lineage.models.filter(({ id, text }) => matches(id, text));
  const found = [counted(hits.length, 'table'), ...(models.length ? [counted(models.length, 'model')] : [])].join(
    ' and ',
  );
  return {
    title: isSearch ? `Search for ${search}` : 'Catalog',
    section: 'Catalog',
    body: html`<h1>Catalog</h1>
      <p class="lead">${found}${isSearch && html` with “${search}” · ${link(links.catalog, 'show all')}`}</p>
      ${sections}
      ${models.length > 0 && section('Models', modelTable(catalog, links, models))}
      ${isSearch && hits.length + models.length === 0 && nothing('The search looks at names and descriptions, and at no row.')}`,
  };
}
