import type { SourceSettings } from '../../../model/source.ts';
import { nodeOf, type Spec, Unusable } from './document.ts';
import { type Listing, listingOf, type Surroundings } from './listing.ts';
import { readOperation } from './operations.ts';
import { adopted, depthOf, type Resource } from './parents.ts';
import type { Placement } from './place.ts';
import type { Sampler } from './sampler.ts';
import { surroundingsOf } from './surroundings.ts';
import { isSearch } from './words.ts';

type Skip = (name: string, reason: string) => void;

/** Does the work of one operation, or tells why it is skipped. */
async function orSkipped<Result>(
  name: string,
  skip: Skip,
  work: () => Result | Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    skip(name, error.message);
    return undefined;
  }
}

/** The GET operations and POST searches that list records, parents before their children. */
export async function listingsOf(
  spec: Spec,
  settings: SourceSettings,
  { below }: Placement,
  skip: Skip,
): Promise<{ listings: Listing[]; around: Surroundings }> {
  const plain = surroundingsOf(spec, settings);
  const found: Listing[] = [];
  for (const [path, value] of Object.entries(nodeOf(spec.root.paths))) {
    const item = path.startsWith('/') ? await orSkipped(path, skip, () => spec.resolved(value)) : undefined;
    for (const method of ['GET', 'POST'] as const) {
      if (!item?.[method.toLowerCase()] || (method === 'POST' && !isSearch(path))) continue;
      await orSkipped(`${method} ${path}`, skip, () => {
        const address = below(path);
        if (address === undefined) throw new Unusable('it lies outside the endpoint');
        found.push(listingOf({ ...readOperation(spec, plain.shapeOf, method, path, item), address }, plain));
      });
    }
  }
  const around = surroundingsOf(
    spec,
    settings,
    found.filter(({ notices }) => notices.length === 0),
  );
  const rank = (listing: Listing) => 2 * depthOf(listing) + Number(listing.operation.method === 'POST');
  const listings = found.map((listing) => (listing.doubt ? listingOf(listing.operation, around) : listing));
  return { listings: listings.sort((a, b) => rank(a) - rank(b)), around };
}

/** The listings that can be read: those with a parent where they need one, and with no doubt left after a look. */
export async function resourcesOf(listings: Listing[], sampler: Sampler | undefined, skip: Skip): Promise<Resource[]> {
  const nameOf = ({ operation }: Listing) => `${operation.method} ${operation.path}`;
  const resources: Resource[] = [];
  const waiting = new Map(listings.map((listing) => [listing, '']));
  // A parent may itself be a child that comes later in the spec.
  for (let before = -1; before < resources.length; ) {
    before = resources.length;
    for (const listing of waiting.keys()) {
      const resource = adopted(listing, resources);
      if (typeof resource === 'string') {
        waiting.set(listing, resource);
        continue;
      }
      waiting.delete(listing);
      await orSkipped(nameOf(listing), skip, async () => {
        if (!listing.doubt) return void resources.push(resource);
        if (!sampler) throw new Unusable(`${listing.doubt}; without --spec, das looks at the service`);
        const seen = await sampler.listing(resource);
        if (seen.doubt) throw new Unusable(seen.doubt);
        // The columns for its parent's keys are named again, now that its own are known.
        resources.push(
          resource.parent ? (adopted(seen, resources) as Resource) : Object.assign(resource, { listing: seen }),
        );
      });
    }
  }
  for (const [listing, reason] of waiting) skip(nameOf(listing), reason);
  return resources;
}
