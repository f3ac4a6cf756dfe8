import type { FieldFacts } from '../../../model/source.ts';
import { openDecimal } from '../open-decimal.ts';
import type { TypedColumn } from './column.ts';
import type { Sample } from './sample.ts';

const KEPT_FRACTION_DIGITS = 6;
const TEXT = { kind: 'text' } as const;

export function fieldFacts(column: TypedColumn, sample: Sample | undefined, isInKey: boolean): FieldFacts {
  const { name, declared, required, description, type, remark, fraction = 0 } = column;
  const facts = { name, required, description };
  if (!type) return { ...facts, ...openDecimal(declared, sample ?? {}, isInKey ? 0 : undefined) };

  const blanks = [...(sample?.blanks ?? [])];
  const isFine = fraction > KEPT_FRACTION_DIGITS;
  if (!isFine && blanks.length === 0) return { ...facts, type, remark };
  if (isInKey) {
    const reason = isFine ? 'two keys may differ below a microsecond' : 'some keys are empty dates';
    return { ...facts, type: TEXT, remark: `${declared} in the source, kept as text, as ${reason}.` };
  }
  const remarks = [
    isFine && 'Digits below a microsecond are dropped here; the landing zone keeps them.',
    blanks.length > 0 && 'The source has empty dates, which become NULL.',
  ];
  return {
    ...facts,
    type,
    required: required && blanks.length === 0,
    properties: { ...(isFine && { 'das.allow_lossy': true }), ...(blanks.length > 0 && { 'das.null_values': blanks }) },
    remark: remarks.filter(Boolean).join(' '),
  };
}
