import { parseType, splitMembers } from '../model/column-type.ts';
import { isSlipOf } from '../model/names.ts';
import { problem } from '../model/problem.ts';
import type { Model, Settings } from './model.ts';

type Name = keyof Settings;
type Reader<Key extends Name> = [
  read: (text: string) => NonNullable<Settings[Key]>['value'] | undefined,
  example: string,
];

const between = (least: number, most: number) => (text: string) =>
  Number(text) >= least && Number(text) <= most ? Number(text) : undefined;

/** A model's name may need quotes in SQL, and needs none here. */
const readTable = (text: string) =>
  text.replace(/^([^\s".]+)\.(\d[^\s".]*|[^\s".]+-[^\s".]*)$/, '$1."$2"') || undefined;

function readColumns(text: string) {
  const [star = '', rest = ''] = /^(\*\s*(?:,|$))?(.*)$/.exec(text)?.slice(1) ?? [];
  const columns = (rest ? splitMembers(rest) : []).map(([name, spelled]) => {
    const type = parseType(spelled);
    return type && { name, type };
  });
  return text && columns.every((column) => column !== undefined)
    ? [...(star ? ['*' as const] : []), ...columns]
    : undefined;
}

const READERS: { [Key in Name]: Reader<Key> } = {
  materialized: [
    (text) => (/^(true|table)$/i.test(text) ? true : /^(false|view)$/i.test(text) ? false : undefined),
    'true',
  ],
  fact_table: [readTable, 'silver.orders'],
  unique_key: [
    (text) => (text ? text.split(',').map((name) => name.trim().replace(/^"|"$/g, '')) : undefined),
    'id, line',
  ],
  from: [readTable, 'silver.orders'],
  columns: [readColumns, '*, total decimal(12,2)'],
  timeout: [between(0.1, 3600), '30'],
  memory_mb: [between(16, 2000), '512'],
};

const LANGUAGES: Record<'sql' | 'js', { comment: string; names: Name[] }> = {
  sql: { comment: '--', names: ['materialized', 'fact_table', 'unique_key'] },
  js: { comment: '//', names: ['from', 'columns', 'fact_table', 'unique_key', 'timeout', 'memory_mb'] },
};

/** Reads the comments of the form `name: value` that fill a line. Any other comment is prose. */
export function readSettings({
  file,
  kind,
  text,
  problems,
}: Pick<Model, 'file' | 'kind' | 'text' | 'problems'>): Settings {
  const { comment, names } = LANGUAGES[kind === 'js' ? 'js' : 'sql'];
  const setting = new RegExp(String.raw`^\s*${comment}\s*(\w+)\s*[:=](.*?)(\s${comment}.*)?$`);
  const settings: Settings = {};
  for (const [index, line] of text.split('\n').entries()) {
    const [, typed = '', written = ''] = setting.exec(line) ?? [];
    const name = names.find((known) => isSlipOf(typed.toLowerCase(), known));
    if (!name) continue;
    const [read, example] = READERS[name];
    const [value, place] = [read(written.trim()), `${file}:${index + 1}`];
    const report = (message: string) =>
      problems.push(
        problem('badModel', message, { place, help: `write it once, like ${comment} ${name}: ${example}` }),
      );
    if (name !== typed.toLowerCase()) report(`${typed} is not a setting`);
    else if (settings[name]) report(`${name} is set twice`);
    else if (value === undefined) report(`${name} cannot be "${written.trim()}"`);
    else Object.assign(settings, { [name]: { value, place } });
  }
  return settings;
}
