import { counted } from '../../../model/names.ts';
import { stopIfAborted } from '../../../model/problem.ts';
import type { FieldFacts, ResourceFacts } from '../../../model/source.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { keyCandidates, Uniqueness } from '../../profile/key-profile.ts';
import { TextProfile } from '../../profile/text-profile.ts';
import { type Aside, looksLikeTotals, skippedNotice } from './asides.ts';
import { type CsvFile, readCsv } from './read-csv.ts';

const COMMA = 44;
const SKIP_ASIDES: SpecRef = { units_row: 'skip', totals_row: 'skip', footnotes: 'skip' };

interface LandedLine {
  _data?: Record<string, string>;
  _error?: string;
  _pos: number;
}

/** Profiles every row, through the same reader that will land the file. */
export async function describeCsv(file: CsvFile, resource: string, signal?: AbortSignal): Promise<ResourceFacts> {
  const skipping = { ...file, pins: { ...SKIP_ASIDES, ...file.pins } };
  let columns: { name: string; profile: TextProfile; uniqueness?: Uniqueness }[] = [];
  let candidates: string[] = [];
  let [rows, unreadable] = [0, 0];
  let firstUnreadable: LandedLine | undefined;
  let firstSubtotal: number | undefined;
  const begin: CsvFile['fates'] = (fields) => {
    candidates = keyCandidates(resource, fields);
    columns = fields.map((name) => ({
      name,
      profile: new TextProfile(name),
      uniqueness: candidates.includes(name) ? new Uniqueness() : undefined,
    }));
    return [];
  };

  const read = await eachLine({ ...skipping, fates: begin }, signal, (line) => {
    rows++;
    if (!line._data) {
      unreadable++;
      firstUnreadable ??= line;
      return;
    }
    const cells = columns.map(({ name, profile, uniqueness }) => {
      const value = trimmed(line._data?.[name] ?? '');
      profile.observe(value);
      uniqueness?.observe(value);
      return value;
    });
    if (looksLikeTotals(cells)) firstSubtotal ??= line._pos;
  });

  // Total is also a company.
  const totals = read.skipped.findLast(({ kind }) => kind === 'totals_row');
  if (totals && !(await addsUp(skipping, totals, read.fields, signal))) {
    const facts = await describeCsv({ ...file, pins: { ...file.pins, totals_row: 'keep' } }, resource, signal);
    const notice = `line ${totals.line} is labelled like a totals row, but is not the sum of the rows above, so it is read as data (totals_row: keep)`;
    return { ...facts, specRef: { ...facts.specRef, totals_row: 'keep' }, notices: [notice, ...(facts.notices ?? [])] };
  }

  const evidence = new Set(columns.map(({ profile }) => profile.evidence));
  const fields = columns.map(({ name, profile }) => ({ name, ...profile.propose(evidence, read.delimiter !== COMMA) }));
  const key = candidates.find((field) => {
    const index = read.fields.indexOf(field);
    return columns[index]?.uniqueness?.holds && hasOneSpelling(fields[index]);
  });
  const notices = [
    read.headerLine > 1 && `the header is on line ${read.headerLine}; what stands above it is not read`,
    ...read.skipped.map(skippedNotice),
    firstSubtotal &&
      !file.pins.totals_row &&
      `line ${firstSubtotal} looks like a subtotal, and is read as data; das.filter can leave such rows out`,
    firstUnreadable &&
      `${counted(unreadable, 'row')} cannot be read, which will stop an ingest. Line ${firstUnreadable._pos}: ${firstUnreadable._error}`,
    ...fields.map(({ name, remark }) => remark && `${name}: ${remark}`),
  ];
  return {
    notices: notices.flatMap((notice) => notice || []),
    kind: 'file',
    specRef: { path: file.name, ...Object.fromEntries(read.skipped.map(({ kind }) => [kind, 'skip'])) },
    fields,
    key: key === undefined ? [] : [key],
    rows,
    bytes: file.size,
    references: [],
    cursorCandidates: [],
  };
}

function eachLine(file: CsvFile, signal: AbortSignal | undefined, visit: (line: LandedLine) => void) {
  return readCsv(file, async ({ lines }) => {
    stopIfAborted(signal);
    for (const line of Buffer.from(lines).toString().slice(0, -1).split('\n')) visit(JSON.parse(line));
  });
}

/** As promote trims: a line break is part of the value. */
function trimmed(value: string): string {
  return value.trim() === value ? value : value.replace(/^[ \t\u00a0]+|[ \t\u00a0]+$/g, '');
}

/** Whether values that are unique as text stay unique, and filled, once they are typed. */
function hasOneSpelling(field: FieldFacts | undefined): boolean {
  return field !== undefined && !field.properties && ['text', 'integer', 'decimal'].includes(field.type.kind);
}

/** Whether some cell of a totals row is within 1% of its column's sum, under either decimal mark. */
async function addsUp(file: CsvFile, totals: Aside, fields: string[], signal?: AbortSignal): Promise<boolean> {
  const sums = fields.flatMap((field, index) =>
    [/[^\d.-]/g, /[^\d,-]/g].map((noise) => {
      const number = (text = '') => Number(text.replace(noise, '').replace(',', '.')) || 0;
      return { field, number, stated: number(totals.cells[index]), sum: 0 };
    }),
  );
  await eachLine(file, signal, ({ _data }) => {
    for (const column of sums) column.sum += column.number(_data?.[column.field]);
  });
  return sums.some(({ stated, sum }) => Math.abs(stated - sum) < Math.abs(stated) / 100);
}
