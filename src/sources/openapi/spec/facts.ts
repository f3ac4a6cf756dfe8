import type { Contract } from '../../../model/contract.ts';
import type { Endpoint } from '../../../model/endpoint.ts';
import type { FieldFacts, ResourceFacts } from '../../../model/source.ts';
import { endpointOf } from '../parent.ts';
import type { Listing } from './listing.ts';
import { nestedSecrets } from './nested-secrets.ts';
import type { Resource } from './parents.ts';
import type { ShapeOf } from './shape.ts';

export interface Lineage {
  /** The resource's name in this bootstrap, and that of its contract. */
  name: string;
  contract: string;
  facts: ResourceFacts;
}

/** `listing` is the resource's own, or that after a sample. `above` is its parent, if it has one. */
export function factsOf(
  { parent }: Resource,
  listing: Listing,
  above: Lineage | undefined,
  shapeOf: ShapeOf,
): ResourceFacts {
  const fed = Object.entries(parent?.fields ?? {});
  const context = fed.map(
    ([name, field]): FieldFacts => ({
      name,
      type: above?.facts.fields.find((known) => known.name === field)?.type ?? { kind: 'text' },
      required: true,
      description: `The ${field} of the record of ${above?.contract} that it was listed under.`,
    }),
  );
  const endpoint: Endpoint = {
    ...listing.endpoint,
    ...parent?.request,
    parent: parent && above && { resource: above.contract, params: parent.fields },
  };

  const ownFields = listing.fields
    .filter(({ name }) => !fed.some(([taken]) => taken === name))
    .map((field) => (field.name === listing.key ? alwaysSent(field) : field));
  return {
    kind: 'table',
    description: listing.operation.description,
    fields: [...context, ...ownFields],
    // An id may be unique only under its parent, and one record may be listed under several.
    key: listing.key === undefined ? [] : [...fed.map(([name]) => name), listing.key],
    properties: { 'das.endpoint': endpoint },
    nestedSecrets: [...new Set([...nestedSecrets(listing.envelope.record, shapeOf), ...(listing.nestedSecrets ?? [])])],
    references: above
      ? [{ fields: fed.map(([name]) => name), resource: above.name, targetFields: fed.map(([, field]) => field) }]
      : [],
    cursorCandidates: listing.cursor === undefined ? [] : [listing.cursor],
    notices: listing.notices,
  };
}

function alwaysSent({ properties, ...field }: FieldFacts): FieldFacts {
  const { 'das.sparse': _, ...others } = properties ?? {};
  return Object.keys(others).length > 0 ? { ...field, properties: others } : field;
}

/** Whether a contract asks the same operation, whatever it calls the placeholders. */
export function readsSame(contract: Contract, { path, method = 'GET' }: Endpoint): boolean {
  const endpoint = endpointOf(contract);
  const pattern = (text: string) => text.replace(/\{[^{}]*\}/g, '{}').replace(/^\/|\/?(\?.*)?$/g, '');
  return (endpoint.method ?? 'GET') === method && pattern(endpoint.path) === pattern(path);
}
