import { throwIfAny } from '../model/problem.ts';
import { type GenerateOptions, type GenerateReport, writeGenerated } from '../run/generate.ts';
import type { Workspace } from '../workspace/settings.ts';
import { readCatalog } from './catalog.ts';
import { type Page, pageText } from './html/layout.ts';
import { STATIC } from './html/links.ts';
import { catalogPage } from './pages/catalog.ts';
import { contractPage } from './pages/contract.ts';
import { lineagePage, modelPage } from './pages/models.ts';
import { readStyle } from './style.ts';

export type PagesOptions = Pick<GenerateOptions, 'out' | 'force'>;

/** Made of the workspace's files alone: neither the landing zone nor the warehouse is opened. */
export async function writePages(workspace: Workspace, options: PagesOptions = {}): Promise<GenerateReport> {
  const catalog = await readCatalog(workspace);
  const { name, sources, relations, lineage } = catalog;
  const parts = [...sources.flatMap((source) => [source, ...source.resources]), ...lineage.models];
  throwIfAny(parts.flatMap(({ problems }) => problems));
  const site = { name, links: STATIC, hasModels: lineage.models.length > 0 };
  const file = (path: string, page: Page) => ({ path, text: pageText(site, page) });
  const files = [
    { path: STATIC.style, text: readStyle() },
    file(STATIC.catalog, catalogPage(catalog, STATIC)),
    ...relations.map((relation) => file(STATIC.table(relation), contractPage(catalog, STATIC, relation))),
    ...(site.hasModels ? [file(STATIC.lineage, lineagePage(catalog, STATIC))] : []),
    ...lineage.models.map((model) => file(STATIC.model(model.id), modelPage(catalog, STATIC, model))),
  ];
  return writeGenerated(workspace, 'view', files, options);
}
