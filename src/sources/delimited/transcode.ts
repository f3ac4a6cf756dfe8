import { MAX_RECORD_BYTES } from '../../model/load.ts';
import { failure } from '../../model/problem.ts';
import type { Batch, FieldFate } from '../../model/source.ts';
import { type FieldPlan, type Layout, LineWriter } from './line-writer.ts';
import { CR, LF, splitRecord } from './split-record.ts';
import { recordTooLarge, requireUtf8, type TextOrigin } from './split-records.ts';

export interface Transcoding extends TextOrigin {
  layout: Layout;
  firstPosition: number;
  /** Is asked about each unusual record. */
  leavesOut?(values: (string | null)[], position: number): boolean | Promise<boolean>;
}

export function planField(name: string, fate: FieldFate = 'keep', render?: FieldPlan['render']): FieldPlan {
  return {
    name,
    drop: fate === 'drop',
    render: typeof fate === 'function' ? (text) => JSON.stringify(fate(text)) : render,
  };
}

/**
 * Streams delimited UTF-8 into batches of landing lines, and gives the position after the last. Records may be cut
 * anywhere between chunks.
 */
export async function transcode(
  chunks: AsyncIterable<Uint8Array>,
  job: Transcoding,
  emit: (batch: Batch) => Promise<void>,
): Promise<number> {
  const writer = new LineWriter(job.layout, job.firstPosition);
  let input = Buffer.alloc(0);
  let length = 0;
  let leftOver = 0;

  const flush = async () => {
    if (writer.rows > 0) await emit(writer.take());
  };
  const drain = async (final: boolean) => {
    input[length] = LF;
    writer.reserve(length);
    let start = 0;
    for (let cutOff = false; start < length && !cutOff; ) {
      const [from, position] = [start, writer.position];
      start = writer.writeOrdinary(input, start, length);
      if (start < length && !writer.isFull) {
        const record = splitRecord(input.subarray(0, length), start, job.layout, final);
        const isLeftOut = record && job.leavesOut && (await job.leavesOut(record.fields, writer.position));
        if (isLeftOut) writer.position += record.lines;
        else if (record) writer.writeRecord(record, input.subarray(start, record.end));
        start = record?.end ?? start;
        cutOff = !record;
      }
      requireUtf8(input.subarray(from, start), position, job);
      if (writer.isFull) await flush();
    }
    input.copyWithin(0, start, length);
    length = leftOver = length - start;
    if (length > MAX_RECORD_BYTES) {
      const help = job.layout.origin === 'file' ? undefined : 'leave the large field out with das.exclude';
      throw recordTooLarge(job.place(writer.position), help);
    }
  };

  for await (const chunk of chunks) {
    // Two more: a closing line break, and the sentinel.
    if (length + chunk.length + 2 > input.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (length + chunk.length + 2));
      input.copy(larger, 0, 0, length);
      input = larger;
    }
    input.set(chunk, length);
    length += chunk.length;
    // A long record is scanned again only once it has doubled, which keeps the work linear.
    if (length >= Math.min(2 * leftOver, MAX_RECORD_BYTES + 1)) await drain(false);
  }
  if (length > 0) {
    // A file may lack its last line break. A database never does, so there it is the sign of a broken stream.
    const isFile = job.layout.origin === 'file';
    if (isFile && input[length - 1] !== LF && input[length - 1] !== CR) input[length++] = LF;
    await drain(isFile);
    if (length > 0) throw failure('sourceFailed', 'the data ends inside a row', { place: job.place(writer.position) });
  }
  await flush();
  return writer.position;
}
