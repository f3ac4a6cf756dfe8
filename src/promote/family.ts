import type { Column, Contract } from '../model/contract.ts';
import type { Child, Table } from '../model/nested.ts';
import { identifier } from '../model/sql.ts';
import { rowEncoding } from './row-hash.ts';

// To be compared with its source, a parent gets one more column for each child table: a checksum of its rows there.

const checksumOf = (child: Child): Column => ({
  ...child.lists[0],
  name: `its rows in ${child.table}`,
  type: { kind: 'integer', name: 'hugeint' },
});

export const asFamily = (contract: Contract): Contract => ({
  ...contract,
  columns: [...contract.columns, ...contract.children.map(checksumOf)],
});

/** The rows for `asFamily`, from a relation for each table. Children without a parent show as a parent's row too. */
export function familyRows(contract: Contract, relations: Map<Table, string>): string {
  const keys = contract.key.map(({ name }) => identifier(name));
  return contract.children.reduce((parents, child) => {
    const own = child.key.slice(0, keys.length).map(({ name }) => identifier(name));
    const hashed = child.columns.filter(({ name }) => !child.hashExclude.includes(name));
    const checksum = `sum((md5_number(${rowEncoding(hashed)}) >> 64)::UBIGINT) AS ${identifier(checksumOf(child).name)}`;
    return `(FROM ${parents} FULL JOIN (
      SELECT ${own.map((name, index) => `rows.${name} AS ${keys[index]}`)}, ${checksum}
      FROM ${relations.get(child)} AS rows GROUP BY ${own.map((name) => `rows.${name}`)}) USING (${keys}))`;
  }, relations.get(contract) ?? '');
}
