import { join } from 'node:path';
import type { Workspace } from './settings.ts';
import { CONTRACT_FILE, filesOfSource, sourceNames } from './source-file.ts';

export interface ContractFile {
  source: string;
  resource: string;
  path: string;
}

/** What a file is a contract for, by its place below the contracts' root, as in `shop/orders.odcs.yaml`. */
export function contractFileAt({ contractsRoot }: Workspace, name: string): ContractFile | undefined {
  const [source = '', file = '', ...deeper] = name.split('/');
  const resource = CONTRACT_FILE.exec(file)?.[1];
  return resource === undefined || deeper.length ? undefined : { source, resource, path: join(contractsRoot, name) };
}

export function contractFiles(workspace: Workspace): ContractFile[] {
  return sourceNames(workspace).flatMap((source) =>
    filesOfSource(workspace, source).flatMap((file) => contractFileAt(workspace, `${source}/${file}`) ?? []),
  );
}
