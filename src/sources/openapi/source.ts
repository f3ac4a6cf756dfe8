import type { Contract } from '../../model/contract.ts';
import { columnsRead } from '../../model/nested.ts';
import type { Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { HttpClient } from '../http/client.ts';
import { check } from './check.ts';
import { extraction } from './extraction.ts';
import { endpointOf, parentOf } from './parent.ts';

export const adapter: SourceAdapter = { open, check };

function open(given: SourceContext): Source {
  let contracts: Contract[] | undefined;
  const context = { ...given, contracts: () => (contracts ??= given.contracts()) };
  const client = new HttpClient(context);

  /** Which records there are. A child's depend on its parent's. */
  const extent = (contract: Contract): object => ({
    endpoint: endpointOf(contract),
    filter: contract.filter,
    initial: contract.cursor?.initial,
    parent: contract.endpoint?.parent && extent(parentOf(contract, context.contracts()).contract),
  });

  return {
    origin: client.origin,
    asks: (contract) => ({
      ...client.asks,
      ...extent(contract),
      // A new column's field moves no cursor, so only a complete read fills it for the older rows.
      cursor: contract.cursor && {
        field: contract.cursor.column.fields[0],
        key: contract.key.map(({ fields }) => fields[0]),
        fields: columnsRead(contract)
          .map(({ fields }) => fields[0])
          .sort(),
      },
    }),
    discover: async (options) => (await import('./spec/discover.ts')).discover(client, context, options),
    notices: async () => [...client.notices],
    plan: async (request) => extraction({ client, context }, request),
    close: () => client.close(),
  };
}
