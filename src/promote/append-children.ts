import { identifier } from '../model/sql.ts';
import { itemsOf, itemValue } from './child-items.ts';
import { type ChildCounts, editsOf } from './children.ts';
import { deletedFrom } from './deletes.ts';
import { extractedAt, keyColumns, metaValues, type Promotion, rowValidFrom } from './promotion.ts';

/** Writes what `compareChildren` decided. */
export async function appendChildren(promotion: Promotion, counts: ChildCounts[]): Promise<void> {
  const { warehouse, contract, manifest } = promotion;
  const dated = () => '"#dated"';
  for (const [index, child] of contract.children.entries()) {
    const { new: added = 0, changed = 0, deleted = 0 } = counts[index] ?? {};
    const [table, edits] = [promotion.tableOf(child), `"${editsOf(promotion, child)}"`];
    const positions = keyColumns(child).slice(contract.key.length);
    const versions = `(SELECT "#seq", ${positions}, "#hash", "#order" FROM ${edits} WHERE "#edit" <> 'deleted')`;
    if (added + changed > 0) {
      await warehouse.append(
        table,
        `
        SELECT ${child.columns.map(({ name }) => itemValue(child, name)).join(', ')},
          ${metaValues(promotion, '"#hash"', '"#order"', dated)}
        FROM (${itemsOf(contract, child, `"#seq" IN (SELECT "#seq" FROM ${versions})`)}) JOIN ${versions} USING ("#seq", ${positions})`,
      );
    }
    // A deletion has the values of the version before it, which may be one of this load's.
    if (deleted > 0) {
      await warehouse.append(
        table,
        `
        WITH "#deletions" AS (
          SELECT "#order", edit."#hash", CASE WHEN "#seq" IS NULL THEN ${deletedFrom(promotion)} ELSE ${rowValidFrom(promotion, dated)} END AS "#from"
          FROM ${edits} AS edit LEFT JOIN "#incoming" USING ("#seq") WHERE "#edit" = 'deleted')
        SELECT ${child.columns.map(({ name }) => identifier(name)).join(', ')}, _row_hash, ${manifest.id}, "#order", _slice,
          ${extractedAt(manifest)}, greatest("#from", _valid_from), true
        FROM ${table} JOIN "#deletions" ON _row_hash = "#hash" WHERE NOT _deleted AND (_load_id < ${manifest.id} OR _seq < "#order")
        QUALIFY row_number() OVER (PARTITION BY "#order" ORDER BY _load_id DESC, _seq DESC) = 1`,
      );
    }
    await warehouse.run(`DROP TABLE temp.${edits}`);
  }
}
