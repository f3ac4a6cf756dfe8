import type { Endpoint } from '../../../model/endpoint.ts';
import type { HttpClient } from '../../http/client.ts';
import { header, isSuccess } from '../../http/message.ts';
import { JsonPage } from '../../records/json-page.ts';
import { JsonError } from '../../records/json-scanner.ts';
import { Unusable } from './document.ts';
import type { Listing } from './listing.ts';
import type { Answer } from './sampled-listing.ts';

/** A look at a service is not tried again, unless the service asks for patience. */
export const FINAL_STATUSES = Array.from({ length: 102 }, (_, index) => 400 + index).filter((status) => status !== 429);

export class Refused extends Unusable {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** One page. `values` fill the placeholders, and `paging` is added to the first page's parameters. */
export async function ask(
  client: HttpClient,
  endpoint: Endpoint,
  values: Record<string, string> = {},
  paging: Record<string, string | number> = {},
): Promise<Answer> {
  const { path, method, params, body, pagination } = endpoint;
  const all = { ...(pagination?.size_param && { [pagination.size_param]: pagination.size }), ...paging };
  const inBody = method === 'POST' && pagination?.in !== 'query';
  const url = client.url(
    path.replace(/\{(.+?)\}/g, (_, name) => encodeURIComponent(values[name] ?? '')),
    { ...params, ...(!inBody && all) },
  );
  const response = await client.request({
    url,
    method,
    tolerate: FINAL_STATUSES,
    ...(method === 'POST' && {
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...body, ...(inBody && all) }),
    }),
  });
  if (!isSuccess(response)) throw new Refused(client.refusal(response).message, response.status);
  try {
    new JsonPage(response.body);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    throw new Unusable(client.failure(url, 'does not answer in JSON').message);
  }
  return {
    body: JSON.parse(new TextDecoder().decode(response.body)),
    hasNextLink: /\brel="?next\b/i.test(header(response, 'link') ?? ''),
    page: (steps) => new JsonPage(response.body, steps),
  };
}

/** The records that come for some paging parameters. Undefined if the server will not have them. */
export async function pageOf(
  client: HttpClient,
  { endpoint, envelope }: Pick<Listing, 'endpoint' | 'envelope'>,
  values: Record<string, string>,
  paging: Record<string, string | number>,
): Promise<JsonPage | undefined> {
  try {
    const page = (await ask(client, endpoint, values, paging)).page(envelope.steps);
    return page.found === 'list' || page.found === 'null' ? page : undefined;
  } catch (error) {
    if (error instanceof Unusable) return undefined;
    throw error;
  }
}
