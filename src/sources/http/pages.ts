import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { HttpClient } from './client.ts';
import type { HttpRequest, HttpResponse } from './message.ts';

export interface Turn<Page> {
  page: Page;
  /** Absent after the last page. */
  next?: HttpRequest;
}

/** Yields a resource's pages in order. The next one is on its way while the caller works on this one. */
export async function* pages<Page>(
  client: HttpClient,
  first: HttpRequest,
  turn: (response: HttpResponse, request: HttpRequest) => Turn<Page> | Promise<Turn<Page>>,
): AsyncGenerator<Page> {
  const asked = new Set<string>();
  const abandoned = new AbortController();
  const ask = (request: HttpRequest) => {
    const identity = createHash('sha1').update(`${request.url.href} ${request.body}`).digest('base64');
    if (asked.has(identity)) {
      throw client.failure(request.url, 'is given as the next page a second time, so the pages would never end');
    }
    asked.add(identity);
    const response = client.request({ ...request, signal: abandoned.signal });
    // Its failure is thrown when its turn comes, and is of no interest if the caller stops before.
    response.catch(() => undefined);
    return { request, response };
  };

  let coming: ReturnType<typeof ask> | undefined = ask(first);
  try {
    while (coming) {
      const { page, next }: Turn<Page> = await turn(await coming.response, coming.request);
      coming = next && ask(next);
      // Lets the request reach the socket before the caller takes the thread.
      if (coming) await nextTurn();
      yield page;
    }
  } finally {
    if (coming) abandoned.abort();
  }
}
