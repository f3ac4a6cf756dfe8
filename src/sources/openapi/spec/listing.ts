import type { Endpoint, Pagination } from '../../../model/endpoint.ts';
import type { FieldFacts, SourceSettings } from '../../../model/source.ts';
import { Unusable } from './document.ts';
import { dotted, type Envelope, readEnvelope } from './envelope.ts';
import { fieldsOf } from './fields.ts';
import { cursorOf, keyField, wrappedKey } from './identity.ts';
import type { Operation } from './operations.ts';
import { type LooseToken, paginationOf } from './paging.ts';
import { type Request, requestFor } from './request.ts';
import type { Shape, ShapeOf } from './shape.ts';
import { isNamedLikeList, nounsOf } from './words.ts';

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
  if (givesOneRecord(operation, body, shapeOf)) throw new Unusable('it gives one record');
  // An untyped GET may do anything, such as log out. Only one that is named like a list is worth a look.
  const isUntyped = ['any', 'object'].includes(body.kind) && body.members.size === 0;
  if (isUntyped && !isNamedLikeList(operation.path)) throw new Unusable('the spec does not describe its response');
  const envelope = isUntyped
    ? { steps: [], record: body, leaves: [] }
    : readEnvelope(operation.response, shapeOf, noun);
  return assembled(operation, envelope, fieldsOf(envelope.record, shapeOf, canSayNull), around);
}

/** A path that ends in a key gives one record, whatever lists that holds, unless it is paged or has only a list. */
function givesOneRecord(operation: Operation, { kind, members }: Shape, shapeOf: ShapeOf): boolean {
  if (!/\}\/?$/.test(operation.path) || kind === 'array') return false;
  if (members.size <= 2 && [...members.values()].some((member) => shapeOf(member).kind === 'array')) return false;
  return members.size === 1 || paginationOf({ ...operation, leaves: [] }) === undefined;
}

/** A listing from what is known of an operation's records. `mayBeKey` is false for a field that was seen to repeat. */
export function assembled(
  operation: Operation,
  envelope: Envelope,
  own: FieldFacts[],
  around: Surroundings,
  mayBeKey = (_: string) => true,
): Listing {
  const { method, path, address, parameters, hasLinkHeader } = operation;
  const noun = nounOf(operation);
  const ownKey = keyField(
    own.filter(({ name }) => mayBeKey(name)),
    noun,
    around.itemParameter(path),
  );
  // Under a parent, the same thing may be listed twice, as a track is in a playlist.
  const wrapped = ownKey || address.includes('{') ? undefined : wrappedKey(envelope.record, noun, around.shapeOf);
  const [fields, key] = wrapped ? [[wrapped, ...own], wrapped.name] : [own, ownKey];

  const lastKey = key === undefined ? undefined : [...envelope.steps, '-1', key];
  const paging = paginationOf({ parameters, leaves: envelope.leaves, hasLinkHeader, lastKey });
  const { pagination, notice, doubt } = settled(paging, around);
  const taken = [paging?.size_param, paging && 'param' in paging ? paging.param : undefined];
  const { unfilled, headers, ...request } = requestFor(operation, taken, around.settings, around.shapeOf);
  // A cursor is sent where the paging is.
  const controls = parameters.find(({ name }) => taken.includes(name))?.place ?? (method === 'POST' ? 'body' : 'query');
  const { field: cursor, ...since } =
    (key &&
      cursorOf(
        fields,
        parameters.filter(({ place }) => place === controls),
      )) ||
    {};
  const endpoint: Endpoint = {
    ...request,
    response_path: envelope.steps.length ? `$.${dotted(envelope.steps)}`.replace('$.[', '$[') : undefined,
    pagination: pagination && { ...pagination, in: method === 'POST' && controls === 'query' ? controls : undefined },
    ...since,
  };
  return {
    ...{ operation, envelope, endpoint, fields, key, cursor, unfilled, headers },
    notices: notice ? [notice] : [],
    doubt: fields.length === 0 ? 'the spec does not describe its records' : doubt,
  };
}

function settled(
  paging: Pagination | LooseToken | undefined,
  around: Surroundings,
): { pagination?: Pagination; notice?: string; doubt?: string } {
  if (paging?.type !== 'loose') return { pagination: paging };
  const { type, param, ...size } = paging;
  const next_path = around.tokenPath(param);
  if (next_path) {
    const notice = `the page token is taken to be at ${next_path}, as the spec says of another operation`;
    return { pagination: { type: 'token', param, next_path, ...size }, notice };
  }
  // There is still a first page, which is all that a sample needs.
  const doubt = `it is paged by ${param}, and the spec does not say where the next one is found`;
  return { pagination: { type: 'none', ...size }, doubt };
}
