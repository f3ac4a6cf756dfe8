import type { Command } from 'commander';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';

export function init(program: Command): void {
  withHelp(program.command('init'), {
    does: 'make a workspace',
    details:
      'It writes `das.yaml`, `contracts/`, `.env`, `.env.example`, `.gitignore` and the schemas for editors. See docs/workspace.md.',
    json: '{root}',
    example: 'das init my-data',
  })
    .argument('[folder]', 'where (default: here)')
    .option('--demo', 'add a small CSV source with its contracts, to try')
    .action(
      action<{ demo?: boolean }>(({ das, args: [folder], options }) => {
        const root = das.initWorkspace(folder ?? options.workspace, options);
        const next = options.demo ? 'das ingest' : 'das source add <name> --url <URL or folder>';
        return {
          json: { root },
          text: `Made a workspace in ${root}\nNext: ${folder ? `cd ${folder} && ` : ''}${next}`,
        };
      }),
    );
}
