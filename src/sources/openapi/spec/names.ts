import { snakeCase, uniqueNames } from '../../../model/names.ts';
import type { Resource } from './parents.ts';
import { isPlaceholder, nounsOf, segmentsOf } from './words.ts';

/** `orders` for `/v1/orders`, and `order_lines` for `/v1/orders/{id}/lines`. Earlier resources keep the shorter names. */
export function namesOf(resources: Resource[]): string[] {
  const taken = new Set<string>();
  const names = resources.map(({ listing: { operation, endpoint } }) => {
    // An endpoint that is itself the list leaves no path below it.
    const path = nounsOf(endpoint.path).length > 0 ? endpoint.path : operation.path;
    const nouns = nounsOf(path);
    // The team_memberships of a team need not say so twice.
    const short = nouns.filter((noun, index) => !nouns[index + 1]?.startsWith(`${noun}_`)).join('_');
    const segments = segmentsOf(path).filter((segment) => !isPlaceholder(segment));
    const longer =
      segments.length > nouns.length
        ? `${short}_${snakeCase(segments.at(-1) ?? '')}`
        : nouns.length > 1
          ? `${nouns.at(-1)}_by_${nouns.at(-2)}`
          : short;
    // A search that has no pages is unlikely to give all there is, so it is not named as if it did.
    const isPartial = !endpoint.pagination && operation.method === 'GET' && segments.at(-1) === 'search';
    const name = taken.has(short) || isPartial ? longer : short;
    taken.add(name);
    return name;
  });
  return uniqueNames(names, 'records');
}
