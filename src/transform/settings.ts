import { parseType, splitMembers } from '../model/column-type.ts';
import { isSlipOf } from '../model/names.ts';
import { problem } from '../model/problem.ts';
import { QUOTED } from '../promote/users-query.ts';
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

const LANGUAGES: Record<'sql' | 'js', { comment: string; quoted: string; names: Name[] }> = {
  sql: { comment: '--', quoted: QUOTED, names: ['materialized', 'fact_table', 'unique_key'] },
  js: {
    comment: '//',
    quoted: String.raw`(['"])(?:\\.|[^\\\n])*?\1|${'`[^`]*`'}|//.*|/\*[^]*?\*/`,
    names: ['from', 'columns', 'fact_table', 'unique_key', 'timeout', 'memory_mb'],
  },
};

/** A name, or a slip of one such as `unique key`. */
const NAMED = String.raw`(\w{3,}(?:[ -]\w+)?)\s*[:=]`;

/** Reads the comments of the form `name: value` that fill a line. A setting in any other comment is a problem. */
export function readSettings(model: Pick<Model, 'file' | 'kind' | 'text' | 'problems'>): Settings {
  const { file, kind, text, problems } = model;
  const { comment, quoted, names } = LANGUAGES[kind === 'js' ? 'js' : 'sql'];
  const setting = new RegExp(String.raw`^\s*${comment}\s*${NAMED}(.*?)(\s${comment}.*)?$`);
  // With no colon, only what cannot be a sentence counts: `unique_key id`, `materialized true`.
  const bare = String.raw`\w+_\w+(?=\s+[\w.]+(?:,\s*\w+)*\W*$)|\w+(?=\s+(?:true|table|\d+)\W*$)`;
  const stray = new RegExp(String.raw`^\W*(?:${NAMED}|(${bare}))`);
  const nameLike = (typed: string) => names.find((known) => isSlipOf(typed.toLowerCase(), known));
  const settings: Settings = {};
  const met = new Set<Name>();
  const report = (name: Name, index: number, message: string) => {
    const help = `write it once, on a line of its own, like ${comment} ${name}: ${READERS[name][1]}`;
    problems.push(problem('badModel', message, { place: `${file}:${index + 1}`, help }));
  };
  for (const [index, line] of text.split('\n').entries()) {
    const [, typed = '', written = ''] = setting.exec(line) ?? [];
    const name = nameLike(typed);
    if (!name) continue;
    met.add(name);
    const value = READERS[name][0](written.trim());
    if (name !== typed.toLowerCase()) report(name, index, `${typed} is not a setting`);
    else if (settings[name]) report(name, index, `${name} is set twice`);
    else if (value === undefined) report(name, index, `${name} cannot be "${written.trim()}"`);
    else Object.assign(settings, { [name]: { value, place: `${file}:${index + 1}` } });
  }
  for (const [index, line] of commentsOf(text, quoted).entries()) {
    const [, typed, withoutColon] = stray.exec(line) ?? [];
    const name = nameLike(typed ?? withoutColon ?? '');
    if (name && !met.has(name)) report(name, index, `${name} is in a comment that sets nothing`);
  }
  return settings;
}

/** Each line of a file, with only what stands in comments. */
function commentsOf(text: string, quoted: string): string[] {
  const kept = (token: string) => (/^(--|\/[/*])/.test(token) ? token : token.replace(/.+/g, ''));
  return (text.match(new RegExp(`${quoted}|\n`, 'g')) ?? []).map(kept).join('').split('\n');
}
