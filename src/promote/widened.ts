import { type ColumnType, typeName } from '../model/column-type.ts';
import { identifier, literal } from '../model/sql.ts';
import { shortestDouble } from './convert-number.ts';

/** A stored value as a wider type would have read it from the source. NULL where it was not stored. */
export function widened(value: string, from: ColumnType | undefined, to: ColumnType): string {
  if (!from) return `CAST(NULL AS ${typeName(to)})`;
  if (typeName(from) === typeName(to)) return value;
  if (from.kind === 'float' && to.kind === 'double') return shortestDouble(value);
  if (from.kind === 'list' && to.kind === 'list')
    return `list_transform(${value}, lambda "#item": ${widened('"#item"', from.element, to.element)})`;
  if (from.kind !== 'struct' || to.kind !== 'struct') return `CAST(${value} AS ${typeName(to)})`;
  const members = to.members.map(({ name, type }) => {
    const former = from.members.find((member) => member.name === name)?.type;
    return `${identifier(name)} := ${widened(`struct_extract(${value}, ${literal(name)})`, former, type)}`;
  });
  return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${members.join(', ')}) END`;
}
