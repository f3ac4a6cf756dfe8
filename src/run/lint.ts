import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { naturalOrder } from '../model/names.ts';
import { attempt, failure, isFailure, type Problem, type ProblemKind, problem, throwIfAny } from '../model/problem.ts';
import { contractFiles } from '../workspace/contract-files.ts';
import { hasSchemas, staleSchemas } from '../workspace/editor-schemas.ts';
import { conformance, type Finding } from '../workspace/odcs/conformance.ts';
import { asContract, openOdcs } from '../workspace/odcs/odcs-file.ts';
import { likelySlips } from '../workspace/odcs/slips.ts';
import { openWorkspace, type Workspace } from '../workspace/settings.ts';
import { CONTRACT_FILE } from '../workspace/source-file.ts';
import { missingRoot } from '../workspace/stray-files.ts';
import { shownPath } from '../workspace/text-file.ts';
import { listModels } from './models.ts';
import { selectChecked, unusableChecks } from './sources.ts';

export interface LintedFile {
  file: string;
  /** Whether it is valid ODCS. */
  valid: boolean;
  /** Whether das can ingest it. Only for a workspace's own contract is it an error if not. */
  ingestible: boolean;
  problems: Problem[];
  warnings: Problem[];
}

export interface LintReport {
  files: LintedFile[];
  notices: string[];
}

/** By the path of each of a workspace's contracts, what the workspace and the source's connector have against it. */
type Objections = Map<string, Problem[]>;

export async function lint(subject: Workspace | readonly string[]): Promise<LintReport> {
  if ('root' in subject) {
    throwIfAny(missingRoot(subject));
    const objections = await objectionsOf(subject);
    const isStale = hasSchemas(subject.root) && staleSchemas(subject.root).length > 0;
    return {
      files: [...objections].map(([path, own]) => lintFile(subject.root, path, own)),
      notices: isStale ? ['contracts-schema/ is from another version of das: run `das contract schemas`'] : [],
    };
  }
  const byFolder = new Map<string, Objections | undefined>();
  const files: LintedFile[] = [];
  for (const path of new Set(subject.flatMap(filesAt))) {
    const folder = dirname(dirname(path));
    if (!byFolder.has(folder)) {
      const workspace = workspaceAround(folder);
      byFolder.set(folder, workspace && (await objectionsOf(workspace)));
    }
    files.push(lintFile(process.cwd(), path, byFolder.get(folder)?.get(path)));
  }
  return { files, notices: [] };
}

function filesAt(given: string): string[] {
  if (!existsSync(given)) throw failure('usage', `${given} does not exist`);
  const path = resolve(given);
  if (!statSync(path).isDirectory()) return [path];
  const found = readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && CONTRACT_FILE.test(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name));
  if (found.length === 0) throw failure('usage', `there is no *.odcs.yaml file below ${given}`);
  return found.sort(naturalOrder);
}

function workspaceAround(folder: string): Workspace | undefined {
  try {
    return openWorkspace(folder);
  } catch (error) {
    if (isFailure(error, 'noWorkspace')) return undefined;
    throw error;
  }
}

async function objectionsOf(workspace: Workspace): Promise<Objections> {
  const entries = (await selectChecked(workspace)).flatMap(({ resources }) => resources);
  const objections: Objections = new Map(
    contractFiles(workspace).map(({ source, resource, path }) => [
      path,
      entries.flatMap(({ id, problems }) => (id === `${source}.${resource}` ? problems : [])),
    ]),
  );
  for (const { contractFile: file, problems } of await listModels(workspace))
    if (file)
      objections.set(
        join(workspace.root, file),
        problems.filter(({ place }) => place?.startsWith(file)),
      );
  return objections;
}

const inFileOrder = (problems: Problem[]) => problems.toSorted((a, b) => naturalOrder(a.place ?? '', b.place ?? ''));

/** `own` is absent for a file that is no workspace's contract. */
function lintFile(root: string, path: string, own: Problem[] | undefined): LintedFile {
  const [file, unparsed] = attempt(() => openOdcs(root, path));
  if (!file) return { file: shownPath(root, path), valid: false, ingestible: false, problems: unparsed, warnings: [] };
  const placed = (kind: ProblemKind, findings: Finding[], lead = '') =>
    findings.map(({ path, message, help }) => problem(kind, lead + message, { place: file.place(path), help }));
  const { faults, slips } = conformance(file.value);
  const invalid = placed('invalidOdcs', faults, 'not valid ODCS: ');
  const { contract, problems: unread } = asContract(file);
  const refusals = contract ? (own ?? []) : unread;
  const besides = (said: Problem[], more: Problem[]) =>
    more.filter((one) => !said.some(({ place }) => place === one.place));
  const worded = besides(invalid, refusals).map((one) => ({ ...one, message: `das cannot ingest it: ${one.message}` }));
  const problems = own ? [...invalid, ...worded] : invalid;

  const unrunnable = unusableChecks({ resources: [{ contract }] });
  const warnings = besides(problems, [...placed('likelySlip', [...slips, ...likelySlips(file.value)]), ...unrunnable]);
  return {
    file: file.name,
    valid: invalid.length === 0,
    ingestible: refusals.length === 0,
    problems: inFileOrder(problems),
    warnings: inFileOrder(own || invalid.length ? warnings : [...warnings, ...besides(warnings, worded)]),
  };
}
