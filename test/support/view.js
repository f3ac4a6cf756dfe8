import { onTestFinished } from 'vitest';
import * as das from '../../src/index.ts';

const decoded = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(code));
const textOf = (markup) => decoded(markup.replace(/<[^>]+>/g, '').replace(/\s+/g, ' ')).trim();

/** Serves a project's view until the test ends. */
export async function viewOf(shop) {
  const { url, close } = await das.serveView(shop.workspace, { port: 0 });
  onTestFinished(close);
  const get = async (path) => {
    const response = await fetch(new URL(path, url));
    const markup = await response.text();
    const all = (pattern, within = markup) => [...within.matchAll(pattern)].map(([, found]) => found);
    return {
      status: response.status,
      markup,
      text: textOf(all(/<main[^>]*>(.*)<\/main>/gs)[0] ?? markup),
      heading: all(/<h1>(.*?)<\/h1>/gs).map(textOf)[0],
      notices: all(/<article[^>]*>(.*?)<\/article>/gs).map(textOf),
      rows: all(/<tr>(<td.*?)<\/tr>/gs).map((row) => all(/<td[^>]*>(.*?)<\/td>/gs, row).map(textOf)),
      marks: all(/<mark>(.*?)<\/mark>/gs).map(textOf),
      links: all(/<a href="(\/[^"]*)"/g).map(decoded),
    };
  };
  /** Every page that links lead to, by its address. */
  const crawl = async () => {
    const pages = new Map([['/', undefined]]);
    for (const path of pages.keys()) {
      pages.set(path, await get(path));
      for (const link of pages.get(path).links) if (!pages.has(link)) pages.set(link, undefined);
    }
    return pages;
  };
  return { url, get, crawl };
}
