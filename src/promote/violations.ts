import { placeOf } from '../model/cells.ts';
import type { Contract } from '../model/contract.ts';
import { isFile, type Receipt } from '../model/load.ts';
import { grouped } from '../model/names.ts';
import { type DasError, failure } from '../model/problem.ts';
import { likelyFix } from './likely-fix.ts';
import type { Promotion } from './promotion.ts';
import { rejectedRows } from './rejects.ts';
import type { Rule } from './rules.ts';

const SHOWN_ROWS = 5;
const SHOWN_CHARACTERS = 60;

interface Sample {
  input: number;
  slice: string;
  position: string;
  key: string | null;
  /** Null for a record that could not be parsed, and for a repeated key. */
  rule: number | null;
  /** With the positions, where it is inside a list. */
  column: string | null;
  value: string | null;
  reason: string;
}

/** The error for a load whose rows break the contract: where, why, and the likely fix. */
export async function violations(promotion: Promotion, bad: number, total: number): Promise<DasError> {
  const { warehouse, contract, inputs, projection } = promotion;
  const samples = await warehouse.rows<Sample>(`
    SELECT "#input" AS input, slice, position, key, rule, column_name AS "column", left(value, ${SHOWN_CHARACTERS + 1}) AS value, reason
    FROM (${rejectedRows(promotion)}) ORDER BY "#seq" LIMIT ${SHOWN_ROWS}`);
  const ruleOf = (sample?: Sample) => projection.rules[sample?.rule ?? -1];
  const details = samples.map((sample) => describe(sample, ruleOf(sample), inputs[sample.input]?.receipt));
  if (bad > samples.length) details.push(`and ${grouped(bad - samples.length)} more`);

  const limit = contract.onError === 'dead_letter' ? `, more than das.max_errors (${contract.maxErrors})` : '';
  const message = `${contract.id}: ${grouped(bad)} of ${grouped(total)} rows ${bad === 1 ? 'breaks' : 'break'} the contract${limit}; nothing was promoted`;
  return failure('violations', message, { details, help: helpFor(contract, samples[0], ruleOf(samples[0])) });
}

function describe(
  { slice, position, key, column, value, reason }: Sample,
  rule: Rule | undefined,
  receipt?: Receipt,
): string {
  const inFile = receipt !== undefined && isFile(receipt);
  const inFileAt =
    receipt?.positions === 'line' ? placeOf(slice, Number(position), receipt.sections) : `${slice}, record ${position}`;
  const place = inFile ? inFileAt : (key ?? `row ${position}`);
  if (!rule) return [place, inFile && key, reason, value !== null && quoted(value)].filter(Boolean).join('  ');
  const hasValue = rule.kind === 'type' || rule.kind === 'limit';
  const shown = hasValue ? `${value === null ? '(hidden)' : quoted(value)} ` : '';
  return `${place}  ${column}  ${shown}${reason}`;
}

function quoted(value: string): string {
  const characters = [...value];
  return JSON.stringify(
    characters.length > SHOWN_CHARACTERS ? `${characters.slice(0, SHOWN_CHARACTERS).join('')}…` : value,
  );
}

function helpFor({ id, file, key, onError }: Contract, sample?: Sample, rule?: Rule): string {
  const correct = `correct the source and run \`das ingest ${id}\``;
  if (rule && !(rule.kind === 'required' && key.includes(rule.column))) {
    const { edit, retypes } = likelyFix(rule, sample?.value ?? null);
    const command = `das ${retypes ? 'rebuild' : 'promote'} ${id}`;
    return `${edit} on ${rule.column.name} in ${rule.column.place}, then run \`${command}\`; or ${correct}`;
  }
  if (!rule && sample?.key)
    return `${correct}; or, in ${file}, widen the key or set das.cursor to the column that orders such rows`;
  const tolerate = onError === 'fail' ? 'set das.on_error: dead_letter' : 'raise das.max_errors';
  return `${correct}; or ${tolerate} in ${file} to load the other rows`;
}
