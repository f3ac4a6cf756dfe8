import type { Contract } from '../../model/contract.ts';
import { cursorRequest } from '../../model/cursor-request.ts';
import { formattedCursor, objections } from '../../model/objections.ts';
import type { Problem } from '../../model/problem.ts';
import type { Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { throttle } from '../records/throttle.ts';
import { discovered } from './discover.ts';
import type { Session } from './engine.ts';
import { openEngine } from './engines.ts';
import { estimate } from './estimate.ts';
import { extract } from './extraction.ts';
import { Pool } from './pool.ts';
import { Restart } from './readers.ts';
import { relationOf } from './relation.ts';

export const adapter: SourceAdapter = { open, check };

function check(contract: Contract): Problem[] {
  const {
    specRef: { schema, table, query },
    cursor,
    checksum,
  } = contract;
  return objections(
    contract,
    { kind: 'a database', specRef: ['schema', 'table', 'query'], properties: ['slices', 'checksum'] },
    [
      query && (schema ?? table) !== undefined && 'das.spec_ref takes a query or a table, and not both',
      formattedCursor(contract),
      cursor && checksum && 'das.checksum is for a table with no das.cursor',
    ],
  );
}

async function open(context: SourceContext): Promise<Source> {
  const engine = await openEngine(context);
  const pool = new Pool(engine, context);
  const pace = throttle(context);
  let catalog: ReturnType<Session['tables']> | undefined;
  const tables = () => (catalog ??= pool.using((session) => session.tables()));
  const relation = async (contract: Contract) => relationOf(engine.dialect, contract, await tables());
  return {
    origin: engine.origin,
    asks: (contract) => {
      const { specRef, physicalName, filter } = contract;
      const table = specRef.query ?? { schema: specRef.schema, name: specRef.table ?? physicalName };
      return { table, filter, cursor: cursorRequest(contract) };
    },
    reach: tables,
    async discover() {
      const all = await tables();
      return all.filter(({ listed }) => listed).map((table) => discovered(pool, table, all));
    },
    plan: async (request) => extract({ pool, pace, request, relation: await relation(request.contract) }),
    estimate: async (request) => estimate(pool, await relation(request.contract), request),
    mayRetry: (error) => error instanceof Restart,
    close: pool.close,
  };
}
