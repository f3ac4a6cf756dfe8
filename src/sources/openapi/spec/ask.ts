import type { Endpoint } from '../../../model/endpoint.ts';
import { isFailure } from '../../../model/problem.ts';
import type { HttpClient } from '../../http/client.ts';
import { type HttpResponse, isSuccess } from '../../http/message.ts';
import { JsonPage } from '../../records/json-page.ts';
import { Answer } from '../answer.ts';
import { type Asking, endpointRequest } from '../endpoint-request.ts';
import { Unusable } from './document.ts';

/** A look at a service is not tried again, unless the service asks for patience or a gateway fails. */
export const FINAL_STATUSES = Array.from({ length: 102 }, (_, index) => 400 + index).filter((status) => status !== 429);

export class Refused extends Unusable {
  readonly status: number;

  constructor(client: HttpClient, response: HttpResponse) {
    const [{ message, help }] = client.refusal(response).problems;
    super(message, response.status === 404 ? undefined : help);
    this.status = response.status;
  }
}

/** A response in JSON, of which it is not yet sure where the records are. */
export interface Reply {
  response: HttpResponse;
  body: unknown;
  hasNextLink: boolean;
  page(steps: string[]): JsonPage;
}

export async function ask(client: HttpClient, endpoint: Endpoint, asking: Asking = {}): Promise<Reply> {
  const response = await client.request({ ...endpointRequest(client, endpoint, asking), tolerate: FINAL_STATUSES });
  if (!isSuccess(response)) throw new Refused(client, response);
  try {
    const { nextLink, records } = new Answer(client, { path: endpoint.path }, response);
    const body = JSON.parse(new TextDecoder().decode(records.bytes));
    return { response, body, hasNextLink: nextLink !== undefined, page: (steps) => new JsonPage(records.bytes, steps) };
  } catch (error) {
    throw isFailure(error, 'sourceFailed') ? new Unusable(error.message) : error;
  }
}
