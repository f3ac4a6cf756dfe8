import type { Discovered, DiscoverOptions, ResourceFacts, SourceContext } from '../../../model/source.ts';
import type { HttpClient } from '../../http/client.ts';

import { listingsOf, resourcesOf } from './catalog.ts';
import { type Spec, Unusable } from './document.ts';
import { factsOf, readsSame } from './facts.ts';
import type { Listing } from './listing.ts';
import { loginAdvice } from './login-advice.ts';
import { namesOf } from './names.ts';
import type { Resource } from './parents.ts';
import { placement } from './place.ts';
import { Sampler } from './sampler.ts';

/** The resources of a spec. Without a client, nothing is contacted. */
export async function fromSpec(
  spec: Spec,
  client: HttpClient | undefined,
  context: SourceContext,
  { onSkipped = () => {}, onNotice }: DiscoverOptions,
): Promise<Discovered[]> {
  const place = placement(spec, context.settings.endpoint, client !== undefined);
  const { listings, around } = await listingsOf(spec, context.settings, place, onSkipped);
  const sampler = client && new Sampler(client, around);

  const resources = await resourcesOf(listings, sampler, onSkipped);
  const advice = loginAdvice(spec, resources.length ? resources.map(({ listing }) => listing) : listings, context);
  for (const notice of place.notice ? [place.notice, ...advice] : advice) onNotice?.(notice);

  const checked = async (resource: Resource): Promise<Listing> => {
    try {
      return (await sampler?.listing(resource)) ?? resource.listing;
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      const notice = `written from the spec alone, as ${error.message}`;
      return { ...resource.listing, notices: [...resource.listing.notices, notice] };
    }
  };

  const names = new Map(namesOf(resources).map((name, index) => [resources[index], name]));
  const contracts = resources.some(({ parent }) => parent) ? context.contracts() : [];
  const describe = async (resource: Resource, brief?: boolean): Promise<ResourceFacts> => {
    const parent = resource.parent?.resource;
    const name = names.get(parent) ?? '';

    const above = parent && {
      name,
      contract: contracts.find((contract) => readsSame(contract, parent.listing.endpoint))?.resource ?? name,
      facts: await describe(parent, brief),
    };
    return factsOf(resource, brief ? resource.listing : await checked(resource), above, around.shapeOf);
  };
  return resources.map((resource) => ({
    name: names.get(resource) ?? '',
    needs: names.get(resource.parent?.resource),
    isReadBy: (contract) => readsSame(contract, resource.listing.endpoint),
    describe: ({ brief } = {}) => describe(resource, brief),
  }));
}
