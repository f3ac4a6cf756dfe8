import { logicalTypeOf, typeName } from '../../src/model/column-type.ts';
import type { Column } from '../../src/model/contract.ts';
import { bySource, foreignKeysOf, groupBy, type Relation } from '../relations.ts';
import type { Dialect } from '../sql/dialect.ts';

const KINDS = ['string', 'integer', 'number', 'boolean', 'date', 'time', 'timestamp', 'object', 'array'];

/** Mustache has no logic, so an item says where in its list it stands. */
const listed = <Item extends object>(items: Item[]) =>
  items.map((item, index) => ({ ...item, first: index === 0, last: index === items.length - 1 }));

function columnView(dialect: Dialect, column: Column, key: Column[]): object {
  const { name, description = '', type, required, classified, members = [], item } = column;
  const logicalType = logicalTypeOf(type);
  return {
    ...{ name, description, required, classified, logicalType },
    field: column.fields[0],
    type: typeName(type),
    sqlType: dialect.type(type),
    is: Object.fromEntries(KINDS.map((kind) => [kind, kind === logicalType])),
    primaryKey: key.includes(column),
    members: listed(members.map((member) => columnView(dialect, member, []))),
    item: item ? columnView(dialect, item, []) : false,
  };
}

/** All that a template can name. */
export function templateView(relations: Relation[], dialect: Dialect) {
  const foreignKeys = groupBy(foreignKeysOf(relations), ({ from }) => from);
  const tableView = (relation: Relation) => {
    const { source, schema, table, description = '', contract, parent, key, checks } = relation;
    const columns = (some: Column[], of = key) => listed(some.map((column) => columnView(dialect, column, of)));
    const relationships = (foreignKeys.get(relation) ?? []).map(({ columns: from, to, targets }) => ({
      ...{ toSource: to.source, toSchema: to.schema, toTable: to.table },
      ...{ from: columns(from), to: columns(targets, to.key) },
    }));
    return {
      ...{ source, schema, table, description, version: contract.version, retired: contract.retired },
      parent: parent?.table ?? '',
      columns: columns(relation.columns),
      key: columns(key),
      relationships: listed(relationships),
      checks: listed(checks.map(({ name, severity, measure }) => ({ name, severity, metric: measure.metric }))),
    };
  };
  const sources = bySource(relations).map(([source, own]) => ({
    source,
    schema: own[0]?.schema,
    tables: listed(own.map(tableView)),
  }));
  return { sources: listed(sources), tables: listed(sources.flatMap(({ tables }) => tables)) };
}
