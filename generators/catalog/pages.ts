import type { Column } from '../../src/model/contract.ts';
import { type Generator, NOTICE } from '../generator.ts';
import { markdownText as text } from '../markup.ts';
import { bySource, type ForeignKey, foreignKeysOf, groupBy, type Relation, relationsOf } from '../relations.ts';
import { diagram } from './diagram.ts';
import { columnFacts, ruleOf, tableFacts } from './facts.ts';

type Block = string | undefined;

const page = (path: string, blocks: Block[]) => ({
  path,
  text: `${[`<!-- ${NOTICE} -->`, ...blocks].filter(Boolean).join('\n\n')}\n`,
});
const pathOf = ({ source, stem }: Relation) => `${source}/${stem}.md`;
const link = (to: Relation, up = '../') => `[${text(`${to.source}.${to.table}`)}](${up}${encodeURI(pathOf(to))})`;
const names = (columns: Column[]) => text(columns.map(({ name }) => name).join(', '));

function table(header: string[], rows: string[][], title?: string): Block {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return rows.length ? `${title ? `## ${title}\n\n` : ''}${lines.join('\n')}` : undefined;
}

function tablePage(relation: Relation, foreignKeys: ForeignKey[]) {
  const { source, description = '' } = relation;
  const ends = foreignKeys.map(({ from, columns, to, targets }) => [
    link(from),
    names(columns),
    link(to),
    names(targets),
  ]);
  return page(pathOf(relation), [
    `# ${text(`${source}.${relation.table}`)}`,
    ...description.split(/\n\s*\n/).map(text),
    tableFacts(relation)
      .map(([label, fact]) => `- ${label}: ${text(fact)}`)
      .join('\n'),
    table(
      ['Column', 'Type', 'Rules', 'Source field', 'Description'],
      columnFacts(relation).map(({ name, type, flags, limits, field, description }) =>
        [name, type, [...flags, ...limits].join(', '), field, description].map(text),
      ),
      'Columns',
    ),
    table(['From', 'Columns', 'To', 'Columns'], ends, 'Relationships'),
    foreignKeys.length ? diagram([relation], foreignKeys) : undefined,
    table(
      ['Check', 'Rule', 'Severity'],
      relation.checks.map((check) => [check.name, ruleOf(check), check.severity].map(text)),
      'Checks',
    ),
  ]);
}

export const generate: Generator = (tables) => {
  const relations = relationsOf(tables);
  const foreignKeys = foreignKeysOf(relations);
  const [leaving, arriving] = [groupBy(foreignKeys, ({ from }) => from), groupBy(foreignKeys, ({ to }) => to)];
  const sections = bySource(relations).flatMap(([source, own]) => [
    `## ${text(source)}`,
    table(
      ['Table', 'Key', 'Columns', 'Description'],
      own.map((one) => [link(one, ''), names(one.key), `${one.columns.length}`, text(one.description ?? '')]),
    ),
    diagram(
      own,
      own.flatMap((one) => leaving.get(one) ?? []),
    ) ?? 'These tables are too many for one diagram. The page of each shows its neighbours.',
  ]);
  return [
    page('README.md', ['# Catalog', ...sections]),
    ...relations.map((one) =>
      tablePage(one, [...new Set([...(leaving.get(one) ?? []), ...(arriving.get(one) ?? [])])]),
    ),
  ];
};
