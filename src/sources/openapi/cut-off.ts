import type { Endpoint } from '../../model/endpoint.ts';
import type { HttpClient } from '../http/client.ts';
import { isSuccess } from '../http/message.ts';
import { Answer } from './answer.ts';
import { type Asking, endpointRequest } from './endpoint-request.ts';

/** What some servers answer to a page past the last. */
export const PAST_THE_END = [400, 404, 416, 422];
/** Servers that cap a list do so at a multiple of this. */
const ROUND = 100;

/**
 * Whether a refusal after `rows` records in pages of `size` is a cap, and not the end of the list. The total may
 * stop at the same cap, so das asks for a page that lies across it. At a true end, that gives just the last records.
 */
export async function isCutOff(client: HttpClient, endpoint: Endpoint, asking: Asking, rows: number, size: number) {
  if (rows % ROUND !== 0) return false;
  const across = pageAcross(endpoint, rows, size);
  // Where das cannot ask, only the usual caps are doubted.
  const isUsualCap = rows % (10 * ROUND) === 0;
  if (!across) return isUsualCap;
  const request = endpointRequest(client, endpoint, {
    ...asking,
    controls: { ...asking.controls, ...across.controls },
  });
  const response = await client.request({ ...request, tolerate: PAST_THE_END });
  // A server that ignores the size has no page of that number.
  if (response.status === 404) return isUsualCap;
  return !isSuccess(response) || new Answer(client, endpoint, response).records.count !== across.left;
}

function pageAcross({ pagination }: Endpoint, rows: number, size: number) {
  if (pagination?.type === 'offset')
    return { controls: { [pagination.param]: (pagination.first ?? 0) + rows - 1 }, left: 1 };
  if (pagination?.type !== 'page' || !pagination.size_param) return undefined;
  let smaller = size - 1;
  while (smaller > 1 && rows % smaller === 0) smaller--;
  if (smaller < 2) return undefined;
  const number = (pagination.first ?? 1) + Math.floor(rows / smaller);
  return { controls: { [pagination.param]: number, [pagination.size_param]: smaller }, left: rows % smaller };
}
