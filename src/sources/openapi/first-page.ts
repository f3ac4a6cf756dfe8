import type { Endpoint } from '../../model/endpoint.ts';
import type { HttpClient } from '../http/client.ts';
import { isSuccess } from '../http/message.ts';
import { Answer } from './answer.ts';
import { type Asking, endpointRequest } from './endpoint-request.ts';

const NO_SUCH_PAGE = [400, 404, 416, 422, 500];

/**
 * Whether pages count from 0 or 1, for a contract that does not say: to start at 1 where they count from 0 would lose
 * a page. Undefined where this list is empty, and so cannot tell.
 */
export async function firstPageNumber(client: HttpClient, endpoint: Endpoint, param: string, asking: Asking) {
  const opening = async (number: number | undefined) => {
    const request = endpointRequest(client, endpoint, { ...asking, controls: { ...asking.controls, [param]: number } });
    const response = await client.request({ ...request, tolerate: NO_SUCH_PAGE });
    return isSuccess(response) ? new Answer(client, endpoint, response).records : undefined;
  };
  const [zeroth, first] = [await opening(0), await opening(1)];
  if (!zeroth?.count) return first?.count ? 1 : undefined;
  const startsLikeZeroth = (page: typeof first) => !!page?.count && page.record(0).equals(zeroth.record(0));
  if (startsLikeZeroth(first)) return 1;
  const unnumbered = await opening(undefined);
  return !unnumbered || startsLikeZeroth(unnumbered) ? 0 : 1;
}
