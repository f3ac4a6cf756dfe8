import { abridged, counted } from '../../../model/names.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import { JsonProfile } from '../../profile/json-profile.ts';
import { OPEN_OBJECT } from '../../records/json-scanner.ts';
import { RecordWriter } from '../../records/record-writer.ts';
import { fileFacts } from '../file-facts.ts';
import type { DataFile, FileFormat } from '../format.ts';
import { findLists } from './find-lists.ts';
import { holdsLines, readRecords, withStream } from './records.ts';

export const format: FileFormat = {
  async tables(file) {
    const { lists = [], outside = [] } = holdsLines(file)
      ? {}
      : await withStream(file, (stream) => findLists(stream, file));
    const tables = lists.length ? lists : [undefined];
    return tables.map((steps) => {
      const pins = steps ? { json_path: spelled(steps) } : {};
      return {
        name: steps?.join('_'),
        pins,
        describe: async (resource) => ({
          ...(await describe({ ...file, pins: { ...file.pins, ...pins } }, resource, outside)),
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

async function describe(file: DataFile, resource: string, outside: string[]): Promise<ResourceFacts> {
  const profile = new JsonProfile(resource);
  let rows = 0;
  let firstFault: string | undefined;
  const isOneObject = !holdsLines(file) && (await withStream(file, (stream) => stream.peek())) === OPEN_OBJECT;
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
  return fileFacts({ ...profile.propose(), rows }, [
    firstFault && `${counted(rows - profile.records, 'row')} cannot be read, which will stop an ingest. ${firstFault}`,
    rows === 1 &&
      isOneObject &&
      !file.pins.json_path &&
      'the file is read as one record; json_path in das.spec_ref can name a list inside it',
    file.pins.json_path &&
      outside.length > 0 &&
      `took ${file.pins.json_path} for the records; these stand outside them, and are not read: ${abridged(outside)}`,
  ]);
}
