import type { Workspace } from '../workspace/settings.ts';
import type { ViewOptions, ViewServer } from './server.ts';
import type { PagesOptions } from './static-pages.ts';

// The pages are loaded only when they are called for.

export type { PagesOptions, ViewOptions, ViewServer };

/** Serves read-only pages on 127.0.0.1. `open` is called for each page, so that edits count. */
export async function serveView(open: () => Workspace, options: ViewOptions = {}): Promise<ViewServer> {
  return (await import('./server.ts')).serve(open, options);
}

/** Makes a folder hold the catalog as static pages, with no row data. */
export async function writeView(workspace: Workspace, options: PagesOptions = {}) {
  return (await import('./static-pages.ts')).writePages(workspace, options);
}
