import type { Relation } from '../../generators/relations.ts';
import type { Catalog } from './catalog.ts';
import type { Page } from './html/layout.ts';
import { LIVE, tableName } from './html/links.ts';
import { catalogPage } from './pages/catalog.ts';
import { checksPage } from './pages/checks.ts';
import { contractPage } from './pages/contract.ts';
import { dataPage } from './pages/data.ts';
import { driftPage } from './pages/drift.ts';
import { lineagePage, modelPage } from './pages/models.ts';
import { overview } from './pages/overview.ts';
import { rejectsPage } from './pages/rejects.ts';
import { runPage, runsPage } from './pages/runs.ts';
import { versionsPage } from './pages/versions.ts';

type Found = Promise<Page | undefined> | Page | undefined;

/** The page at a path's decoded steps, if there is one. */
export function pageAt(catalog: Catalog, [first, name, tab, ...rest]: string[], asked: URLSearchParams): Found {
  if (rest.length > 0) return undefined;
  if (name === undefined) return workspacePage(catalog, first, asked);
  const relation = first === 'tables' && catalog.relations.find((one) => tableName(one) === name);
  if (relation) return tableTab(catalog, relation, tab, asked);
  if (tab !== undefined) return undefined;
  if (first === 'runs') return runPage(catalog, name);
  const model = first === 'models' && catalog.lineage.models.find(({ id }) => id === name);
  return model ? modelPage(catalog, LIVE, model) : undefined;
}

function workspacePage(catalog: Catalog, name: string | undefined, asked: URLSearchParams): Found {
  if (!name) return overview(catalog);
  if (name === 'catalog') return catalogPage(catalog, LIVE, asked.get('q') ?? '');
  if (name === 'lineage') return lineagePage(catalog, LIVE);
  return name === 'drift' ? driftPage(catalog) : eitherPage(catalog, name, asked);
}

function tableTab(catalog: Catalog, relation: Relation, tab: string | undefined, asked: URLSearchParams): Found {
  if (!tab) return contractPage(catalog, LIVE, relation);
  if (tab === 'data') return dataPage(catalog, relation, asked);
  return tab === 'versions' ? versionsPage(catalog, relation, asked) : eitherPage(catalog, tab, asked, relation);
}

/** These are of the workspace, or of one table. */
function eitherPage(catalog: Catalog, name: string, asked: URLSearchParams, relation?: Relation): Found {
  if (name === 'runs') return runsPage(catalog, asked, relation);
  if (name === 'checks') return checksPage(catalog, relation);
  return name === 'rejects' ? rejectsPage(catalog, asked, relation) : undefined;
}
