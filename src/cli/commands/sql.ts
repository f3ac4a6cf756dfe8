import type { Command } from 'commander';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { printable, table } from '../output.ts';

export function sql(program: Command): void {
  withHelp(program.command('sql'), {
    does: 'run one read-only query on the warehouse',
    details: 'See docs/duckdb.md#das-sql.',
    json: '[{column: value}], where decimals, integers of 64 bits or more, dates and times are strings',
    example: 'das sql "SELECT * FROM das_shop.orders__current LIMIT 10"',
  })
    .argument('<query>', 'one SELECT, DESCRIBE, SHOW, SUMMARIZE or EXPLAIN, in quotes')
    .action(
      action(async ({ das, workspace, args: [query = ''], options }) => {
        const { columns, rows } = await das.query(workspace(), query, options);
        const names = columns.map(({ name }) => name);
        if (options.json)
          return {
            json: rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]]))),
            text: '',
          };
        if (names.join() === 'explain_key,explain_value')
          return {
            json: undefined,
            text: rows
              .flatMap(([, plan]) => String(plan).split('\n'))
              .map(printable)
              .join('\n'),
          };
        const cells = rows.map((row) =>
          row.map((value) => (value === null ? 'NULL' : typeof value === 'string' ? value : JSON.stringify(value))),
        );
        const numeric = columns.map(({ type }) => /^(\w*INT|U?INTEGER|DECIMAL.*\)|DOUBLE|FLOAT)$/.test(type));
        return { json: undefined, text: table(names, cells, numeric) };
      }),
    );
}
