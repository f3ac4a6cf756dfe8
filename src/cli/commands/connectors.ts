import type { Command } from 'commander';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { table } from '../output.ts';

export function connectors(program: Command): void {
  withHelp(program.command('connectors'), {
    does: 'list the sources, stores and targets that this das has',
    json: '{connectors: [{role, type, handles, example}]}',
    example: 'das connectors',
  }).action(
    action(({ das }) => {
      const all = das.connectors();
      const rows = all.map(({ role, type, handles, example }) => [role, type, handles, example]);
      return { json: { connectors: all }, text: table(['role', 'type', 'handles', 'example'], rows) };
    }),
  );
}
