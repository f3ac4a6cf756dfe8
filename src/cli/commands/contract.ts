import type { Command } from 'commander';
import type { BootstrapOptions } from '../../index.ts';
import { action, collect, withExample } from '../action.ts';
import { table } from '../output.ts';

export function contract(program: Command): void {
  const group = program.command('contract').description('write contracts');

  withExample(group.command('bootstrap <source>'), "das contract bootstrap shop --exclude 'tmp_*'")
    .description("write a contract for each of a source's resources that has none")
    .option('--list', 'only show what there is')
    .option('--include <glob>', 'only these resources; repeats, and is saved in _source.yml', collect)
    .option('--exclude <glob>', 'not these resources; repeats, and is saved in _source.yml', collect)
    .action(
      action<BootstrapOptions>(async ({ das, workspace, args: [name = ''], options }) => {
        const resources = await das.bootstrap(workspace(), name, options);
        const rows = resources.map(({ name: resource, outcome, file, columns, key, rows: count, bytes }) => {
          const contractCell = outcome === 'exists' ? `${file ?? ''} (kept)` : outcome === 'failed' ? outcome : file;
          return [resource, count, bytes, columns, key?.join(', ') || undefined, contractCell];
        });
        const next = resources.some(({ outcome }) => outcome === 'written')
          ? `\nNext: review the contracts, then run \`das ingest ${name}\``
          : '';
        return {
          json: { resources },
          text: table(['resource', 'rows', 'bytes', 'columns', 'key', 'contract'], rows) + next,
          notes: resources.flatMap((resource) => resource.notices.map((notice) => `${resource.name}: ${notice}`)),
          problems: resources.flatMap(({ problems }) => problems),
        };
      }),
    );
}
