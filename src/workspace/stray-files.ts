import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Problem, problem } from '../model/problem.ts';
import type { Workspace } from './settings.ts';
import { CONTRACT_FILE, filesOfSource, sourceNames } from './source-file.ts';
import { shownPath } from './text-file.ts';

/** Contracts that a source would pass over for their names, such as `orders.yaml`. A copy of one that is read is none. */
export function misnamedContracts(workspace: Workspace, source: string): { resource: string; problem: Problem }[] {
  const files = filesOfSource(workspace, source);
  return files.flatMap((file) => {
    const [, resource] = /^([^._][^.]*)\.(.*\.)?(ya?ml(\.txt)?|odcs(\.\w+)?)$/i.exec(file) ?? [];
    if (!resource || CONTRACT_FILE.test(file)) return [];
    if (files.some((other) => CONTRACT_FILE.exec(other)?.[1] === resource)) return [];
    const path = join(workspace.contractsRoot, source, file);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return [];
    if (!/^\W*kind\W+DataContract/m.test(readFileSync(path, 'utf8'))) return [];
    const extras = { place: shownPath(workspace.root, path), help: `rename it to ${resource}.odcs.yaml` };
    return { resource, problem: problem('badContract', 'this contract is not read under this name', extras) };
  });
}

/** Contracts that lie above or below a source's folder. They may have been put aside, so these are warnings. */
export function misplacedContracts(workspace: Workspace): Problem[] {
  const { root, contractsRoot } = workspace;
  if (!existsSync(contractsRoot)) return [];
  const inside = (folder: string) =>
    readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  const subfolders = sourceNames(workspace).flatMap((source) =>
    inside(join(contractsRoot, source)).flatMap((entry) =>
      entry.isDirectory() ? join(contractsRoot, source, entry.name) : [],
    ),
  );
  return [contractsRoot, ...subfolders].flatMap((folder) =>
    inside(folder)
      .filter(({ name }) => CONTRACT_FILE.test(name))
      .map(({ name }) =>
        problem('likelySlip', 'this contract is not read where it lies', {
          place: shownPath(root, join(folder, name)),
          help: 'move it beside the _source.yml of its source',
        }),
      ),
  );
}

/** With a misspelt root there is nothing to check, and so nothing would fail. Git drops the default one while it is empty. */
export function missingRoot({ root, contractsRoot }: Workspace): Problem[] {
  if (existsSync(contractsRoot) || contractsRoot === join(root, 'contracts')) return [];
  const message = `there is no folder ${shownPath(root, contractsRoot)}`;
  return [problem('badSetting', message, { place: 'das.yaml', help: 'check contracts.root' })];
}
