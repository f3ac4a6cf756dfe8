import type { Command } from 'commander';
import { counted } from '../../model/names.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { SELECTOR } from '../options.ts';

export function validate(program: Command): void {
  withHelp(program.command('validate'), {
    does: 'check das.yaml, the sources, the contracts and the models, offline',
    details: 'It exits 3 on a problem. See docs/workspace.md#checking.',
    json: '{sources, contracts, models?, problems, warnings}',
    example: 'das validate',
  })
    .argument(...SELECTOR)
    .action(
      action(async ({ das, workspace, args }) => {
        const result = await das.validate(workspace(), args);
        const { sources, contracts, models, problems, warnings } = result;
        const text = `${counted(sources, 'source')}, ${counted(contracts, 'contract')}${models ? `, ${counted(models, 'model')}` : ''}: ${problems.length ? counted(problems.length, 'problem') : 'valid'}`;
        return { json: result, text, problems, warnings };
      }),
    );
}
