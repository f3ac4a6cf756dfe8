import type { Relation } from '../../../generators/relations.ts';
import { type Catalog, relationOf } from '../catalog.ts';
import { type Content, html } from '../html/html.ts';
import { navigation, type Page } from '../html/layout.ts';
import { LIVE, type Links, tableAddress, tableName } from '../html/links.ts';
import { badge, link } from '../html/parts.ts';

/** Links a resource or a model that a run names, if the workspace still has it. */
export function subjectLink(catalog: Catalog, id: string, tab?: string) {
  const relation = relationOf(catalog, id);
  if (relation) return link(tableAddress(relation, tab), id);
  return link(catalog.lineage.models.some((model) => model.id === id) ? LIVE.model(id) : undefined, id);
}

type Tab = 'Contract' | 'Data' | 'Versions' | 'Runs' | 'Checks' | 'Rejects';

/** One of a table's pages. A child's runs, checks and rejects are its contract's. */
export function tablePage(links: Links, relation: Relation, tab: Tab, body: Content): Page {
  const { contract, parent, description } = relation;
  const tabs: Tab[] = ['Contract', 'Data', 'Versions', 'Runs', 'Checks', 'Rejects'];
  const entries = tabs.map((name): [string, string] => [
    name,
    tableAddress(relation, name === 'Contract' ? '' : name.toLowerCase()),
  ]);
  return {
    title: tab === 'Contract' ? tableName(relation) : `${tab} of ${tableName(relation)}`,
    section: 'Catalog',
    body: html`<h1>${tableName(relation)} ${contract.retired && badge('retired')}</h1>
      ${parent && html`<p class="lead">A child table of ${link(links.table(parent), tableName(parent))}</p>`}
      ${description && html`<p class="lead">${description}</p>`}
      ${links.isLive && navigation('Table', entries, tab)}
      ${body}`,
  };
}

/** One table's tab or, with no table, the same page for the whole workspace. */
export function tabOrPage(
  relation: Relation | undefined,
  tab: 'Runs' | 'Checks' | 'Rejects',
  body: Content,
  title: string = tab,
): Page {
  return relation
    ? tablePage(LIVE, relation, tab, body)
    : { title, section: tab, body: html`<h1>${title}</h1>${body}` };
}
