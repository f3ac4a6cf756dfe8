import { spawnSync } from 'node:child_process';
import { failure } from '../../model/problem.ts';

function git(folder: string, args: string[], input?: string): Buffer {
  const { error, status, stdout, stderr } = spawnSync('git', args, { cwd: folder, input, maxBuffer: 2 ** 30 });
  if (error) throw failure('usage', `--against needs git, which cannot be run: ${error.message}`, {}, error);
  if (status === 0) return stdout;
  // Of a ref that it does not know, `rev-parse --quiet` says nothing.
  const [reason] = String(stderr).trim().split('\n');
  throw failure('usage', reason ? `git: ${reason}` : `git knows no commit ${args.at(-1)?.replace('^{commit}', '')}`, {
    help: 'give a commit, branch or tag of the repository that holds the contracts; a shallow clone may have to fetch it',
  });
}

/** The files below a folder as they were at a git ref, by their paths from that folder. */
export function filesAtRef(folder: string, ref: string, isWanted: (name: string) => boolean): Map<string, Buffer> {
  const commit = String(
    git(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]),
  ).trim();
  const names = String(git(folder, ['ls-tree', '-r', '-z', '--name-only', commit]))
    .split('\0')
    .filter(isWanted);
  const prefix = String(git(folder, ['rev-parse', '--show-prefix'])).replace(/\n$/, '');
  const requests = names.map((name) => `${commit}:${prefix}${name}\n`).join('');
  const answers = git(folder, ['cat-file', '--batch', '--follow-symlinks'], requests);

  // Each answer is a line that ends in a size, then that many bytes and a newline. A link may lead to no blob.
  const files = new Map<string, Buffer>();
  let offset = 0;
  for (const name of names) {
    const start = answers.indexOf('\n', offset) + 1;
    const [, kind, size] = / ?(\w+) (\d+)\n$/.exec(answers.toString('utf8', offset, start)) ?? [];
    offset = size === undefined ? start : start + Number(size) + 1;
    if (kind === 'blob') files.set(name, answers.subarray(start, offset - 1));
  }
  return files;
}
