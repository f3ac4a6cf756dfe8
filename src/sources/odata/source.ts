import type { Contract } from '../../model/contract.ts';
import { cursorRequest } from '../../model/cursor-request.ts';
import { abridged } from '../../model/names.ts';
import { formattedCursor, objections } from '../../model/objections.ts';
import type { Problem } from '../../model/problem.ts';
import type { Discovered, DiscoverOptions, Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { children, nameOf } from '../http/xml-element.ts';
import { describeSet } from './describe.ts';
import { findSet } from './metadata/entity-set.ts';
import { plan } from './plan.ts';
import { countOf } from './scan.ts';
import { type Metadata, Service, savedMetadata } from './service.ts';
import { survey } from './survey.ts';
import { vendorOf } from './vendors.ts';

export const adapter: SourceAdapter = { open, check };

function check(contract: Contract): Problem[] {
  return objections(contract, { kind: 'an OData service', specRef: ['entity_set', 'expand'] }, [
    formattedCursor(contract),
  ]);
}

function open(context: SourceContext): Source {
  const service = new Service(context);
  return {
    get origin() {
      return service.client.origin;
    },
    asks: (contract) => ({
      ...service.client.asks,
      set: contract.specRef.entity_set ?? contract.physicalName,
      expand: contract.specRef.expand,
      filter: contract.filter,
      cursor: cursorRequest(contract),
    }),
    reach: () => service.metadata(),
    discover: async (options = {}) =>
      discovered(await (options.spec ? savedMetadata(options.spec) : service.metadata()), options),
    async estimate(request) {
      const { whole, changed } = await survey(service, request);
      return { rows: changed ? await countOf(changed) : whole.abilities.total };
    },
    plan: async (request) => plan(await survey(service, request), request),
    notices: async () => service.notices,
    close: () => service.close(),
  };
}

function discovered({ schemas, sets }: Metadata, { onNotice }: DiscoverOptions): Discovered[] {
  const { containers } = schemas;
  const singletons = containers.flatMap((container) => children(container, 'Singleton')).map(nameOf);
  if (singletons.length > 0) onNotice?.(`singletons get no contract: ${abridged(singletons)}`);
  const types = sets.flatMap(({ element }) => schemas.find('EntityType', element.attributes.EntityType) ?? []);
  for (const notice of new Set(types.flatMap((type) => vendorOf(type).notice ?? []))) onNotice?.(notice);
  return sets.map((set) => ({
    name: set.name,
    isReadBy: (contract) => findSet(contract, sets) === set,
    describe: async () => describeSet(schemas, set, sets),
  }));
}
