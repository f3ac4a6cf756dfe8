import { type Check, type Measure, OPERATORS } from '../../src/model/check.ts';
import { typeName } from '../../src/model/column-type.ts';
import type { Column } from '../../src/model/contract.ts';
import type { Relation } from '../relations.ts';

// What a catalog says, as plain text: for the Markdown pages, and for `das view`.

export interface ColumnFacts {
  /** As in `buyer.phones[]`. */
  name: string;
  type: string;
  flags: string[];
  limits: string[];
  field: string;
  description: string;
}

/** Each column, and below it each value inside it. */
export function columnFacts({ columns, key }: Pick<Relation, 'columns' | 'key'>): ColumnFacts[] {
  const factsOf = (column: Column, name: string): ColumnFacts[] => {
    const { type, fields, path, required, masked, classified, members = [], item } = column;
    const flags = { key: key.includes(column), required, masked, classified };
    const own = {
      name,
      type: members.length || item ? type.kind : typeName(type),
      flags: Object.entries(flags).flatMap(([word, isSet]) => (isSet ? word : [])),
      limits: Object.entries(column.limits).map(
        ([rule, value]) => `${rule} ${typeof value === 'string' ? value : JSON.stringify(value)}`,
      ),
      field: [fields[0], ...path].join('.'),
      description: column.description ?? '',
    };
    return [
      own,
      ...members.flatMap((member) => factsOf(member, `${name}.${member.name}`)),
      ...(item ? factsOf(item, `${name}[]`) : []),
    ];
  };
  return columns.flatMap((column) => factsOf(column, column.name));
}

export function tableFacts({ schema, table, contract, key, parent }: Relation): [label: string, fact: string][] {
  const facts: [string, string][] = [
    ['Table', `${schema}.${table}, with the views __current and __history`],
    ['Contract', `${contract.file}, version ${contract.version}${contract.retired ? ', retired' : ''}`],
    ['Key', key.map(({ name }) => name).join(', ') || 'none'],
  ];
  return contract.cursor && !parent ? [...facts, ['Cursor', contract.cursor.column.name]] : facts;
}

export function ruleOf({ measure, percent, expectations }: Check): string {
  if (measure.metric === 'none') return `Not run: ${measure.reason}`;
  const unit = percent ? '%' : measure.metric === 'latency' ? ' seconds' : '';
  const expected = expectations.map(({ operator, bounds }) => `${OPERATORS[operator]} ${bounds.join(' and ')}${unit}`);
  return `${measured(measure)} ${expected.join(', ')}`;
}

function measured(measure: Measure): string {
  if (measure.metric === 'sql') return measure.query;
  if (measure.metric === 'relationship') return `rows without a match in ${measure.table} (${measure.to.join(', ')})`;
  const values = 'values' in measure && measure.values?.map((value) => JSON.stringify(value)).join(', ');
  if (measure.metric !== 'invalidValues') return values ? `${measure.metric} (NULL, ${values})` : measure.metric;
  const faults = [values && `not among ${values}`, measure.pattern && `not matching ${measure.pattern}`];
  return `${measure.metric} (${faults.filter(Boolean).join(', or ')})`;
}
