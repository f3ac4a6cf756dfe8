import type { ScalarType } from '../../../model/column-type.ts';
import type { FieldFacts } from '../../../model/source.ts';
import type { SqliteColumn } from './catalog.ts';
import { declaredDecimal, type Sort } from './sample.ts';

type Choice = Pick<FieldFacts, 'remark' | 'properties'> & { type: ScalarType };

const BIGINT = { kind: 'integer', name: 'bigint' } as const;
const NUMBERS: Sort[] = ['flag', 'integer', 'long', 'real', 'unfit'];
const STAMPS: Sort[] = ['date', 'local', 'utc', 'offset', 'fine'];
const BY_NAME: [RegExp, ScalarType][] = [
  [/^bool/i, { kind: 'boolean' }],
  [/^date$/i, { kind: 'date' }],
  [/^time$/i, { kind: 'time' }],
  [/^(datetime|timestamp)/i, { kind: 'timestamp' }],
  [/^json$/i, { kind: 'json' }],
];

/** SQLite enforces no length, so a text gets none. */
function declaredType(column: SqliteColumn): ScalarType {
  const { affinity, declared } = column;
  if (affinity === 'integer') return BIGINT;
  if (affinity === 'real') return { kind: 'double' };
  if (affinity === 'blob') return { kind: 'blob' };
  return declaredDecimal(column) ?? BY_NAME.find(([name]) => name.test(declared))?.[1] ?? { kind: 'text' };
}

function numberType(declared: ScalarType, sorts: Set<Sort>): ScalarType | undefined {
  if (declared.kind === 'boolean' && sorts.size === 1 && sorts.has('flag')) return declared;
  if (declared.kind === 'decimal' && !sorts.has('unfit')) return declared;
  if (!sorts.has('real')) return BIGINT;
  return sorts.has('long') ? undefined : { kind: 'double' };
}

function stampChoice(declared: ScalarType, sorts: Set<Sort>): Choice {
  const hasZoneless = sorts.has('date') || sorts.has('local');
  const isDays = sorts.size === 1 && sorts.has('date') && declared.kind !== 'timestamp';
  const type = { kind: isDays ? 'date' : hasZoneless ? 'timestamp' : 'timestamptz' } as const;
  const losses = [
    hasZoneless && sorts.has('offset') && 'Some values have an offset, and are moved to UTC, as SQLite does.',
    sorts.has('fine') && 'The table keeps six digits of a second; the landing zone keeps them all.',
  ].filter(Boolean);
  return losses.length ? { type, remark: losses.join(' '), properties: { 'das.allow_lossy': true } } : { type };
}

function choose(column: SqliteColumn, sorts: Set<Sort>, isInKey: boolean): Choice {
  const declared = declaredType(column);
  const holdsOnly = (...wanted: Sort[]) => [...sorts].every((sort) => wanted.includes(sort));
  if (sorts.size === 0 || declared.kind === 'blob') return { type: declared };
  // Two spellings of one moment are two keys.
  if (holdsOnly(...STAMPS) && !(isInKey && declared.kind === 'text')) return stampChoice(declared, sorts);
  if (holdsOnly('time') || (declared.kind === 'json' && holdsOnly('json', ...NUMBERS))) return { type: declared };
  const type = holdsOnly(...NUMBERS) ? numberType(declared, sorts) : undefined;
  if (type?.kind === declared.kind || (!type && declared.kind === 'text')) return { type: type ?? declared };
  const remark = `${column.declared} in the source, and ${type ? 'typed by its values' : 'kept as text, as not all values are of that type'}.`;
  return { type: type ?? { kind: 'text' }, remark };
}

export function fieldFacts(column: SqliteColumn, seen: Set<Sort>, isInKey: boolean): FieldFacts {
  const { name, required } = column;
  const sorts = new Set([...seen].filter((sort) => sort !== 'null' && (isInKey || sort !== 'empty')));
  const choice = choose(column, sorts, isInKey);
  if (!seen.has('empty') || ['text', 'blob'].includes(choice.type.kind)) return { name, required, ...choice };
  // An import from CSV leaves these.
  const remark = `${choice.remark ?? ''} The source has empty texts, which become NULL.`.trim();
  return { name, ...choice, remark, properties: { ...choice.properties, 'das.null_values': [''] } };
}
