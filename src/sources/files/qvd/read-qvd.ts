import type { SliceFacts } from '../../../model/load.ts';
import type { Batch } from '../../../model/source.ts';
import { CLOSE_OBJECT, OPEN_OBJECT } from '../../records/json-scanner.ts';
import { LineBuffer } from '../../records/line-buffer.ts';
import type { FileReading } from '../format.ts';
import { readHeader } from './header.ts';
import { Members } from './members.ts';
import type { QvdFile } from './qvd-file.ts';
import { rowGroups } from './rows.ts';

export async function readQvd(qvd: QvdFile, file: FileReading, emit: (batch: Batch) => Promise<void>) {
  const header = readHeader(qvd);
  const fates = file.fates(
    header.fields.map(({ name }) => name),
    false,
  );
  const landed = header.fields.flatMap((field, index) =>
    fates[index] === 'drop' ? [] : { field, members: new Members(qvd, field, fates[index]) },
  );
  const groups = (some: typeof landed) =>
    rowGroups(
      qvd,
      header,
      some.map(({ field }) => field),
      file.signal,
    );

  const large = landed.filter(({ members }) => members.hasSeveralBlocks);
  if (large.length > 0) {
    for await (const { first, places } of groups(large))
      for (const [index, some] of places.entries()) large[index]?.members.foresee(first, some);
  }

  const context = file.contextOf();
  const suffix = context && Buffer.from(`,"_context":${JSON.stringify(context)}`);
  const lines = new LineBuffer(emit);
  let hasShown = false;
  for await (const { first, count, places } of groups(landed)) {
    const columns = landed.map(({ members }, index) => ({ members, places: places[index] ?? new Int32Array() }));
    for (let row = 0; row < count; row++) {
      lines.begin();
      hasShown = writeRow(lines, columns, row) || hasShown;
      if (suffix) lines.copy(suffix);
      lines.end(first + row + 1);
      if (lines.isFull) await lines.flush(lines.lastPosition / header.rows);
    }
    for (const { members } of large) members.release(first);
  }
  await lines.flush(1);
  const facts: SliceFacts = { fields: landed.map(({ field }) => field.name), encoding: 'sql', positions: 'row' };
  return hasShown ? { ...facts, shown: true } : facts;
}

/** Gives true if the row has `_shown`. */
function writeRow(line: LineBuffer, columns: { members: Members; places: Int32Array }[], row: number): boolean {
  let shows = false;
  let isFirst = true;
  line.byte(OPEN_OBJECT);
  for (const { members, places } of columns) {
    shows = members.writeValue(places[row] ?? 0, line, isFirst) || shows;
    isFirst = false;
  }
  if (shows) {
    line.ascii('},"_shown":{');
    isFirst = true;
    for (const { members, places } of columns) if (members.writeShown(places[row] ?? 0, line, isFirst)) isFirst = false;
  }
  line.byte(CLOSE_OBJECT);
  return shows;
}
