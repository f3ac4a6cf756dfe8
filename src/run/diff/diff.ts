import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { majorOf } from '../../model/evolution.ts';
import { counted, naturalOrder } from '../../model/names.ts';
import { attempt, failure, type Problem, problem } from '../../model/problem.ts';
import { type ContractFile, contractFileAt, contractFiles } from '../../workspace/contract-files.ts';
import { asContract, openOdcs } from '../../workspace/odcs/odcs-file.ts';
import { documentOf, listed } from '../../workspace/odcs/outline.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { decodedText, readText, shownPath, withLineFeeds } from '../../workspace/text-file.ts';
import type { ContractChange, ContractDiff } from './change.ts';
import { added, compared, removed } from './compare.ts';
import { filesAtRef } from './git.ts';
import type { Edition } from './shapes.ts';

export interface DiffReport {
  /** Only those that differ. */
  contracts: ContractDiff[];
  /** One for each contract that is refused, or cannot be read. */
  problems: Problem[];
  warnings: Problem[];
}

type Resource = Edition & { id: string };

const isSameText = (a = '', b = '') => withLineFeeds(a) === withLineFeeds(b);

function editionOf(root: string, path: string, text?: string): Edition {
  const file = openOdcs(root, path, text);
  const { apiVersion, schema = [] } = documentOf(file.value).keys;
  const tables = listed(documentOf(file.value), 'schema');
  // Anything else would pass for a contract with no tables, and so for one with no breaking change.
  if (apiVersion === undefined || !Array.isArray(schema) || schema.length > tables.length) {
    const message = apiVersion === undefined ? 'apiVersion is missing' : 'schema must be a list of tables';
    throw failure('invalidOdcs', `not valid ODCS: ${message}`, { place: file.place(apiVersion ? ['schema'] : []) });
  }
  return { file, contract: asContract(file).contract };
}

export function diffFiles(oldPath: string, newPath: string): DiffReport {
  const root = process.cwd();
  const [before, after] = [editionOf(root, resolve(oldPath)), editionOf(root, resolve(newPath))];
  const isSame = isSameText(readText(root, oldPath), readText(root, newPath));
  const contracts = isSame ? [] : [compared(before, after)];
  return { contracts, problems: contracts.flatMap(refusalOf), warnings: [] };
}

export function diffAgainst(workspace: Workspace, ref: string): DiffReport {
  const { root, contractsRoot } = workspace;
  const { problems, warnings }: Omit<DiffReport, 'contracts'> = { problems: [], warnings: [] };
  const idOf = ({ source, resource }: ContractFile) => `${source}.${resource}`;
  const present = new Map(contractFiles(workspace).map((file) => [idOf(file), file]));
  const opened = (said: Problem[], id: string, read: () => Edition, note = ''): Resource | undefined => {
    const [edition, unread] = attempt(read);
    said.push(...unread.map((one) => ({ ...one, message: note + one.message })));
    return edition && { id, ...edition };
  };
  const current = (file: ContractFile) => opened(problems, idOf(file), () => editionOf(root, file.path));

  // Git takes away a folder along with its last file.
  const [folder, lead] = existsSync(contractsRoot) ? [contractsRoot, ''] : [root, `${shownPath(root, contractsRoot)}/`];
  const fileAt = (name: string) =>
    name.startsWith(lead) ? contractFileAt(workspace, name.slice(lead.length)) : undefined;
  const contracts: ContractDiff[] = [];
  const gone: Resource[] = [];
  for (const [name, bytes] of filesAtRef(folder, ref, (name) => fileAt(name) !== undefined)) {
    const old = fileAt(name) as ContractFile;
    const now = present.get(idOf(old));
    present.delete(idOf(old));
    if (now?.path === old.path && bytes.equals(readFileSync(now.path))) continue;
    const text = () => decodedText(bytes, shownPath(root, old.path));
    const before = opened(warnings, idOf(old), () => editionOf(root, old.path, text()), `not compared, as at ${ref}: `);
    const after = now && current(now);
    if (before && !now) gone.push(before);
    if (before && after && !isSameText(text(), readText(root, now.path))) contracts.push(compared(before, after));
  }
  for (const after of [...present.values()].flatMap((file) => current(file) ?? [])) {
    const index = gone.findIndex((before) => isSameContract(before, after));
    const [before] = index < 0 ? [] : gone.splice(index, 1);
    contracts.push(before ? { ...compared(before, after, [move(before, after)]), outcome: 'renamed' } : added(after));
  }
  contracts.push(...gone.map(removed));
  contracts.sort((a, b) => naturalOrder(a.file, b.file));
  return { contracts, problems: [...problems, ...contracts.flatMap(refusalOf)], warnings };
}

/** It has kept its ODCS id, or within one source its table. */
function isSameContract(before: Resource, after: Resource): boolean {
  const marks = ({ id, file, contract }: Resource) => [
    documentOf(file.value).keys.id,
    contract && `${id.split('.')[0]}/${contract.table}`,
  ];
  return marks(before).some((mark, index) => mark !== undefined && mark === marks(after)[index]);
}

function move(before: Resource, after: Resource): ContractChange {
  const text = `the resource was ${before.id}, and is now ${after.id}, which starts with no history`;
  return { impact: 'breaking', text };
}

function refusalOf({ file, outcome, oldVersion = '', changes, refused }: ContractDiff): Problem[] {
  if (!refused) return [];
  const breaking = counted(changes.filter(({ impact }) => impact === 'breaking').length, 'breaking change');
  const [message, help] =
    outcome === 'removed'
      ? [
          'a contract that was not retired is gone',
          'keep the file with status: retired, and remove it in a later change',
        ]
      : [`${breaking} without a new major version`, `if that is meant, set version: ${majorOf(oldVersion) + 1}.0.0`];
  return [problem('contractChanged', message, { place: file, help })];
}
