import type { Command } from 'commander';
import { action, withExample } from '../action.ts';
import { table } from '../output.ts';

export function connectors(program: Command): void {
  withExample(program.command('connectors'), 'das connectors')
    .description('list the sources, stores and targets that this das has')
    .action(
      action(({ das }) => {
        const all = das.connectors();
        const rows = all.map(({ role, type, handles, example }) => [role, type, handles, example]);
        return { json: { connectors: all }, text: table(['role', 'type', 'handles', 'example'], rows) };
      }),
    );
}
