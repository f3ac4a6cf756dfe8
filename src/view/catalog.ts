import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type ForeignKey, foreignKeysOf, type Relation, relationsOf } from '../../generators/relations.ts';
import type { Contract } from '../model/contract.ts';
import { tablesIn } from '../run/generate.ts';
import { selectChecked } from '../run/sources.ts';
import type { SourceEntry } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { type Lineage, readLineage } from './lineage.ts';

/** All that the workspace's own files say. */
export interface Catalog {
  workspace: Workspace;
  name: string;
  sources: SourceEntry[];
  /** Those that can be read, by id. */
  contracts: Map<string, Contract>;
  relations: Relation[];
  foreignKeys: ForeignKey[];
  lineage: Lineage;
}

export async function readCatalog(workspace: Workspace): Promise<Catalog> {
  const sources = await selectChecked(workspace);
  const tables = tablesIn(workspace, sources);
  const relations = relationsOf(tables);
  return {
    workspace,
    name: basename(workspace.root),
    sources,
    contracts: new Map(tables.map(({ contract }) => [contract.id, contract])),
    relations,
    foreignKeys: foreignKeysOf(relations),
    lineage: await readLineage(workspace, relations),
  };
}

/** Changes with any file down to a folder's subfolders. */
function stampOf(path: string, depth = 2): string {
  const found = statSync(path, { throwIfNoEntry: false, bigint: true });
  if (!found?.isDirectory()) return `${path} ${found?.ino} ${found?.size} ${found?.ctimeNs}`;
  return depth
    ? readdirSync(path)
        .map((name) => stampOf(join(path, name), depth - 1))
        .join('\n')
    : '';
}

/** Reading hundreds of contracts takes far longer than a page may, so they are read again only after an edit. */
export function currentCatalog(open: () => Workspace): () => Promise<Catalog> {
  let last: { stamp: string; catalog: Catalog } | undefined;
  return async () => {
    const workspace = open();
    const { root, contractsRoot } = workspace;
    const watched = [contractsRoot, ...['transforms', 'das.yaml', '.env'].map((name) => join(root, name))];
    const stamp = watched.map((path) => stampOf(path)).join('\n');
    if (last?.stamp === stamp) return last.catalog;
    const catalog = await readCatalog(workspace);
    last = { stamp, catalog };
    return catalog;
  };
}

export const relationOf = ({ relations }: Catalog, id: string) => relations.find(({ contract }) => contract.id === id);
