import type { JsonPage } from '../../records/json-page.ts';
import type { Reply } from './ask.ts';
import { isNode, type Node } from './document.ts';
import { leavesOf, readEnvelope } from './envelope.ts';
import { assembled, type Listing, nounOf, type Surroundings } from './listing.ts';
import { sampledFields, valuesOf } from './sampled-fields.ts';

/** Below this, a response holds nothing that paging or the search for its list looks at. */
const DEEPEST = 5;

/** A value as the schema that describes it. Each plain value is kept under the keyword `sampled`. */
function schemaOf(value: unknown, depth = 0): Node {
  if (value === null || value === undefined || depth > DEEPEST) return {};
  if (Array.isArray(value)) return { type: 'array', items: schemaOf(value[0], DEEPEST) };
  if (!isNode(value)) return { type: typeof value, sampled: value };
  const members = Object.entries(value).map(([name, member]) => [name, schemaOf(member, depth + 1)]);
  return { type: 'object', properties: Object.fromEntries(members) };
}

/** A listing with what a real first page shows of it. `later` are more of its pages. */
export function sampledListing(listing: Listing, reply: Reply, around: Surroundings, later: JsonPage[] = []): Listing {
  const { shapeOf } = around;
  const noun = nounOf(listing.operation);
  const seen = schemaOf(reply.body);
  const isAsDeclared = ['list', 'null'].includes(reply.page(listing.envelope.steps).found);
  const steps = isAsDeclared ? listing.envelope.steps : readEnvelope(seen, shapeOf, noun).steps;
  const leaves = leavesOf({ allOf: [isAsDeclared ? listing.operation.response : {}, seen] }, shapeOf);
  const pages = [reply.page(steps), ...later];

  const declared = listing.fields.filter(({ properties }) => !properties?.['das.path']);
  const operation = { ...listing.operation, hasLinkHeader: listing.operation.hasLinkHeader || reply.hasNextLink };
  // Pages may overlap, so only a repeat within one tells.
  const mayBeKey = (name: string) =>
    pages
      .map((page) => valuesOf([page], name))
      .every((values) => values.every((value) => typeof value === 'string') && new Set(values).size === values.length);
  const { fields, nestedSecrets } = sampledFields(declared, pages, noun);
  return { ...assembled(operation, { ...listing.envelope, steps, leaves }, fields, around, mayBeKey), nestedSecrets };
}
