import { foldHeader } from '../../../model/fields.ts';
import type { Encoding } from '../../../model/load.ts';
import { counted, uniqueNames } from '../../../model/names.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { remarkNotice } from '../file-facts.ts';
import type { DataFile } from '../format.ts';
import { formatOf } from '../formats.ts';
import { FieldMerger } from './merge-fields.ts';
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
  const merger = new FieldMerger(telling.map(({ facts }) => facts.fields));
  const { names } = merger;
  const keyOf = ({ facts }: Member) => facts.key.map(foldHeader).join();
  const key = telling.every((member) => keyOf(member) === keyOf(lead)) ? lead.facts.key : [];
  const overlap = new Overlap(
    names.length,
    key.map((field) => names.indexOf(field)),
  );
  let encoding: Encoding | undefined;
  for (const [index, { file, facts }] of telling.entries()) {
    encoding = await readValues(file, facts.specRef, names, (cellAt) => {
      overlap.observe(cellAt);
      merger.observe(cellAt, index);
    });
    overlap.endFile();
  }
  const together = await (await formatOf(lead.file.name)).describeTogether?.(
    telling.map(({ file }) => file),
    lead.facts.specRef ?? {},
  );
  const fields = together?.fields ?? merger.merge(encoding);

  const { files, reason, isKeyedByFile } = relation(overlap, series, key);
  const [fileField = ''] = uniqueNames(['source_file'], '', uniqueNames(names, ''));
  const other =
    files === 'parts' ? 'if each is the whole table, set das.files: snapshots' : 'if they add up, set das.files: parts';
  const total = (figure: 'rows' | 'bytes') => members.reduce((sum, { facts }) => sum + (facts[figure] ?? 0), 0);
  return {
    ...lead.facts,
    specRef: {
      ...(together?.specRef ?? commonPins(members)),
      path: series.glob,
      ...(isKeyedByFile && { inject: { [fileField]: 'file' } }),
    },
    properties: { ...lead.facts.properties, 'das.files': files },
    fields: isKeyedByFile ? [...fields, { name: fileField, type: { kind: 'text' } }] : fields,
    key: isKeyedByFile ? [fileField, ...key] : key,
    nestedSecrets: [...new Set(members.flatMap(({ facts }) => (together ?? facts).nestedSecrets ?? []))],
    rows: total('rows'),
    bytes: total('bytes'),
    notices: [
      `${counted(members.length, 'file')} match ${series.glob}, and are taken for ${files}: ${reason}; ${other}`,
      ...(series.isClosed
        ? ['path lists them, as a wildcard would take in other files; later ones must be added to it']
        : []),
      ...fileNotices(members),
      ...fields.flatMap((field) => remarkNotice(field) || []),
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

/** A sheet that is named after its month is left unnamed. Where the files disagree on totals, a person must decide. */
function commonPins(members: Member[]): SpecRef {
  const all = members.map(({ facts }) => facts.specRef ?? {});
  const { sheet, ...pins }: SpecRef = Object.assign({}, ...all);
  if (pins.merged) pins.merged = Object.assign({}, ...all.map(({ merged }) => merged));
  if (all.some(({ totals_row }) => totals_row === 'keep') && all.some(({ totals_row }) => totals_row === 'skip'))
    delete pins.totals_row;
  return all.every((own) => own.sheet === sheet) ? { ...pins, sheet } : pins;
}

/** What each file had to say, besides its remarks on fields. */
function fileNotices(members: Member[]): string[] {
  const notices = members.flatMap(({ file, facts }) =>
    (facts.notices ?? [])
      .filter((notice) => !facts.fields.some((field) => notice === remarkNotice(field)))
      .map((notice) => `${file.name}: ${notice}`),
  );
  const more = notices.length - MOST_NOTICES;
  return more > 0 ? [...notices.slice(0, MOST_NOTICES), `and ${counted(more, 'more notice')}`] : notices;
}
