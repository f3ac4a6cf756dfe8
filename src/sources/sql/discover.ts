import { isDated } from '../../model/column-type.ts';
import { snakeCase } from '../../model/names.ts';
import type { Discovered } from '../../model/source.ts';
import type { TableName } from './engine.ts';
import type { Pool } from './pool.ts';
import { findTables, resourceName, tableRelation } from './relation.ts';

const CURSOR_NAME = /(^|_)(updated?|modified|changed|lastupdated?|lastmodified|write_date)(_|$)/;
/** `updated_at` speaks of the whole row, and `price_updated_at` of a part. */
const ROW_STAMP = /^((last|date|row|sys)_?)?(updated?|modified|changed|write)(_(at|on|date|time|ts|utc))*$/;

export function discovered(pool: Pool, table: TableName, all: TableName[]): Discovered {
  return {
    name: resourceName(table),
    isReadBy: (contract) => findTables(contract, all).includes(table),
    async describe({ brief = false } = {}) {
      const facts = await pool.using((session) => session.describe(tableRelation(pool.engine.dialect, table), brief));
      const references = facts.references.flatMap(({ table: target, ...reference }) => {
        const found = all.find(({ schema, name }) => schema === target.schema && name === target.name);
        return found ? { ...reference, resource: resourceName(found) } : [];
      });
      const cursorCandidates = facts.fields
        .filter(({ name, type }) => isDated(type) && CURSOR_NAME.test(snakeCase(name)))
        .map(({ name }) => name)
        .sort((a, b) => Number(ROW_STAMP.test(snakeCase(b))) - Number(ROW_STAMP.test(snakeCase(a))));
      return { ...facts, specRef: { schema: table.schema, table: table.name }, references, cursorCandidates };
    },
  };
}
