import type { Command } from 'commander';
import { counted } from '../../model/names.ts';
import { action, withExample } from '../action.ts';

export function validate(program: Command): void {
  withExample(program.command('validate [selector...]'), 'das validate')
    .description('check das.yaml, the sources and the contracts, offline')
    .action(
      action(async ({ das, workspace, args }) => {
        const result = await das.validate(workspace(), args);
        const { sources, contracts, problems, warnings } = result;
        const text = `${counted(sources, 'source')}, ${counted(contracts, 'contract')}: ${problems.length ? counted(problems.length, 'problem') : 'valid'}`;
        return { json: result, text, problems, warnings };
      }),
    );
}
