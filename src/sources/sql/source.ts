import type { Contract } from '../../model/contract.ts';
import { cursorRequest } from '../../model/cursor-request.ts';
import { type Problem, problem } from '../../model/problem.ts';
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

function check({ id, file: place, specRef, cursor, checksum, loadDate }: Contract): Problem[] {
  const { schema, table, query, ...foreign } = specRef;
  return [
    ...Object.keys(foreign).map((key) => `${key} in das.spec_ref is for files; a table is named by schema and table`),
    query && (schema ?? table) !== undefined && 'das.spec_ref takes a query or a table, and not both',
    loadDate && 'name' in loadDate && 'das.load_date must name a column, as a table has no file name',
    cursor?.column.reading.formats.length &&
      'a cursor that the source holds as formatted text cannot be compared there',
    cursor && checksum && 'das.checksum is for a table with no das.cursor',
  ].flatMap((message) => (message ? problem('badContract', `${id}: ${message}`, { place }) : []));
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
