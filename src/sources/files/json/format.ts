import { counted } from '../../../model/names.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import { JsonProfile } from '../../profile/json-profile.ts';
import { OPEN_LIST, OPEN_OBJECT } from '../../records/json-scanner.ts';
import { RecordWriter } from '../../records/record-writer.ts';
import type { DataFile, FileFormat } from '../format.ts';
import type { JsonStream } from './json-stream.ts';
import { holdsLines, readRecords, withStream } from './records.ts';

/** How far below the top a list of records is looked for. */
const SEARCH_DEPTH = 4;
/** An object with more lists than this is a record, or is keyed by ids. */
const MOST_LISTS = 50;

export const format: FileFormat = {
  async tables(file) {
    const lists = holdsLines(file) ? [] : await withStream(file, findLists);
    const tables = lists.length ? lists : [undefined];
    return tables.map((steps) => {
      const pins = steps ? { json_path: spelled(steps) } : {};
      return {
        name: lists.length > 1 ? steps?.join('_') : undefined,
        pins,
        describe: async (resource) => ({
          ...(await describe({ ...file, pins: { ...file.pins, ...pins } }, resource)),
          specRef: pins,
        }),
      };
    });
  },

  async read(file, emit) {
    const writer = new RecordWriter({ fates: file.fates, injected: file.contextOf() }, emit);
    const positions = await readRecords(file, writer);
    return { ...(await writer.finish()), positions };
  },
};

const spelled = (steps: string[]) =>
  `$${steps.map((step) => (/^[\p{L}_][\p{L}\d_]*$/u.test(step) ? `.${step}` : `["${step}"]`)).join('')}`;

/** The paths of the lists of objects in a file that is one object. */
async function findLists(stream: JsonStream): Promise<string[][]> {
  const lists: string[][] = [];
  const search = async (path: string[]): Promise<void> => {
    const first = await stream.peek();
    if (first === OPEN_OBJECT && path.length < SEARCH_DEPTH)
      return stream.enter((name = '') => search([...path, name]));
    if (first !== OPEN_LIST) return stream.skip();
    let holdsObjects: boolean | undefined;
    await stream.enter(async () => {
      holdsObjects ??= (await stream.peek()) === OPEN_OBJECT;
      await stream.skip();
    });
    if (holdsObjects && lists.length <= MOST_LISTS) lists.push(path);
  };
  if ((await stream.peek()) !== OPEN_OBJECT) return [];
  await search([]);
  return (await stream.peek()) === undefined && lists.length <= MOST_LISTS ? lists : [];
}

async function describe(file: DataFile, resource: string): Promise<ResourceFacts> {
  const profile = new JsonProfile(resource);
  let rows = 0;
  let firstFault: string | undefined;
  await readRecords(file, {
    add(scanner, start, _, endsText) {
      const end = scanner.value(start);
      if (endsText) scanner.end(end);
      profile.observe(scanner.bytes.subarray(start, end));
      if (++rows > profile.records) firstFault ??= `Record ${rows} is not a JSON object`;
      return end;
    },
    reject(_, error, line) {
      rows++;
      firstFault ??= `Line ${line}: ${error}`;
    },
    isFull: false,
    flush: async () => undefined,
  });
  const { fields, ...proposal } = profile.propose();
  const notices = [
    firstFault && `${counted(rows - profile.records, 'row')} cannot be read, which will stop an ingest. ${firstFault}`,
    rows === 1 &&
      !file.pins.json_path &&
      'the file is read as one record; json_path in das.spec_ref can name a list inside it',
    ...fields.map(({ name, remark }) => remark && `${name}: ${remark}`),
  ].filter((notice) => typeof notice === 'string');
  return { kind: 'file', fields, ...proposal, rows, bytes: file.size, references: [], cursorCandidates: [], notices };
}
