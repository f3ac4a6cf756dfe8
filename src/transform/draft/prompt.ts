import { typeName } from '../../model/column-type.ts';
import type { Contract } from '../../model/contract.ts';
import { schemaName, VIEW_SUFFIXES } from '../../model/names.ts';
import { type Table, tablesOf } from '../../model/nested.ts';
import { identifier } from '../../model/sql.ts';
import type { Given } from '../columns.ts';

const RULES = `You write one DuckDB SELECT statement, which becomes a view in a data warehouse.
- Read only the tables below, and name each as schema.table.
- Do not write anything, read files or call table functions other than unnest, range and generate_series.
- Give every column a distinct snake_case name. Keep money in DECIMAL.
- uuid_v5(namespace_uuid, text) makes a stable key.
- Beside each x__current there is x__history, with every version and _valid_from, _valid_to and _deleted.
Answer with the statement in one \`\`\`sql block.`;

const quoted = (name: string) => (/^[a-z_]\w*$/i.test(name) ? name : identifier(name));
const remark = (text?: string) => (text ? ` -- ${text.replace(/\s+/g, ' ').trim()}` : '');

/** Names, types, keys and descriptions. A contract's examples and listed values are left out, as they may be rows'. */
export function tablesOfContract(contract: Contract, prefix: string | undefined): string[] {
  const references = contract.checks.flatMap(({ measure }) =>
    measure.metric === 'relationship'
      ? `  (${measure.from.join(', ')}) refers to ${measure.table} (${measure.to.join(', ')})`
      : [],
  );
  const describe = ({ table, columns, key }: Table, index: number) =>
    [
      `${quoted(schemaName(prefix, contract.source))}.${quoted(table + VIEW_SUFFIXES[0])}${remark(index ? '' : contract.description)}`,
      ...columns.map(({ name, type, description }) => `  ${quoted(name)} ${typeName(type)}${remark(description)}`),
      ...(key.length ? [`  key: ${key.map(({ name }) => name).join(', ')}`] : []),
      ...(index ? [] : references),
    ].join('\n');
  return tablesOf(contract).map(describe);
}

export const tableOfModel = (id: string, columns: Given[]) =>
  [id.split('.').map(quoted).join('.'), ...columns.map(({ name, type }) => `  ${quoted(name)} ${type}`)].join('\n');

export const systemPrompt = (tables: string[]) => [RULES, ...tables].join('\n\n');

/** The last code block, after whatever a model thought aloud; or else all of the answer. */
export function sqlIn(answer: string): string {
  const said = answer.replace(/<think>.*?<\/think>/gs, '');
  const blocks = [...said.matchAll(/```(\w*)[ \t]*\r?\n(.*?)```/gs)];
  return ((blocks.findLast(([, language]) => /sql/i.test(language ?? '')) ?? blocks.at(-1))?.[2] ?? said).trim();
}
