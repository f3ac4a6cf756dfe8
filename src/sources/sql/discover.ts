import { cursorCandidates } from '../../model/cursor-candidates.ts';
import type { Discovered } from '../../model/source.ts';
import type { TableName } from './engine.ts';
import type { Pool } from './pool.ts';
import { findTables, resourceName, tableRelation } from './relation.ts';

export function discovered(pool: Pool, table: TableName, all: TableName[]): Discovered {
  return {
    name: resourceName(table),
    // The first test spares searching a whole catalog for each of its tables.
    isReadBy: (contract) => findTables(contract, [table]).length > 0 && findTables(contract, all).includes(table),
    async describe({ brief = false } = {}) {
      const facts = await pool.using((session) => session.describe(tableRelation(pool.engine.dialect, table), brief));
      const references = facts.references.flatMap(({ table: target, ...reference }) => {
        const found = all.find(({ schema, name }) => schema === target.schema && name === target.name);
        return found ? { ...reference, resource: resourceName(found) } : [];
      });
      const specRef = { schema: table.schemaIsImplied ? undefined : table.schema, table: table.name };
      const candidates = [...(facts.cursorCandidates ?? []), ...cursorCandidates(facts.fields)];
      return { ...facts, specRef, references, cursorCandidates: candidates };
    },
  };
}
