import type { Command } from 'commander';
import type { DraftOptions, TransformOptions } from '../../index.ts';
import { failure } from '../../model/problem.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { collect, NO_ALERTS } from '../options.ts';
import { printable } from '../output.ts';
import { runOutcome } from '../run-outcome.ts';

export function transform(program: Command): void {
  const command = withHelp(program.command('transform'), {
    does: 'build the models in transforms/ from the tables as they are',
    details: 'It contacts no source. See docs/transform.md.',
    json: 'that of `das ingest`, with model: {kind, rows} on each resource',
    example: "das transform silver +gold.sales 'gold.stock*'",
  })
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
  withHelp(command.command('draft'), {
    does: 'ask the language model in das.yaml for SQL, and write it to a file to review',
    details: 'See docs/transform.md#drafting.',
    json: '{file, sql, columns, tries}',
    example: 'das transform draft "revenue by customer and month" --name gold.revenue',
  })
    .argument('<words...>', 'what the model is to give')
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
