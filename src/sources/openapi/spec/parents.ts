import type { Endpoint } from '../../../model/endpoint.ts';
import { snakeCase } from '../../../model/names.ts';
import { placeholdersOf } from '../endpoint-request.ts';

import { type Listing, nounOf } from './listing.ts';
import { folded, listed, nounsOf, singular } from './words.ts';

export interface Resource {
  listing: Listing;
  parent?: {
    resource: Resource;
    /** The child's path and parameters, with the placeholders named as its columns are. */
    request: Pick<Endpoint, 'path' | 'params'>;
    /** The parent's field for each placeholder. */
    fields: Record<string, string>;
  };
}

const KEY_WORD = /(id|gid|uuid|guid|key|pk)$/;
const pattern = (path: string) => path.replace(/\{[^{}]+\}/g, '{}').replace(/\/$/, '');

/** How many values a listing needs from others. Parents have fewer. */
export const depthOf = ({ endpoint, unfilled }: Listing) => placeholdersOf(endpoint.path).length + unfilled.length;

/** A listing as a resource, with the one among `others` whose records fill its parameters; or why there is none. */
export function adopted(listing: Listing, others: Resource[]): Resource | string {
  if (depthOf(listing) === 0) return { listing };
  const { endpoint, unfilled } = listing;
  const placeholders = placeholdersOf(endpoint.path);
  const [query] = unfilled;
  const wanted = query?.name ?? placeholders.at(-1) ?? '';
  const above = endpoint.path.slice(0, endpoint.path.lastIndexOf('{'));
  const noun = query ? folded(wanted).replace(KEY_WORD, '') : folded(singular(nounsOf(above).at(-1) ?? ''));
  const place = pattern(above);
  const direct = query ? undefined : others.find((other) => pattern(other.listing.endpoint.path) === place);
  const takesOneKey = depthOf(listing) === 1 && (!query || (query.place === 'query' && query.shape.kind !== 'array'));
  const isNamesake = ({ listing: other }: Resource) =>
    takesOneKey && folded(singular(nounOf(other.operation))) === noun;
  for (const resource of direct ? [direct] : others.filter(isNamesake)) {
    const field = fieldFor(wanted, noun, resource.listing);
    if (field === undefined) continue;
    // The placeholders before the last one are those of the parent itself.
    const inherited = placeholders.length > 1 ? placeholdersOf(resource.parent?.request.path ?? '') : [];
    const own = snakeCase(
      folded(field).startsWith(noun) ? field : `${singular(nounOf(resource.listing.operation)) || 'parent'}_${field}`,
    );
    const taken = new Set(listing.fields.map(({ name }) => snakeCase(name)));
    const names = [...inherited, own].map((name) => {
      let free = name;
      while (taken.has(free)) free = `parent_${free}`;
      return taken.add(free) && free;
    });
    let index = 0;
    const request = query
      ? { path: endpoint.path, params: { ...endpoint.params, [query.name]: `{${names[0]}}` } }
      : { path: endpoint.path.replace(/\{[^{}]+\}/g, () => `{${names[index++]}}`) };
    const fields = Object.fromEntries(names.map((name, at) => [name, inherited[at] ?? field]));
    return { listing, parent: { resource, request, fields } };
  }
  const needs = query ? unfilled.map(({ name }) => name) : [wanted];
  return `it needs a value for ${listed(needs)}, which no listed resource gives`;
}

function fieldFor(parameter: string, noun: string, { fields, key }: Listing): string | undefined {
  const whole = folded(parameter);
  const rest = whole.startsWith(noun) ? whole.slice(noun.length) : whole;
  const plain = fields.filter(
    ({ type, properties }) => !['json', 'struct', 'list'].includes(type.kind) && !properties?.['das.path'],
  );
  const named = (name: string | undefined) => plain.find((field) => folded(field.name) === name)?.name;
  return named(whole) ?? named(rest) ?? (rest === '' || KEY_WORD.test(rest) ? named(key && folded(key)) : undefined);
}
