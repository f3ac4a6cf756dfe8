import type { Endpoint } from '../../../model/endpoint.ts';
import type { SourceSettings } from '../../../model/source.ts';
import { listOf, Unusable } from './document.ts';
import type { Operation, Parameter } from './operations.ts';
import type { Shape, ShapeOf } from './shape.ts';
import { folded } from './words.ts';

const CREDENTIAL = /^(x)?((access|auth|api)?token|apikey|authorization)$/;

/** A request for all of an operation's records, apart from its paging. */
export interface Request extends Pick<Endpoint, 'path' | 'method' | 'params' | 'body'> {
  /** Required parameters that only a parent's record could fill. */
  unfilled: Parameter[];
  /** Required headers that `_source.yml` lacks. */
  headers: string[];
}

/** Fills the required parameters for which the spec leaves no choice. `taken` are those that paging sends. */
export function requestFor(
  { method, address: path, parameters }: Operation,
  taken: unknown[],
  settings: SourceSettings,
  shapeOf: ShapeOf,
): Request {
  const sent = Object.keys({ ...settings.params, ...settings.headers }).map(folded);
  if (settings.auth?.type === 'api_key') sent.push(folded(settings.auth.name));
  const needed = parameters.filter(
    ({ name, place, required, shape }) =>
      (required || (place !== 'header' && leavesSomeOut(shape))) &&
      place !== 'path' &&
      !taken.includes(name) &&
      (place === 'body' || !(sent.includes(folded(name)) || CREDENTIAL.test(folded(name)))),
  );
  const request: Request = { path, unfilled: [], headers: [], ...(method === 'POST' && { method, body: {} }) };
  for (const parameter of needed) {
    const { name, place, separator } = parameter;
    const value = onlyValue(parameter, shapeOf);
    if (place === 'formData') throw new Unusable('it takes a body that is not JSON');
    if (place === 'header' || place === 'cookie') request.headers.push(place === 'header' ? name : 'Cookie');
    else if (value === undefined) request.unfilled.push(parameter);
    else if (place === 'body') request.body = { ...request.body, [name]: value };
    else
      request.params = {
        ...request.params,
        [name]: Array.isArray(value) && separator ? value.join(separator) : (value as string),
      };
  }
  return request;
}

/** One choice among several would read a part of the records, and pass for all of them. */
function onlyValue({ shape, place }: Parameter, shapeOf: ShapeOf): unknown {
  const choices = listOf((shape.kind === 'array' ? shapeOf(shape.element) : shape).keywords.enum);
  if (shape.kind === 'array' && choices.length > 0) return choices;
  if (choices.length > 0) return choices.length === 1 ? choices[0] : choices.find(meansAll);
  if (shape.kind === 'object') return place === 'body' && shape.required.size === 0 ? {} : undefined;
  return shape.keywords.default ?? undefined;
}

const meansAll = (choice: unknown) => /^(all|any)$/i.test(String(choice));

/** With `state=open` by default, a record that is closed would seem deleted. */
function leavesSomeOut({ keywords }: Shape): boolean {
  return listOf(keywords.enum).some(meansAll) && keywords.default !== undefined && !meansAll(keywords.default);
}
