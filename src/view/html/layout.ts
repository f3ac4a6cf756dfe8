import { type Content, html } from './html.ts';
import type { Links } from './links.ts';

export const POLICY = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'";

export interface Page {
  title: string;
  /** The entry of the menu that it belongs to. */
  section?: string;
  body: Content;
}

export interface Site {
  /** The workspace's name. */
  name: string;
  links: Links;
  hasModels: boolean;
}

function menuOf({ links, hasModels }: Site): [label: string, href: string][] {
  const catalog = Object.entries({ Catalog: links.catalog, ...(hasModels && { Lineage: links.lineage }) });
  const operation = Object.entries({ Runs: '/runs', Checks: '/checks', Rejects: '/rejects', Drift: '/drift' });
  return links.isLive ? [['Overview', '/'], ...catalog, ...operation] : catalog;
}

export function navigation(label: string, entries: [label: string, href: string][], current?: string) {
  return html`<nav aria-label="${label}">${entries.map(
    ([name, href]) => html`<a href="${href}"${name === current && html` aria-current="page"`}>${name}</a>`,
  )}</nav>`;
}

export function pageText(site: Site, { title, section, body }: Page, search = ''): string {
  const { name, links } = site;
  // To some browsers, no two files have one origin.
  const policy = links.isLive ? POLICY : POLICY.replace("style-src 'self'", '$& file:');
  const searchForm = html`<form role="search" action="${links.catalog}">
    <input type="search" name="q" value="${search}" accesskey="s" placeholder="Search tables and columns" aria-label="Search tables and columns">
  </form>`;
  return String(html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${title} · ${name}</title>
      <link rel="icon" href="data:,">
      <link rel="stylesheet" href="${links.style}">
    </head>
    <body>
      <a class="skip" href="#main">Skip to the content</a>
      <header>
        <span class="brand"><b>das</b> ${name}</span>
        ${navigation('Main', menuOf(site), section)}
        ${links.isLive && searchForm}
      </header>
      <main id="main">${body}</main>
    </body>
    </html>
  `);
}
