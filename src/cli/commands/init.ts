import type { Command } from 'commander';
import { action, withExample } from '../action.ts';

export function init(program: Command): void {
  withExample(program.command('init [folder]'), 'das init my-data')
    .description('make a workspace')
    .option('--demo', 'with a small CSV source to try')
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
