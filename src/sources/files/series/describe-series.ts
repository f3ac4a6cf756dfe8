import { isDeepStrictEqual } from 'node:util';
import { foldHeader } from '../../../model/fields.ts';
import type { Encoding } from '../../../model/load.ts';
import { counted, uniqueNames } from '../../../model/names.ts';
import type { FieldFacts, ResourceFacts } from '../../../model/source.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { RowsProfile } from '../../profile/rows-profile.ts';
import type { DataFile } from '../format.ts';
import { commonType } from './common-type.ts';
import { Overlap } from './overlap.ts';
import { readValues } from './read-values.ts';
import type { SeriesName } from './series-name.ts';

const MOST_NOTICES = 8;

export interface Member {
  file: DataFile;
  facts: ResourceFacts;
}

/** One contract's worth of facts for files of one shape. */
export async function describeSeries(members: [Member, ...Member[]], series: SeriesName): Promise<ResourceFacts> {
  // A file with no rows says nothing of types or key.
  const [lead = members[0], ...rest] = members.filter(({ facts }) => facts.rows !== 0);
  const telling = [lead, ...rest];
  const versions = fieldVersions(telling);
  const names = versions.map(([{ name }]) => name);
  const keyOf = ({ facts }: Member) => facts.key.map(foldHeader).join();
  const key = telling.every((member) => keyOf(member) === keyOf(lead)) ? lead.facts.key : [];

  const agreed = versions.map(agreement);
  const profile = agreed.includes(undefined) ? new RowsProfile(series.stem, names) : undefined;
  const overlap = new Overlap(
    names.length,
    key.map((field) => names.indexOf(field)),
  );
  let encoding: Encoding | undefined;
  for (const { file, facts } of telling) {
    encoding = await readValues(file, facts.specRef, names, (cells) => {
      overlap.observe(cells);
      profile?.observe(cells);
    });
    overlap.endFile();
  }
  const profiled = encoding === 'text' ? profile?.propose(true).fields : undefined;
  const fields = versions.map((all, index): FieldFacts => {
    const field = agreed[index] ?? reconciled(all, profiled?.[index]);
    const isSparse = all.length < telling.length;
    const required = (!isSparse && all.every((version) => version.required)) || undefined;
    return {
      ...field,
      required,
      properties: isSparse ? { ...field.properties, 'das.sparse': true } : field.properties,
    };
  });

  const { files, reason, isKeyedByFile } = relation(overlap, series, key);
  const [fileField = ''] = uniqueNames(['source_file'], '', uniqueNames(names, ''));
  const other =
    files === 'parts' ? 'if each is the whole table, set das.files: snapshots' : 'if they add up, set das.files: parts';
  const total = (figure: 'rows' | 'bytes') => members.reduce((sum, { facts }) => sum + (facts[figure] ?? 0), 0);
  return {
    ...lead.facts,
    specRef: { ...commonPins(members), path: series.glob, ...(isKeyedByFile && { inject: { [fileField]: 'file' } }) },
    properties: { ...lead.facts.properties, 'das.files': files },
    fields: isKeyedByFile ? [...fields, { name: fileField, type: { kind: 'text' } }] : fields,
    key: isKeyedByFile ? [fileField, ...key] : key,
    rows: total('rows'),
    bytes: total('bytes'),
    notices: [
      `${counted(members.length, 'file')} match ${series.glob}, and are taken for ${files}: ${reason}; ${other}`,
      ...(series.isClosed
        ? ['path lists them, as a wildcard would take in other files; later ones must be added to it']
        : []),
      ...fileNotices(members),
      ...fields.flatMap(({ name, remark }) => (remark ? `${name}: ${remark}` : [])),
    ],
  };
}

/** Where the evidence is mixed, parts with the file in the key are the reading that loses no row. */
function relation(overlap: Overlap, { order }: SeriesName, key: string[]) {
  const shared = key.length ? `values of ${key.join(', ')}` : 'rows';
  const isInOrder = order === 'dates' || (order === 'numbers' && overlap.changesFew);
  if (overlap.repeatsMost && isInOrder && !overlap.restarts)
    return { files: 'snapshots', reason: `most ${shared} come again in the next file, so only the last is current` };
  if (overlap.isDisjoint)
    return { files: 'parts', reason: key.length ? `they share no ${shared}` : 'with no key, the rows of all add up' };
  if (order === 'dates' && !overlap.restarts)
    return { files: 'parts', reason: `they share few ${shared}, and on those the later file wins` };
  const reason = `they share ${shared}, but no file clearly replaces another, so the file's name is part of the key`;
  return { files: 'parts', reason, isKeyedByFile: true };
}

type Versions = [FieldFacts, ...FieldFacts[]];

/** Each field, as each file that has it describes it. */
function fieldVersions(members: Member[]): Versions[] {
  const versions: Versions[] = [];
  for (const { facts } of members) {
    const free = new Set(versions);
    for (const field of facts.fields) {
      const among = (fold: (name: string) => string) => [...free].find(([{ name }]) => fold(name) === fold(field.name));
      const known = among(String) ?? among(foldHeader);
      if (known) free.delete(known) && known.push(field);
      else versions.push([field]);
    }
  }
  return versions;
}

function agreement([first, ...rest]: Versions): FieldFacts | undefined {
  const isSame = ({ type, properties }: FieldFacts) =>
    isDeepStrictEqual([type, properties], [first.type, first.properties]);
  return rest.every(isSame) ? first : undefined;
}

/** `profiled` is what the text of all files together proposes, where their values are text. */
function reconciled(versions: Versions, profiled: FieldFacts | undefined): FieldFacts {
  const [first] = versions;
  const type = commonType(versions.map((version) => version.type));
  const properties = Object.assign({}, ...versions.map((version) => version.properties));
  if (profiled && profiled.type.kind !== 'text') return profiled;
  if (type && (!profiled || versions.every((version) => !version.properties)))
    return { ...first, type, properties: Object.keys(properties).length ? properties : undefined };
  const remark = profiled?.remark ?? 'Kept as text, because its values are not of one type or spelling in all files.';
  return { name: first.name, type: { kind: 'text' }, remark };
}

/** A sheet that is named after its month is left unnamed. A row that one file must keep is left out of none. */
function commonPins(members: Member[]): SpecRef {
  const all = members.map(({ facts }) => facts.specRef ?? {});
  const { sheet, ...pins }: SpecRef = Object.assign({}, ...all);
  if (all.some(({ totals_row }) => totals_row === 'keep') && all.some(({ totals_row }) => totals_row === 'skip'))
    delete pins.totals_row;
  return all.every((own) => own.sheet === sheet) ? { ...pins, sheet } : pins;
}

/** What each file had to say, besides its remarks on fields. */
function fileNotices(members: Member[]): string[] {
  const notices = members.flatMap(({ file, facts }) =>
    (facts.notices ?? [])
      .filter((notice) => !facts.fields.some(({ name, remark }) => notice === `${name}: ${remark}`))
      .map((notice) => `${file.name}: ${notice}`),
  );
  const more = notices.length - MOST_NOTICES;
  return more > 0 ? [...notices.slice(0, MOST_NOTICES), `and ${counted(more, 'more notice')}`] : notices;
}
