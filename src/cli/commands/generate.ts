import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { counted } from '../../model/names.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { SELECTOR } from '../options.ts';
import { printable } from '../output.ts';

interface Options {
  out?: string;
  dialect?: string;
  check?: boolean;
  force?: boolean;
}

export function generate(program: Command): void {
  withHelp(program.command('generate'), {
    does: 'write code and documents from the contracts, offline',
    details: 'See docs/generate.md.',
    json: '{exitCode, generator, folder, files: [{path, state}], problems}',
    example: 'das generate sql shop --dialect postgres --out db/schema',
  })
    .argument('<generator>', 'typescript, zod, json-schema, sql, dbt, catalog, spark, or a folder in generators/')
    .argument(...SELECTOR)
    .option('--out <folder>', 'where to write (default: generated/<generator> in the workspace)')
    .option(
      '--dialect <name>',
      'for sql and dbt: duckdb (default), postgres, mysql, mssql, snowflake, bigquery or spark',
    )
    .option('--check', 'write nothing, and exit 7 if a file is stale, missing or left over')
    .option('--force', 'replace generated files that were edited by hand')
    .action(
      action<Options>(async ({ das, workspace, args: [name = '', ...selectors], options }) => {
        const out = options.out === undefined ? undefined : resolve(options.out);
        const report = await das.generate(workspace(), name, { ...options, selectors, out });
        const { folder, files, problems } = report;
        const count = (...states: string[]) => files.filter(({ state }) => states.includes(state)).length;
        const [current, written, removed] = [count('current'), count('missing', 'stale'), count('left_over')];
        const done = `${counted(written, 'file')} written, ${current} unchanged, ${removed} removed`;
        const summary = options.check ? `${counted(current, 'file')} up to date` : done;
        const text = problems.length ? '' : printable(`${relative('.', folder) || '.'}: ${summary}`);
        return { json: report, text, problems };
      }),
    );
}
