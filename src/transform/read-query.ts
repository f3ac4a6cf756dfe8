import { problem } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { lineAt, readQuery } from '../promote/users-query.ts';
import { misusedMacro, withMacros } from './macros.ts';
import { idOf, type Model } from './model.ts';

const NAME_TABLES = 'write schema.table, as in das_shop.orders__current or silver.orders';

/** What people bring from other tools, and what to write here. */
const HABITS: [sign: RegExp, help: string][] = [
  [/\{\{\s*(ref|source|config)\s*\(|\{%/, `a model has no templates: ${NAME_TABLES}`],
  [/^\s*create\b[\w\s]*?\b(macro|function)\b/im, 'a model defines no macro: write it out, or in a model of its own'],
  [/^\s*create\s/im, 'leave out CREATE: the file names the model, and -- materialized: true makes it a table'],
  [/\bpivot\b/i, "list a PIVOT's values, as in ON year IN (2024, 2025)"],
  [/\b(from|join)\s+\w+\.(\d|\w+-\w)/i, 'quote a name that starts with a digit or has a -, as in gold."01-days"'],
];

/** Fills in a model's query and the tables that it names. `parser` need not hold any table. */
export async function readModelQuery(parser: Warehouse, model: Model): Promise<void> {
  const { file, kind, settings } = model;
  const report = (message: string, place: string, help?: string) =>
    void model.problems.push(problem('badModel', message, { place, help }));
  const read = async (sql: string, placeOf: (line?: number) => string) => {
    const facts = await readQuery(parser, sql);
    if ('refusal' in facts) {
      const help = HABITS.find(([sign]) => sign.test(sql))?.[1];
      return report(`the SQL cannot be used: ${facts.refusal}`, placeOf(facts.line), help);
    }
    const at = ({ start }: { start: number }) => placeOf(lineAt(facts.text, start));
    for (const mention of facts.outside.toSorted((a, b) => a.start - b.start)) {
      const [schema = '', table = ''] = mention.parts;
      const id = idOf({ schema, table });
      // A bare name could be a file's, and a database's name is another wherever the file is attached.
      if (mention.parts.length !== 2) report(`there is no table ${mention.parts.join('.')}`, at(mention), NAME_TABLES);
      else if (!model.mentions.has(id)) model.mentions.set(id, { value: { schema, table }, place: at(mention) });
    }
    const misused = misusedMacro(facts);
    if (misused) report('uuid_v5 takes a namespace and a name', at(misused));
    return withMacros(facts);
  };

  if (kind !== 'js') model.query = (await read(model.text, (line) => (line ? `${file}:${line}` : file))) ?? '';
  else if (settings.from)
    model.query = (await read(`FROM ${settings.from.value}`, () => settings.from?.place ?? file)) ?? '';
  else report('the row function does not say what it reads', file, 'begin it with a line like // from: silver.orders');
  const { fact_table: facts } = settings;
  if (facts) facts.value = (await read(`FROM ${facts.value}`, () => facts.place)) ?? '';
  model.reads = [...model.mentions.keys()];
}
