import { type ColumnType, parseType } from '../../../model/column-type.ts';
import { identifier } from '../../../model/sql.ts';
import type { TableDefinition } from '../../../model/warehouse.ts';
import { unsupported } from './features.ts';
import type { Site } from './site.ts';

type DeltaType =
  | string
  | { type: 'struct'; fields: Field[] }
  | { type: 'array'; elementType: DeltaType; containsNull: boolean }
  | { type: 'map'; keyType: DeltaType; valueType: DeltaType };

interface Field {
  name: string;
  type: DeltaType;
  nullable: boolean;
  metadata: Record<string, unknown>;
}

export interface StoredColumn {
  name: string;
  /** DuckDB's types: the one that das reads it as, and the one that is in the files. */
  type: string;
  stored: string;
  nullable: boolean;
  /** Another engine added it to a table of das's. */
  isForeign: boolean;
}

/** The field's metadata that holds the type which das gave it. */
const DAS_TYPE = 'das.type';

/** Delta's primitive types, with DuckDB's names for them. */
const PRIMITIVES: Record<string, string> = {
  string: 'varchar',
  byte: 'tinyint',
  short: 'smallint',
  integer: 'integer',
  long: 'bigint',
  float: 'float',
  double: 'double',
  boolean: 'boolean',
  binary: 'blob',
  date: 'date',
  timestamp: 'timestamptz',
  timestamp_ntz: 'timestamp',
};
const WIDENED = { utinyint: 'short', usmallint: 'integer', uinteger: 'long', ubigint: 'decimal(20,0)' };
const DELTA_NAMES: Record<string, string> = {
  ...Object.fromEntries(Object.entries(PRIMITIVES).map(([delta, duck]) => [duck, delta])),
  ...WIDENED,
};

const field = (name: string, type: DeltaType, metadata = {}): Field => ({ name, type, nullable: true, metadata });

/** What Delta has no type for is stored as its text. */
function deltaType(type: ColumnType | undefined): DeltaType {
  switch (type?.kind) {
    case 'list':
      return { type: 'array', elementType: deltaType(type.element), containsNull: true };
    case 'struct':
      return { type: 'struct', fields: type.members.map((member) => field(member.name, deltaType(member.type))) };
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    default:
      return DELTA_NAMES[(type?.kind === 'integer' ? type.name : type?.kind) ?? ''] ?? 'string';
  }
}

export function schemaStringOf(columns: TableDefinition['columns']): string {
  const fields = columns.map(({ name, type }) => field(name, deltaType(parseType(type)), { [DAS_TYPE]: type }));
  return JSON.stringify({ type: 'struct', fields });
}

export function columnsOf(site: Site, schemaString: string): StoredColumn[] {
  const duckType = (type: DeltaType): string => {
    if (typeof type === 'string') {
      const known = /^decimal\(\d+, ?\d+\)$/.test(type) ? type : PRIMITIVES[type];
      if (!known) throw unsupported(site, [`the type ${type}`]);
      return known;
    }
    if (type.type === 'array') return `${duckType(type.elementType)}[]`;
    if (type.type === 'map') return `map(${duckType(type.keyType)}, ${duckType(type.valueType)})`;
    return `struct(${type.fields.map((member) => `${identifier(member.name)} ${duckType(member.type)}`).join(', ')})`;
  };
  const fields: Field[] = JSON.parse(schemaString).fields;
  const isOurs = fields.some(({ metadata }) => metadata?.[DAS_TYPE]);
  return fields.map(({ name, type, nullable, metadata }) => {
    const [stored, given] = [duckType(type), String(metadata?.[DAS_TYPE] ?? '')];
    return { name, type: parseType(given) ? given : stored, stored, nullable, isForeign: isOurs && !given };
  });
}
