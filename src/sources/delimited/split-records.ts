import { isUtf8 } from 'node:buffer';
import { MAX_RECORD_BYTES } from '../../model/load.ts';
import { failure } from '../../model/problem.ts';
import { type Dialect, type SplitRecord, splitRecord, withLineEnd } from './split-record.ts';

/** Small enough that a batch's strings die young. */
const BATCH_RECORDS = 500;

export interface TextOrigin {
  /** Names a line or row in an error. */
  place(position: number): string;
  /** What to do about bytes that are not UTF-8. */
  encodingHelp?: string;
}

export function requireUtf8(bytes: Buffer, firstLine: number, { place, encodingHelp }: TextOrigin): void {
  if (isUtf8(bytes)) return;
  const lines = bytes.toString('latin1').split(/\r\n?|\n/);
  const line = firstLine + lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1')));
  throw failure('unreadable', 'the text is not valid UTF-8', { place: place(line), help: encodingHelp });
}

export function recordTooLarge(place: string, help = 'look for a quote that is never closed') {
  return failure('unreadable', `this record is larger than the limit of ${MAX_RECORD_BYTES >> 20} MiB`, {
    place,
    help,
  });
}

/** A file's records as text, in batches, for what must look at every value. */
export async function* splitRecords(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  job: TextOrigin & { dialect: Dialect },
): AsyncGenerator<(SplitRecord & { line: number })[]> {
  let rest: Buffer = Buffer.alloc(0);
  let line = 1;
  function* drain(bytes: Buffer, final: boolean) {
    let start = 0;
    for (let cutOff = false; start < bytes.length && !cutOff; ) {
      const [from, firstLine, batch] = [start, line, [] as (SplitRecord & { line: number })[]];
      while (start < bytes.length && !cutOff && batch.length < BATCH_RECORDS) {
        const record = splitRecord(bytes, start, job.dialect, final);
        cutOff = !record;
        if (!record) break;
        batch.push({ fields: record.fields, end: record.end, lines: record.lines, fault: record.fault, line });
        start = record.end;
        line += record.lines;
      }
      requireUtf8(bytes.subarray(from, start), firstLine, job);
      yield batch;
    }
    rest = bytes.subarray(start);
    if (rest.length > MAX_RECORD_BYTES) throw recordTooLarge(job.place(line));
  }
  for await (const chunk of chunks) yield* drain(Buffer.concat([rest, chunk]), false);
  if (rest.length > 0) yield* drain(withLineEnd(rest), true);
}
