import { type Command, Option } from 'commander';
import { counted } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import { action } from '../action.ts';
import { diffMarkdown, diffText } from '../diff-text.ts';
import { withHelp } from '../help.ts';
import { bootstrap } from './contract-bootstrap.ts';

export function contract(program: Command): void {
  const group = withHelp(program.command('contract'), {
    does: 'write, check and compare contracts',
    example: 'das contract bootstrap shop',
  });
  for (const addTo of [bootstrap, lint, diff, schemas]) addTo(group);
}

function lint(group: Command): void {
  withHelp(group.command('lint'), {
    does: 'check that contracts are valid ODCS v3, and look for slips',
    details: 'It exits 3 on an error. See docs/contracts-in-git.md#lint.',
    json: '{files: [{file, valid, ingestible, problems, warnings}], notices}',
    example: 'das contract lint orders.odcs.yaml',
  })
    .argument('[file...]', "files, or folders of them (default: the workspace's contracts)")
    .action(
      action(async ({ das, workspace, args }) => {
        const result = await das.lint(args.length ? args : workspace());
        const problems = result.files.flatMap((file) => file.problems);
        const warnings = result.files.flatMap((file) => file.warnings);
        const verdict = problems.length ? counted(problems.length, 'error') : 'valid';
        const text = `${counted(result.files.length, 'file')}: ${verdict}${warnings.length ? `, ${counted(warnings.length, 'warning')}` : ''}`;
        return { json: result, text, notes: result.notices, problems, warnings };
      }),
    );
}

function diff(group: Command): void {
  withHelp(group.command('diff'), {
    does: 'sort the changes to contracts into breaking, compatible and cosmetic',
    details:
      'It takes two files, or else `--against`, and exits 4 on a breaking change without a new major version. See docs/contracts-in-git.md#diff.',
    json: '{contracts: [{file, outcome: added|removed|renamed|retired|changed, oldFile?, oldVersion?, newVersion?, changes: [{impact, text}], refused}], problems, warnings}',
    example: 'das contract diff --against origin/main --format markdown',
  })
    .argument('[old]', 'a contract file as it was')
    .argument('[new]', 'the same as it is now')
    .option('--against <git-ref>', "compare the workspace's contracts with those at a commit, branch or tag")
    .addOption(new Option('--format <format>', 'how to print it').choices(['text', 'json', 'markdown']).default('text'))
    .action(
      action<{ against?: string; format: string }>(async ({ das, workspace, args, options: { against, format } }) => {
        if (args.length !== (against === undefined ? 2 : 0))
          throw failure('usage', 'diff takes two files, or else --against', { help: 'see `das contract diff --help`' });
        const [oldPath = '', newPath = ''] = args;
        const result = await (against === undefined
          ? das.diffFiles(oldPath, newPath)
          : das.diffAgainst(workspace(), against));
        const text =
          format === 'json'
            ? JSON.stringify(result, null, 2)
            : (format === 'markdown' ? diffMarkdown : diffText)(result);
        return { json: result, text, problems: result.problems, warnings: result.warnings };
      }),
    );
}

function schemas(group: Command): void {
  withHelp(group.command('schemas'), {
    does: 'write or renew the JSON Schemas that give editors completion',
    details: 'See docs/contracts-in-git.md#completion-in-editors.',
    json: '{written, notices}',
    example: 'das contract schemas',
  }).action(
    action(({ das, workspace }) => {
      const result = das.writeEditorSchemas(workspace());
      const text = result.written.map((name) => `wrote ${name}`).join('\n') || 'The schemas are up to date';
      return { json: result, text, notes: result.notices };
    }),
  );
}
