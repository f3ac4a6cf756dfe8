import type { Workspace } from '../workspace/settings.ts';
import type { DiffReport } from './diff/diff.ts';
import type { LintReport } from './lint.ts';

/** Checks a workspace's contracts, or any ODCS files and folders of them. It contacts nothing. */
export async function lint(subject: Workspace | readonly string[]): Promise<LintReport> {
  return (await import('./lint.ts')).lint(subject);
}

/** Compares any two ODCS v3 files. */
export async function diffFiles(oldPath: string, newPath: string): Promise<DiffReport> {
  return (await import('./diff/diff.ts')).diffFiles(oldPath, newPath);
}

/** Compares a workspace's contracts, as they are on disk, with those at a git ref. */
export async function diffAgainst(workspace: Workspace, ref: string): Promise<DiffReport> {
  return (await import('./diff/diff.ts')).diffAgainst(workspace, ref);
}
