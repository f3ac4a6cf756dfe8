import { MAX_PRECISION, parseType, type ScalarType } from '../../../model/column-type.ts';
import type { FieldFacts } from '../../../model/source.ts';
import { type Choice, openDecimal } from '../open-decimal.ts';
import type { MysqlColumn } from './columns.ts';
import { isDated } from './dialect.ts';
import { type Sample, sizeOf } from './sample.ts';

const INTEGERS = new Map([
  ['mediumint', 'integer'],
  ['int', 'integer'],
]);
const PLAIN = {
  float: 'float',
  double: 'double',
  year: 'smallint',
  date: 'date',
  time: 'time',
  timestamp: 'timestamp',
  instant: 'timestamptz',
  json: 'json',
  bytes: 'blob',
};
const LONGEST_REMARK = 300;

const named = (name: string) => ({ type: parseType(name) as ScalarType });

function choose(column: MysqlColumn, sample: Sample): Choice {
  const { kind, declared, scale } = column;
  const [base = ''] = /^\w+/.exec(declared) ?? [];
  const size = sizeOf(column);
  const asText = (reason: string) => ({ ...named('varchar'), remark: `${declared} in the source, ${reason}.` });
  if (sample.unreal)
    return asText(`with values that are no ${kind === 'time' ? 'time of day' : 'date'}, so it is kept as text`);
  switch (kind) {
    case 'integer': {
      const remark = 'tinyint(1) can hold more than 0 and 1. If it never will, make this a boolean.';
      const name = `${declared.includes('unsigned') ? 'u' : ''}${INTEGERS.get(base) ?? base}`;
      return { ...named(name), remark: declared.startsWith('tinyint(1)') ? remark : undefined };
    }
    case 'decimal':
      if (size && size <= MAX_PRECISION) return named(`decimal(${size},${scale})`);
      return openDecimal(declared, sample, Math.min(scale, 10));
    case 'bit':
      return named(size === 1 ? 'boolean' : 'ubigint');
    case 'geometry':
      return { ...named('blob'), remark: `${declared} in the source, as WKB; with an SRID, as EWKB.` };
    case 'text':
      if (base === 'uuid') return named(base);
      if (/(char|text)$/.test(base)) return { type: { kind, maxLength: base.endsWith('char') ? size : undefined } };
      return { ...named('varchar'), remark: `In the source: ${declared.slice(0, LONGEST_REMARK)}` };
    default:
      return named(PLAIN[kind]);
  }
}

export function fieldFacts(column: MysqlColumn, sample: Sample, isInKey: boolean): FieldFacts {
  const { name, kind, scale, required, description, initial } = column;
  const facts = { name, required, description: description || undefined };
  const hasZeros = isDated(column) && Boolean(sample.zeroDates || initial?.includes('0000-00-00'));
  // A key cannot be NULL.
  if (!hasZeros || sample.unreal || isInKey)
    return { ...facts, ...choose(column, isInKey && sample.zeroDates ? { unreal: 1 } : sample) };
  const zero = `0000-00-00${kind === 'date' ? '' : ' 00:00:00'}${scale ? `.${'0'.repeat(scale)}` : ''}`;
  return {
    ...facts,
    ...choose(column, sample),
    required: false,
    properties: { 'das.null_values': [zero] },
    remark: 'The source has zero dates, which become NULL. Without das.null_values, they stop the load.',
  };
}
