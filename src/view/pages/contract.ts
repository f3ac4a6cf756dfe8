import { columnFacts, ruleOf, tableFacts } from '../../../generators/catalog/facts.ts';
import type { Relation } from '../../../generators/relations.ts';
import type { Column } from '../../model/contract.ts';
import type { Catalog } from '../catalog.ts';
import { neighbourhood } from '../html/graph.ts';
import { html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { type Links, tableName } from '../html/links.ts';
import { badge, code, facts, link, muted, section, table } from '../html/parts.ts';
import { tablePage } from './subjects.ts';

const names = (columns: Column[]) => columns.map(({ name }) => name).join(', ');

export function columnsSection(owner: Pick<Relation, 'columns' | 'key'>) {
  const rows = columnFacts(owner).map(({ name, type, flags, limits, field, description }) => [
    html`<b>${name}</b>`,
    code(type),
    [flags.map(badge), limits.join(', ')],
    muted(field),
    description,
  ]);
  return section('Columns', table('Columns', ['Column', 'Type', 'Rules', 'Source field', 'Description'], rows));
}

export function rulesSection({ checks }: Pick<Relation, 'checks'>) {
  const rows = checks.map((check) => [check.name, code(ruleOf(check)), check.severity]);
  return rows.length > 0 && section('Checks', table('Checks', ['Check', 'Rule', 'Severity'], rows));
}

export function contractPage({ foreignKeys, lineage }: Catalog, links: Links, relation: Relation): Page {
  const node = (other: Relation) => ({ label: tableName(other), href: links.table(other) });
  const linked = (other: Relation) => link(links.table(other), tableName(other));
  const ends = foreignKeys.filter(({ from, to }) => from === relation || to === relation);
  const relationships = () =>
    section(
      'Relationships',
      neighbourhood(
        'Diagram of the relationships',
        ends.flatMap(({ from }) => (from === relation ? [] : node(from))),
        tableName(relation),
        ends.flatMap(({ to }) => (to === relation ? [] : node(to))),
      ),
      table(
        'Relationships',
        ['From', 'Columns', 'To', 'Columns', 'Kind'],
        ends.map(({ from, columns, to, targets, check }) => [
          linked(from),
          names(columns),
          linked(to),
          names(targets),
          check ? 'reference' : 'child table',
        ]),
      ),
    );
  const readers = lineage.readersOf(relation).map(({ id }) => ({ label: id, href: links.model(id) }));
  return tablePage(links, relation, 'Contract', [
    facts(tableFacts(relation)),
    columnsSection(relation),
    ends.length > 0 && relationships(),
    readers.length > 0 && section('Read by', neighbourhood('Models that read it', [], tableName(relation), readers)),
    rulesSection(relation),
  ]);
}
