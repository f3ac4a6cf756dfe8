import { columnsRead } from '../model/nested.ts';
import { literal, literals } from '../model/sql.ts';
import { anyOf, pick } from './expression.ts';
import { type Changes, keyColumns, keyHash, keyIsUnreadable, type Promotion, sliceName } from './promotion.ts';

export const IS_REJECTED = 'NOT "#good" AND NOT "#filtered"';

/** The staged rows that break the contract, in words. Values of classified columns are in none of it. */
export function rejectedRows(promotion: Promotion): string {
  const { contract, projection } = promotion;
  const { key, cursor } = contract;
  const columns = columnsRead(contract);
  const { rules, offsets } = projection;
  // A rule inside a column has no text of its own there, and gives 0.
  const ruleColumns = `[${rules.map(({ column }) => columns.indexOf(column) + 1).join(', ')}]::INTEGER[]`;
  const ruleNames = `[${literals(rules.map(({ column }) => column.name))}]::VARCHAR[]`;
  const first = `(${ruleColumns})[t.faults[1] + 1]`;
  const names = `[${literals(columns.map(({ name }) => name))}]`;
  const reasons = `[${literals(rules.map(({ reason }) => reason))}]::VARCHAR[]`;
  const keyText = key.map(
    (column, index) =>
      `${literal(`${column.name}=`)} || ${column.classified ? "'(hidden)'" : `"#key${index}"::VARCHAR`}`,
  );
  const ifKeyed = (sql: () => string, type: string) =>
    key.length ? `CASE WHEN NOT ${keyIsUnreadable(contract)} THEN ${sql()} END` : `NULL::${type}`;
  const conflict = `another row has the same key${cursor ? `, and ${cursor.column.name} does not say which is later` : ' and other values'}`;
  return `
    SELECT "#input", "#seq", ${sliceName(promotion)} AS slice, "#seq" - ${pick(offsets.length ? offsets : [0], '"#input"')} AS position,
      ${ifKeyed(() => `concat_ws(', ', ${keyText.join(', ')})`, 'VARCHAR')} AS key,
      ${ifKeyed(() => keyHash(contract), 'UUID')} AS key_hash,
      t.faults[1] AS rule,
      CASE WHEN ${first} = 0 THEN t.nested[1] ELSE ${names}[${first}] END AS column_name,
      coalesce(t.raw, CASE WHEN ${first} = 0 THEN t.nested[2] ELSE t.texts[${first}] END) AS value,
      CASE WHEN t IS NULL THEN ${literal(conflict)} ELSE coalesce(t.error, array_to_string(list_transform(t.faults, lambda fault, nth:
        CASE WHEN nth > 1 THEN (${ruleNames})[fault + 1] || ' ' ELSE '' END || (${reasons})[fault + 1]), '; ')) END AS reason,
      CASE WHEN t IS NOT NULL AND t.error IS NULL THEN to_json(map(${names}, t.texts)) END AS record
    FROM (SELECT *, "#trouble"[1] AS t FROM "#incoming" WHERE ${IS_REJECTED})`;
}

/** Closes the earlier rejects that this load settles, and records its own. A row that is still bad is recorded again. */
export async function recordRejects(
  promotion: Promotion,
  changes: Changes,
  hasRejects: boolean,
  hasSweep: boolean,
): Promise<void> {
  const { warehouse, ledger, contract, manifest, extent } = promotion;
  const keyed = contract.key.length > 0;
  if ((extent === 'whole' || keyed) && (await ledger.openRejects()) > 0) {
    const settled = extent === 'whole' ? 'true' : settledByKey(promotion, hasSweep, changes.deletesSuspended ?? false);
    await warehouse.run(
      `UPDATE ${ledger.rejects} SET resolved_by = ${manifest.id} WHERE ${ledger.owned} AND resolved_by IS NULL AND ${settled}`,
    );
  }
  if (!hasRejects) return;
  await ledger.addRejects(`
    SELECT ${ledger.owner}, ${manifest.id}, slice, position, key, key_hash, column_name, value, reason, record,
      CASE WHEN ${keyed ? hasLaterRow(promotion) : 'false'} THEN ${manifest.id} END
    FROM (${rejectedRows(promotion)})`);
}

/** The stored rejects that a partial load settles: it brings their key again, or its sweep shows that they are gone. */
function settledByKey(promotion: Promotion, hasSweep: boolean, sweepHasNullKey: boolean): string {
  const { contract, extent } = promotion;
  const readAgain = `key_hash IS NULL AND record IN (SELECT record FROM (${rejectedRows(promotion)}))`;
  return anyOf([
    `key_hash IN (SELECT ${keyHash(contract)} FROM "#incoming" WHERE NOT "#filtered")`,
    ...(extent === 'some' ? [readAgain] : []),
    ...(hasSweep && !sweepHasNullKey
      ? [`key_hash IS NULL OR key_hash NOT IN (SELECT ${keyHash(contract)} FROM "#sweep")`]
      : []),
  ]);
}

/** A bad row is settled at once where its own load has a later row of its key. */
function hasLaterRow({ contract }: Promotion): string {
  const byCursor = contract.cursor ? 'OR (later."#input" = bad."#input" AND later."#cursor" > bad."#cursor")' : '';
  return `"#seq" IN (
        SELECT bad."#seq" FROM (FROM "#incoming" WHERE ${IS_REJECTED}) AS bad
        JOIN (FROM "#incoming" WHERE NOT "#filtered") AS later USING (${keyColumns(contract)})
        WHERE later."#input" > bad."#input" ${byCursor})`;
}
