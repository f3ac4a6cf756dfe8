import { type Check, OPERATORS } from '../../src/model/check.ts';
import { typeName } from '../../src/model/column-type.ts';
import type { Column } from '../../src/model/contract.ts';
import { type Generator, NOTICE } from '../generator.ts';
import { markdownText as text } from '../markup.ts';
import { bySource, type ForeignKey, foreignKeysOf, groupBy, type Relation, relationsOf } from '../relations.ts';
import { diagram } from './diagram.ts';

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

/** A column, and below it each value inside it. */
function columnRows(column: Column, key: Column[], name = column.name): string[][] {
  const { type, fields, path, limits, members = [], item } = column;
  const flags = {
    key: key.includes(column),
    required: column.required,
    masked: column.masked,
    classified: column.classified,
  };
  const rules = [
    ...Object.entries(flags).flatMap(([word, isSet]) => (isSet ? word : [])),
    ...Object.entries(limits).map(
      ([rule, value]) => `${rule} ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    ),
  ];
  const spelled = members.length || item ? type.kind : typeName(type);
  return [
    [name, spelled, rules.join(', '), [fields[0], ...path].join('.'), column.description ?? ''].map(text),
    ...members.flatMap((member) => columnRows(member, [], `${name}.${member.name}`)),
    ...(item ? columnRows(item, [], `${name}[]`) : []),
  ];
}

function checkRow({ name, severity, measure, percent, expectations }: Check): string[] {
  const unit = percent ? '%' : measure.metric === 'latency' ? ' seconds' : '';
  const expected = expectations.map(({ operator, bounds }) => `${OPERATORS[operator]} ${bounds.join(' and ')}${unit}`);
  const measured = measure.metric === 'sql' ? measure.query : measure.metric;
  const rule = measure.metric === 'none' ? `Not run: ${measure.reason}` : `${measured} ${expected.join(', ')}`;
  return [name, rule, severity].map(text);
}

function tablePage(relation: Relation, foreignKeys: ForeignKey[]) {
  const { source, schema, contract, columns, key, description = '' } = relation;
  const facts = [
    ['Table', `${schema}.${relation.table}, with the views __current and __history`],
    ['Contract', `${contract.file}, version ${contract.version}${contract.retired ? ', retired' : ''}`],
    ['Key', key.map(({ name }) => name).join(', ') || 'none'],
    ...(contract.cursor && !relation.parent ? [['Cursor', contract.cursor.column.name]] : []),
  ];
  const ends = foreignKeys.map(({ from, columns, to, targets }) => [
    link(from),
    names(columns),
    link(to),
    names(targets),
  ]);
  return page(pathOf(relation), [
    `# ${text(`${source}.${relation.table}`)}`,
    ...description.split(/\n\s*\n/).map(text),
    facts.map(([label, fact = '']) => `- ${label}: ${text(fact)}`).join('\n'),
    table(
      ['Column', 'Type', 'Rules', 'Source field', 'Description'],
      columns.flatMap((column) => columnRows(column, key)),
      'Columns',
    ),
    table(['From', 'Columns', 'To', 'Columns'], ends, 'Relationships'),
    foreignKeys.length ? diagram([relation], foreignKeys) : undefined,
    table(['Check', 'Rule', 'Severity'], relation.checks.map(checkRow), 'Checks'),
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
