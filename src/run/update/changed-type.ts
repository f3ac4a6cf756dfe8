import {
  type ColumnType,
  innermost,
  isExact,
  isNumeric,
  isScalar,
  logicalTypeOf,
  MAX_PRECISION,
  parseType,
  typeName,
} from '../../model/column-type.ts';
import { commonType } from '../../model/common-type.ts';
import type { Column } from '../../model/contract.ts';
import { widens } from '../../model/evolution.ts';
import type { SeenField } from '../field-record.ts';
import type { Merge } from './merge.ts';
import type { OfferedField } from './offered.ts';

/** Bootstrap writes a text's length as a limit. */
function limitedType({ type, limits: { maxLength } }: Column): ColumnType {
  return type.kind === 'text' && maxLength !== undefined ? { kind: 'text', maxLength } : type;
}

/** Whether a column of one type reads what the source has in another. */
function holds(own: ColumnType, offered: ColumnType): boolean {
  if (own.kind === 'text' && own.maxLength === undefined) return isScalar(offered);
  if (offered.kind === 'json' && !isScalar(own)) return true;
  return own.kind === 'json' || (own.kind === 'double' && isExact(offered)) || widens(offered, own);
}

export const isSameKind = (a: ColumnType, b: ColumnType) =>
  logicalTypeOf(a) === logicalTypeOf(b) || (isExact(a) && isExact(b));

/** The type of a file's numbers is the roomy default for today's digits, and promises no range. */
function isRoomEnough(own: ColumnType, offered: ColumnType): boolean {
  if (own.kind !== 'decimal' || ![18, MAX_PRECISION].includes(own.precision)) return false;
  if (offered.kind !== 'decimal') return typeName(offered) === 'bigint';
  return offered.scale <= own.scale && offered.precision <= own.precision;
}

/**
 * Gives the type to record, which is the column's own as long as no user has chosen another. Undefined while the column
 * still lacks the source's type.
 */
export function mergeType(
  merge: Merge,
  { facts }: OfferedField,
  column: Column,
  seen: SeenField | undefined,
): string | undefined {
  const [own, offered] = [limitedType(column), facts.type];
  const written = (type: ColumnType) => (retype(merge, column, type) ? typeName(type) : undefined);
  if (typeName(own) === typeName(offered)) return typeName(own);
  if (!column.masked && merge.takes(facts.name, column.name)) return written(offered);
  const before = parseType(seen?.type ?? '');
  const suffices = (type: ColumnType) => holds(type, offered) || (merge.isOfFiles && isRoomEnough(type, offered));
  if (before && suffices(before)) return seen?.type;
  if (column.masked || suffices(own)) return typeName(offered);
  const change = `${facts.name} was ${seen?.type} in the source, and is now ${typeName(offered)}`;
  if (typeName(own) !== seen?.type) {
    const help = `${merge.taking(facts.name)} follows the source`;
    merge.leave(`${change}; ${column.name} keeps its edited type, ${typeName(own)}`, help, column.place);
    return typeName(offered);
  }
  const wider = [offered, commonType([own, offered])].find((type) => type && widens(own, type));
  if (wider) return written(wider);
  merge.leave(`${change}, which would be a breaking change`, `${merge.taking(facts.name)} writes it`, column.place);
  return undefined;
}

function retype(merge: Merge, column: Column, type: ColumnType): boolean {
  const { text } = merge;
  const path = merge.pathOf(column);
  const hasLength = column.type.kind === 'text' && column.type.maxLength !== undefined;
  const maxLength = type.kind === 'text' && !hasLength ? type.maxLength : undefined;
  const follow = (at: typeof path, inner: ColumnType) =>
    text.get([...at, 'logicalType']) === undefined || text.set(at, 'logicalType', logicalTypeOf(inner));
  const isRespelled = type.kind !== 'text' || column.type.kind !== 'text' || hasLength;
  return merge.apply(
    `${column.name} was ${typeName(limitedType(column))}, and is now ${typeName(type)}`,
    () => !isRespelled || text.set(path, 'physicalType', maxLength === undefined ? typeName(type) : 'varchar'),
    () => follow(path, type),
    () =>
      type.kind === 'list'
        ? follow([...path, 'items'], type.element)
        : column.type.kind !== 'list' || text.remove([...path, 'items']),
    () =>
      maxLength === undefined
        ? text.remove([...path, 'logicalTypeOptions', 'maxLength'])
        : text.set([...path, 'logicalTypeOptions'], 'maxLength', maxLength),
    () => ['date', 'time', 'timestamp'].includes(logicalTypeOf(innermost(type))) || merge.unset(path, 'das.format'),
    () => isNumeric(innermost(type)) || merge.unset(path, 'das.decimal_mark'),
  );
}
