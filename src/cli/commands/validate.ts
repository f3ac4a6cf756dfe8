import type { Command } from 'commander';
import { counted } from '../../model/names.ts';
import { action, withExample } from '../action.ts';

export function validate(program: Command): void {
  withExample(program.command('validate [selector...]'), 'das validate')
    .description('check das.yaml, the sources, the contracts and the models, offline')
    .action(
      action(async ({ das, workspace, args }) => {
        const result = await das.validate(workspace(), args);
        const { sources, contracts, models, problems, warnings } = result;
        const text = `${counted(sources, 'source')}, ${counted(contracts, 'contract')}${models ? `, ${counted(models, 'model')}` : ''}: ${problems.length ? counted(problems.length, 'problem') : 'valid'}`;
        return { json: result, text, problems, warnings };
      }),
    );
}
