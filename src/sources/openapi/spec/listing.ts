import type { Endpoint, Pagination } from '../../../model/endpoint.ts';
import type { FieldFacts, SourceSettings } from '../../../model/source.ts';
import { Unusable } from './document.ts';
import { dotted, type Envelope, readEnvelope } from './envelope.ts';
import { fieldsOf, typeOf } from './fields.ts';
import { cursorOf, keyField } from './identity.ts';
import type { Operation } from './operations.ts';
import { type LooseToken, paginationOf } from './paging.ts';
import { type Request, requestFor } from './request.ts';
import type { ShapeOf } from './shape.ts';
import { folded, nounsOf, singular } from './words.ts';

/** What the whole spec adds to one operation. */
export interface Surroundings {
  shapeOf: ShapeOf;
  settings: SourceSettings;
  canSayNull: boolean;
  /** The placeholder of the operation that gets one of a path's records. */
  itemParameter(path: string): string | undefined;
  /** Where the spec says elsewhere that a parameter's token is found. */
  tokenPath(param: string): string | undefined;
}

/** An operation that lists records, and how to read them all. */
export interface Listing extends Pick<Request, 'unfilled' | 'headers'> {
  operation: Operation;
  envelope: Envelope;
  endpoint: Endpoint;
  fields: FieldFacts[];
  key?: string;
  cursor?: string;
  notices: string[];
  /** Those that a sample had. */
  nestedSecrets?: string[];
  /** What the spec leaves open, so that only a look at the service can make this a resource. */
  doubt?: string;
}

export const nounOf = ({ path }: Pick<Operation, 'path'>) => nounsOf(path).at(-1) ?? '';

/** What the spec alone says of an operation. */
export function listingOf(operation: Operation, around: Surroundings): Listing {
  const { shapeOf, canSayNull } = around;
  const noun = nounOf(operation);
  const body = shapeOf(operation.response);
  const isPaged = () => paginationOf({ ...operation, leaves: [] }) !== undefined;
  const wrapsList =
    body.members.size <= 2 && [...body.members.values()].some((member) => shapeOf(member).kind === 'array');
  const wrapsRecord = body.members.size === 1 && !wrapsList;
  if (/\}\/?$/.test(operation.path) && body.kind !== 'array' && !wrapsList && (wrapsRecord || !isPaged()))
    throw new Unusable('it gives one record');
  // An untyped GET may do anything, such as log out. Only one that is named like a list is worth a look.
  const isUntyped = ['any', 'object'].includes(body.kind) && body.members.size === 0;
  if (isUntyped && singular(noun) === noun) throw new Unusable('the spec does not describe its response');
  const envelope = isUntyped
    ? { steps: [], record: body, leaves: [] }
    : readEnvelope(operation.response, shapeOf, noun);
  return assembled(operation, envelope, fieldsOf(envelope.record, shapeOf, canSayNull), around);
}

export function assembled(
  operation: Operation,
  envelope: Envelope,
  own: FieldFacts[],
  around: Surroundings,
  mayBeKey = (_: string) => true,
): Listing {
  const { parameters, hasLinkHeader } = operation;
  const noun = nounOf(operation);
  const ownKey = keyField(
    own.filter(({ name }) => mayBeKey(name)),
    noun,
    around.itemParameter(operation.path),
  );
  // Under a parent, the same thing may be listed twice, as a track is in a playlist.
  const wrapped =
    ownKey === undefined && !operation.address.includes('{') ? wrappedKey(envelope, noun, around.shapeOf) : undefined;
  const [fields, key] = wrapped ? [[wrapped, ...own], wrapped.name] : [own, ownKey];
  const lastKey = key === undefined ? undefined : [...envelope.steps, '-1', key];
  const notices = [];
  let paging = paginationOf({ parameters, leaves: envelope.leaves, hasLinkHeader, lastKey });
  if (paging?.type === 'loose') {
    const next_path = around.tokenPath(paging.param);
    if (next_path) paging = { ...paging, type: 'token', next_path };
    if (next_path) notices.push(`its page token is taken to be at ${next_path}, as elsewhere in the spec`);
  }
  const taken = [paging?.size_param, paging && 'param' in paging ? paging.param : undefined];
  const { unfilled, headers, ...request } = requestFor(operation, taken, around.settings, around.shapeOf);
  const cursor = key === undefined ? undefined : cursorOf(fields, parameters);
  const isInQuery =
    operation.method === 'POST' && parameters.some(({ name, place }) => taken.includes(name) && place === 'query');
  const endpoint: Endpoint = {
    ...request,
    response_path: envelope.steps.length ? `$.${dotted(envelope.steps)}`.replace('$.[', '$[') : undefined,
    pagination: paging && { ...settled(paging), in: isInQuery ? 'query' : undefined },
    cursor_param: cursor?.param,
  };
  const doubt =
    fields.length === 0
      ? 'the spec does not describe its records'
      : paging?.type === 'loose'
        ? `it is paged by ${paging.param}, and the spec does not say where the next one is found`
        : undefined;
  return { operation, envelope, endpoint, fields, key, cursor: cursor?.field, unfilled, headers, notices, doubt };
}

/** A loose token still has a first page, which is all that a sample needs. */
function settled(paging: Pagination | LooseToken): Pagination {
  return paging.type === 'loose' ? { type: 'none', size_param: paging.size_param, size: paging.size } : paging;
}

/** A list of `tracks` may hold `{ added_at, track: { id } }`. */
function wrappedKey({ record }: Envelope, noun: string, shapeOf: ShapeOf): FieldFacts | undefined {
  const wrapper = [...record.members.keys()].find((name) => folded(name) === folded(singular(noun)));
  const id = wrapper && shapeOf(record.members.get(wrapper)).members.get('id');
  if (!id) return undefined;
  const name = `${wrapper}.id`;
  return { name, type: typeOf(shapeOf(id), name, shapeOf), properties: { 'das.path': name } };
}
