import { counted, grouped } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import { type Publication, type RejectedRow, rejectText } from '../model/publication.ts';
import type { Outgoing } from '../model/publisher.ts';
import { identifier } from '../model/sql.ts';
import { DIGEST, digestOf, type Totals, totalsOf } from './digest.ts';
import type { Shipment } from './shipment.ts';
import type { WorkTables } from './work-tables.ts';

/** What the warehouse has for one table. All are relations. */
export interface Wanted {
  /** The rows that can go. */
  rows: string;
  /** The same, with `#digest`. */
  digested: string;
  /** Their keys and digests. */
  digests: string;
  totals: Totals;
  /** The keys of those that cannot. */
  refusedKeys: string;
  rejects: RejectedRow[];
}

const SHOWN = 10;
const FAULT = '"#fault"';

export const keysAnd = ({ key }: Outgoing, ...more: string[]) => [...key.map(identifier), ...more].join(', ');

export function keyText({ key, classified }: Outgoing): string {
  if (classified || key.length === 0) return 'NULL';
  return `concat_ws(', ', ${key.map((name) => `coalesce(${identifier(name)}::VARCHAR, 'NULL')`)})`;
}

export async function wantedOf(work: WorkTables, publication: Publication, shipment: Shipment): Promise<Wanted> {
  const { engine } = work;
  const { table, offer, carried, fault } = shipment;
  const relation = shipment.isStable ? shipment.relation : await work.keep(`FROM ${shipment.relation}`);
  const digest = `${digestOf(table.columns)} AS ${DIGEST}`;
  const listed = await work.keep(
    `SELECT ${keysAnd(table, digest, FAULT)} FROM (SELECT ${carried}, ${fault} AS ${FAULT} FROM ${relation} AS given)`,
  );
  const faulty = `${listed} WHERE ${FAULT} IS NOT NULL`;
  const { rows: faults } = await totalsOf(engine, faulty);
  const reasons = `SELECT ${keyText(table)} AS key, ${FAULT} AS reason FROM ${faulty} ORDER BY ALL`;
  const rejects = faults ? await engine.rows<RejectedRow>(`${reasons} LIMIT ${publication.maxErrors + SHOWN}`) : [];
  requireBearable(publication, rejects, faults);

  const digests = `(SELECT ${keysAnd(table, DIGEST)} FROM ${listed} WHERE ${FAULT} IS NULL)`;
  if (table.key.length > 0 && !(offer.isUnique && String(table.key) === String(offer.key))) {
    const twice = await engine.rows<{ key: string | null }>(
      `SELECT ${keyText(table)} AS key FROM ${digests} GROUP BY ${keysAnd(table)} HAVING count(*) > 1 LIMIT ${SHOWN}`,
    );
    const details = twice.flatMap(({ key }) => (key === null ? [] : `key ${key}`));
    const help = 'add columns to the key, or make the rows unique in a model';
    if (twice.length)
      throw failure('refusedRows', `several rows share a key (${table.key.join(', ')})`, { details, help });
  }
  const rows = `(SELECT ${carried} FROM ${relation} AS given ${faults ? `WHERE ${fault} IS NULL` : ''})`;
  return {
    rows,
    digested: `(SELECT *, ${digest} FROM ${rows})`,
    digests,
    totals: await totalsOf(engine, digests),
    refusedKeys: `(SELECT ${keysAnd(table, FAULT)} FROM ${faulty})`,
    rejects,
  };
}

export function bearable({ onError, maxErrors }: Publication): number {
  return onError === 'fail' ? 0 : maxErrors;
}

/** Without a `count`, das stopped looking at the first row too many. */
export function requireBearable(publication: Publication, rejects: RejectedRow[], count?: number): void {
  if ((count ?? rejects.length) <= bearable(publication)) return;
  const isStrict = publication.onError === 'fail';
  const rows = count === undefined ? `at least ${counted(rejects.length, 'row')}` : counted(count, 'row');
  const limit = isStrict ? '' : `, and max_errors is ${grouped(publication.maxErrors)}`;
  throw failure('refusedRows', `the target cannot take ${rows}${limit}`, {
    details: rejects.slice(0, SHOWN).map(rejectText),
    help: `cast, round or clean the values in a model; or ${isStrict ? 'set on_error: dead_letter to publish the other rows' : 'raise max_errors'}`,
  });
}
