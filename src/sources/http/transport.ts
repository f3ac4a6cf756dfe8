import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { systemCode } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { type HttpRequest, type HttpResponse, header } from './message.ts';

const DEFAULT_TIMEOUT = 300;
const DEFAULT_MAX_MB = 256;
const DECOMPRESS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

export const TIMED_OUT = 'DAS_TIMED_OUT';
export const TOO_LARGE = 'DAS_TOO_LARGE';

const coded = (code: string, message: string) => Object.assign(new Error(message), { code });

/** One request and its whole answer, within the deadline and the size limit. */
export class Transport {
  readonly #context: SourceContext;
  #dispatcher: Promise<Dispatcher> | undefined;

  constructor(context: SourceContext) {
    this.#context = context;
  }

  async exchange({ url, method = 'GET', headers, body, signal }: HttpRequest): Promise<HttpResponse> {
    const { timeout = DEFAULT_TIMEOUT, max_response_mb: megabytes = DEFAULT_MAX_MB } = this.#context.settings;
    const limit = Math.floor(megabytes * 2 ** 20);
    const tooLarge = () => coded(TOO_LARGE, `the answer is larger than ${megabytes} MB`);
    this.#dispatcher ??= import('./dispatcher.ts').then(({ dispatcherFor }) => dispatcherFor(this.#context));
    const dispatcher = await this.#dispatcher;
    signal?.throwIfAborted();
    const cut = new AbortController();
    const cancel = () => cut.abort();
    const deadline = setTimeout(
      () => cut.abort(coded(TIMED_OUT, `no whole answer came in ${timeout} s`)),
      timeout * 1000,
    );
    signal?.addEventListener('abort', cancel);
    try {
      const answer = await dispatcher.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers: { 'accept-encoding': 'gzip', 'user-agent': 'das', ...headers },
        body,
        signal: cut.signal,
      });
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of answer.body) {
        size += chunk.length;
        if (size > limit) throw tooLarge();
        chunks.push(chunk);
      }
      const response = { url, status: answer.statusCode, headers: answer.headers, body: Buffer.concat(chunks, size) };
      const decompress = size > 0 && DECOMPRESS.get(header(response, 'content-encoding')?.toLowerCase() ?? '');
      if (!decompress) return response;
      return { ...response, body: await decompress(response.body, { maxOutputLength: limit, chunkSize: 2 ** 18 }) };
    } catch (error) {
      throw systemCode(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : error;
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', cancel);
    }
  }

  async close(): Promise<void> {
    // One that could not be made has been reported by the request that needed it.
    await this.#dispatcher?.then(
      (dispatcher) => dispatcher.destroy(),
      () => undefined,
    );
  }
}
