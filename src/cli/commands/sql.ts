import type { Command } from 'commander';
import type { QueryResult } from '../../model/warehouse.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { printable, table } from '../output.ts';

const NUMERIC = /^(\w*INT|U?INTEGER|DECIMAL.*\)|DOUBLE|FLOAT)$/;

/** Gives the text of each batch of a result in turn. Only the last may have no rows. */
type Format = (batch: QueryResult, isLast: boolean) => string;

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
        const format = options.json ? asJson() : asTable();
        let isRead = true;
        const print = async (batch: QueryResult, isLast = false) => {
          isRead &&= await new Promise((done) => process.stdout.write(format(batch, isLast), (error) => done(!error)));
          return isRead;
        };
        await print(await das.query(workspace(), query, { ...options, onRows: print }), true);
        return { json: undefined, text: '' };
      }),
    );
}

function asJson(): Format {
  let isBegun = false;
  return ({ columns, rows }, isLast) => {
    if (rows.length === 0) return isBegun ? '\n]\n' : '[]\n';
    const records = rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])));
    const items = JSON.stringify(records, null, 2).slice('['.length, -'\n]'.length);
    const opening = isBegun ? ',' : '[';
    isBegun = true;
    return `${opening}${items}${isLast ? '\n]\n' : ''}`;
  };
}

/** A column that a later batch makes wider stays so. */
function asTable(): Format {
  let widest: string[] | undefined;
  return ({ columns, rows }) => {
    const names = columns.map(({ name }) => name);
    if (names.join() === 'explain_key,explain_value')
      return rows
        .flatMap(([, plan]) =>
          String(plan)
            .split('\n')
            .map((line) => `${printable(line)}\n`),
        )
        .join('');
    const cells = rows.map((row) =>
      row.map((value) => (value === null ? 'NULL' : typeof value === 'string' ? value : JSON.stringify(value))),
    );
    const numeric = columns.map(({ type }) => NUMERIC.test(type));
    const text = `${table(widest ?? names, cells, numeric)}\n`;
    const shown = widest ? text.slice(text.indexOf('\n') + 1) : text;
    widest = (widest ?? names).map((first, index) =>
      cells.reduce((most, { [index]: cell = '' }) => (cell.length > most.length ? cell : most), first),
    );
    return shown;
  };
}
