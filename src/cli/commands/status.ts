import type { Command } from 'commander';
import { action, withExample } from '../action.ts';
import { table } from '../output.ts';

export function status(program: Command): void {
  withExample(program.command('status [selector...]'), 'das status shop')
    .description("show each resource's latest load, and what is waiting")
    .action(
      action(async ({ das, workspace, args }) => {
        const resources = await das.status(workspace(), args);
        const rows = resources.map(({ resource, state, load, extractedAt, waiting, openRejects, watermark }) => {
          return [
            resource,
            state,
            load,
            extractedAt?.slice(0, 19).replace('T', ' '),
            waiting.length,
            openRejects,
            watermark,
          ];
        });
        return {
          json: { resources },
          text: rows.length
            ? table(['resource', 'state', 'load', 'read at (UTC)', 'waiting', 'rejects', 'watermark'], rows)
            : 'No contracts. Write them with `das contract bootstrap <source>`.',
          warnings: [...new Set(resources.flatMap(({ problems }) => problems))],
        };
      }),
    );
}
