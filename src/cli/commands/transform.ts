import type { Command } from 'commander';
import type { DraftOptions, TransformOptions } from '../../index.ts';
import { failure } from '../../model/problem.ts';
import { action, collect, withExample } from '../action.ts';
import { printable } from '../output.ts';
import { NO_ALERTS, runOutcome } from '../run-outcome.ts';

export function transform(program: Command): void {
  const command = withExample(program.command('transform'), "das transform silver +gold.sales 'gold.stock*'")
    .description('build the models in transforms/ from the tables as they are')
    .argument(
      '[selector...]',
      '<layer> or <layer>.<name>; +name adds what it reads, name+ what reads it (default: all)',
    )
    .option('--dry-run', 'build and check, and keep nothing')
    .option('--drop-orphans', 'drop the tables of models whose files are gone')
    .option(...NO_ALERTS)
    .action(
      action<TransformOptions>(async ({ das, workspace, args, options }) =>
        runOutcome(await das.transform(workspace(), { ...options, selectors: args })),
      ),
    );
  withExample(
    command.command('draft <words...>'),
    'das transform draft "revenue by customer and month" --name gold.revenue',
  )
    .description('ask the language model in das.yaml for SQL, and write it to a file to review')
    .option('--name <layer.name>', 'the model that it is to become')
    .option('--from <selector>', 'send only these contracts or models; repeats', collect)
    .action(
      action<DraftOptions & TransformOptions>(async ({ das, workspace, args, options }) => {
        if (options.dryRun)
          throw failure('usage', 'a draft has no --dry-run: it changes no table, and writes one new file');
        const draft = await das.draftModel(workspace(), args.join(' '), options);
        const model = draft.file.replace(/\.draft\d*$/, '');
        return {
          json: draft,
          text: draft.sql
            .split('\n')
            .map((line) => printable(line.replaceAll('\t', '  ')))
            .join('\n'),
          notes: [`wrote ${draft.file}; no run uses it until you have read it and renamed it to ${model}`],
        };
      }),
    );
}
