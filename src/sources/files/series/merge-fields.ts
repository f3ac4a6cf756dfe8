import { isDeepStrictEqual } from 'node:util';
import { type ColumnType, innermost, isNested } from '../../../model/column-type.ts';
import { commonType } from '../../../model/common-type.ts';
import { foldHeader } from '../../../model/fields.ts';
import { type Encoding, isTypedByPeople } from '../../../model/load.ts';
import type { FieldFacts } from '../../../model/source.ts';
import { RowsProfile } from '../../profile/rows-profile.ts';
import type { CellAt } from './read-values.ts';

/** One field, as each file that has it describes it. */
interface Versions {
  name: string;
  byFile: Map<number, FieldFacts>;
  /** The files in which it has a value. The others say nothing of its type. */
  filledIn: Set<number>;
}

/** Makes one description of the fields of several files, which fits them all. */
export class FieldMerger {
  readonly names: string[];
  readonly #fields: Versions[] = [];
  readonly #files: number;
  /** Of all files' values together. Needed only where the files disagree. */
  readonly #profile: RowsProfile | undefined;

  constructor(files: FieldFacts[][]) {
    this.#files = files.length;
    for (const [file, fields] of files.entries()) {
      for (const field of fields) {
        const among = (fold: (name: string) => string) =>
          this.#fields.find(({ name, byFile }) => !byFile.has(file) && fold(name) === fold(field.name));
        const known = among(String) ?? among(foldHeader);
        if (known) known.byFile.set(file, field);
        else this.#fields.push({ name: field.name, byFile: new Map([[file, field]]), filledIn: new Set() });
      }
    }
    this.names = this.#fields.map(({ name }) => name);
    if (!this.#fields.every(({ byFile }) => agree([...byFile.values()])))
      this.#profile = new RowsProfile('', this.names);
  }

  observe(cellAt: CellAt, file: number): void {
    if (!this.#profile) return;
    const cells = this.names.map((_, index) => cellAt(index));
    this.#profile.observe(cells);
    for (const [index, { filledIn }] of this.#fields.entries()) if (cells[index]) filledIn.add(file);
  }

  merge(encoding: Encoding | undefined): FieldFacts[] {
    const profiled = isTypedByPeople(encoding) ? this.#profile?.propose(true).fields : undefined;
    return this.#fields.map(({ name, byFile, filledIn }, index) => {
      const all = [...byFile.values()];
      const telling = [...byFile].flatMap(([file, field]) => (filledIn.size === 0 || filledIn.has(file) ? field : []));
      const field = reconciled(telling, profiled?.[index]);
      const isSparse = all.length < this.#files || all.some(({ properties }) => properties?.['das.sparse']);
      const markers = [...new Set([field, ...all].flatMap(({ properties }) => properties?.['das.null_values'] ?? []))];
      const properties = {
        ...field.properties,
        ...(markers.length > 0 && field.type.kind !== 'text' && { 'das.null_values': markers }),
        ...(isSparse && { 'das.sparse': true }),
      };
      const required = !isSparse && all.every((version) => version.required);
      return { ...field, name, required, properties: Object.keys(properties).length ? properties : undefined };
    });
  }
}

function agree([first, ...rest]: FieldFacts[]): boolean {
  return rest.every(({ type, properties }) => isDeepStrictEqual([type, properties], [first?.type, first?.properties]));
}

/** Structs under the same number of lists have the members of them all. */
function commonStruct(types: ColumnType[]): ColumnType | undefined {
  if (!types.every((type) => innermost(type).kind === 'struct')) return undefined;
  const members = types.flatMap((type) => (type.kind === 'struct' ? [type.members] : []));
  if (members.length === types.length) return { kind: 'struct', members: new FieldMerger(members).merge('json') };
  const element = members.length
    ? undefined
    : commonStruct(types.map((type) => (type.kind === 'list' ? type.element : type)));
  return element && { kind: 'list', element };
}

function reconciled(versions: FieldFacts[], profiled: FieldFacts | undefined): Omit<FieldFacts, 'name'> {
  const [first] = versions;
  if (first && agree(versions)) return first;
  const isScalar = versions.every(({ type }) => !isNested(type));
  const struct = commonStruct(versions.map((version) => version.type));
  if (first && struct) return { ...first, type: struct };
  if (profiled && isScalar && profiled.type.kind !== 'text') return profiled;
  const type = commonType(versions.map((version) => version.type));
  const spellings = versions.map(
    ({ properties }) => `${properties?.['das.format']} ${properties?.['das.decimal_mark']}`,
  );
  if (type?.kind === 'json') return { type };
  if (type && new Set(spellings).size === 1)
    return { ...first, type, properties: Object.assign({}, ...versions.map(({ properties }) => properties)) };
  const remark = profiled?.remark ?? 'Kept as text, because its values are not of one type or spelling in all files.';
  return { type: { kind: 'text' }, remark };
}
