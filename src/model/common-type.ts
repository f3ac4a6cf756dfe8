import {
  type ColumnType,
  type ExactType,
  isExact,
  isNested,
  MAX_PRECISION,
  rangeOf,
  scaleOf,
  typeName,
} from './column-type.ts';

/** Each holds the values of those before it. */
const LADDERS = [
  ['float', 'double'],
  ['date', 'timestamp'],
];

/** A type that holds every value of each of these, short of text. */
export function commonType(types: ColumnType[]): ColumnType | undefined {
  const [first] = types;
  if (first && types.every((type) => typeName(type) === typeName(first))) return first;
  if (types.every(isExact)) return commonExact(types);
  if (types.some(isNested)) return { kind: 'json' };
  const ladder = LADDERS.find((kinds) => types.every(({ kind }) => kinds.includes(kind)));
  return ladder && types.find(({ kind }) => kind === ladder.at(-1));
}

function commonExact(types: ExactType[]): ColumnType | undefined {
  const scale = Math.max(...types.map(scaleOf));
  const whole = Math.max(...types.map((type) => String(rangeOf(type)[1]).length - scaleOf(type)));
  const fitsBigint = (type: ExactType) => type.kind === 'integer' && rangeOf(type)[1] < 2n ** 63n;
  if (types.every(fitsBigint)) return { kind: 'integer', name: 'bigint' };
  if (whole + scale > MAX_PRECISION) return undefined;
  return { kind: 'decimal', precision: whole + scale <= 18 ? 18 : MAX_PRECISION, scale };
}
