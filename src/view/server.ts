import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { failure, messageOf, problemsOf, systemCode } from '../model/problem.ts';
import type { Workspace } from '../workspace/settings.ts';
import { currentCatalog } from './catalog.ts';
import { withoutSecrets } from './hidden.ts';
import { html } from './html/html.ts';
import { POLICY, pageText } from './html/layout.ts';
import { LIVE } from './html/links.ts';
import { link, nothing, notice } from './html/parts.ts';
import { pageAt } from './routes.ts';
import { readStyle } from './style.ts';

const HOST = '127.0.0.1';
const USUAL_PORT = 4327;
/** Any port will do, since a tunnel may change it. Any other name could be a web site's, pointed at this machine. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  'content-security-policy': `${POLICY}; frame-ancestors 'none'`,
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
  allow: 'GET, HEAD',
};

export interface ViewOptions {
  /** 0 takes a free one. The default is 4327, or a free one while that is taken. */
  port?: number;
}

export interface ViewServer {
  url: string;
  close(): Promise<void>;
}

type Answer = [status: number, type: 'html' | 'css' | 'plain', text: string];

function refusalOf({ method, headers }: IncomingMessage): Answer | undefined {
  if (!OWN_HOST.test(headers.host ?? '')) return [403, 'plain', `das view answers only as ${HOST} or localhost\n`];
  if (method !== 'GET' && method !== 'HEAD') return [405, 'plain', 'das view only reads\n'];
  // Another site may link here, but not fetch: how long a search takes would tell it something.
  const isForeign =
    /^(cross|same)-site$/.test(String(headers['sec-fetch-site'])) && headers['sec-fetch-dest'] !== 'document';
  return isForeign ? [403, 'plain', 'das view answers no other site\n'] : undefined;
}

export async function serve(open: () => Workspace, { port }: ViewOptions = {}): Promise<ViewServer> {
  const site = { name: basename(open().root), links: LIVE, hasModels: false };
  const [style, catalogNow] = [readStyle(), currentCatalog(open)];

  const answer = async (target: string): Promise<Answer> => {
    const [, path = '', search] = /^([^?]*)(.*)$/s.exec(target) ?? [];
    if (path === LIVE.style) return [200, 'css', style];
    const asked = new URLSearchParams(search);
    try {
      const catalog = await catalogNow();
      site.hasModels = catalog.lineage.models.length > 0;
      const page = await pageAt(
        catalog,
        path
          .split('/')
          .filter(Boolean)
          .map((step) => percentDecode(step)),
        asked,
      );
      if (page) return [200, 'html', pageText(site, page, asked.get('q') ?? '')];
      const advice = html`It may have been renamed, or its contract may have a problem: see the ${link(LIVE.catalog, 'catalog')}.`;
      return [
        404,
        'html',
        pageText(site, { title: 'Not found', body: html`<h1>There is no such page</h1>${nothing(advice)}` }),
      ];
    } catch (error) {
      const notices = problemsOf(error).map((problem) => notice('bad', withoutSecrets(problem)));
      return [
        500,
        'html',
        pageText(site, { title: 'Failed', body: html`<h1>This page cannot be shown</h1>${notices}` }),
      ];
    }
  };
  const server = createServer(async (request, response) => {
    const [status, type, text] = refusalOf(request) ?? (await answer(request.url ?? '/'));
    response.writeHead(status, { ...HEADERS, 'content-type': `text/${type}; charset=utf-8` }).end(text);
  });
  await listen(server, port);
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, HOST), 'listening');
  } catch (error) {
    const isTaken = systemCode(error) === 'EADDRINUSE';
    if (isTaken && port === undefined) return listen(server, 0);
    const message = isTaken ? `port ${port} is taken` : `port ${port} cannot be used: ${messageOf(error)}`;
    throw failure('usage', message, { help: 'give another with --port, or 0 for any free one' }, error);
  }
}
