import type { Check, Subject } from '../../model/check.ts';
import { didYouMean, snakeCase } from '../../model/names.ts';
import type { Path, YamlFile } from '../yaml-file.ts';

/** What a check says, before it has its place and a name of its own. */
export type Draft = Pick<Check, 'measure'> & Partial<Pick<Check, 'percent' | 'expectations'>>;

/** Where in a contract a check stands. */
export interface Site {
  file: YamlFile;
  path: Path;
  table: string;
  /** The columns of that table, each under its name and then its source's name. */
  columns: { names: string[]; subject: Subject }[];
  /** The property that it stands under. */
  subject?: Subject;
  /** It describes what a JSON column holds. */
  isOpaque?: boolean;
}

/** A check cannot be run as it is written. */
export class Unusable extends Error {}

export const nameOf = ({ steps }: Subject) => steps.join('.').replaceAll('.[]', '[]');

/** A reference outlives the renaming of its column, since the source's name still finds it. */
export function columnAt({ columns }: Site, name: string): Subject {
  const found =
    columns.find(({ names }) => names[0] === name) ??
    columns.find(({ names }) => names.some((known) => snakeCase(known) === snakeCase(name)));
  if (found) return found.subject;
  const known = columns.map(({ subject }) => nameOf(subject));
  throw new Unusable(`${name} is not a column; ${didYouMean(name, known)}`);
}

export function entriesOf(list: unknown): Record<string, unknown>[] {
  return [list ?? []].flat().map((entry) => (typeof entry === 'object' && entry ? { ...entry } : {}));
}
