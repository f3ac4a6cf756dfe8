import type { SliceFacts } from '../../../model/load.ts';
import type { Batch } from '../../../model/source.ts';
import type { FileReading } from '../format.ts';
import { readHeader } from './header.ts';
import { BLOCK_SYMBOLS, Members } from './members.ts';
import { Pieces, PieceWriter } from './pieces.ts';
import type { QvdFile } from './qvd-file.ts';
import { rowGroups } from './rows.ts';

const BATCH_BYTES = 512 * 1024;
const [DATA, SHOWN, END] = [0, 1, 2];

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

  const large = landed.filter(({ field }) => field.symbols > BLOCK_SYMBOLS);
  if (large.length > 0) {
    for await (const { first, count, places } of groups(large))
      for (const [index, some] of places.entries()) large[index]?.members.foresee(first, some.subarray(0, count));
  }

  const context = file.contextOf();
  const frame = new Pieces([
    '{"_data":{',
    '},"_shown":{',
    `}${context ? `,"_context":${JSON.stringify(context)}` : ''},"_pos":`,
  ]);
  const line = new PieceWriter();
  let [position, emitted, hasShown] = [0, 0, false];
  const flush = () => {
    const rows = position - emitted;
    emitted = position;
    return emit({ lines: line.take(), rows, lastPosition: position, progress: position / header.rows });
  };

  for await (const { first, count, places } of groups(landed)) {
    const columns = landed.map(({ members }, index) => ({ members, places: places[index] ?? new Int32Array() }));
    for (let row = 0; row < count; row++) {
      hasShown = writeRow(line, frame, columns, row) || hasShown;
      line.ascii(`${++position}}\n`);
      if (line.length >= BATCH_BYTES) await flush();
    }
    for (const { members } of large) members.release(first);
  }
  if (position > emitted) await flush();
  const facts: SliceFacts = { fields: landed.map(({ field }) => field.name), encoding: 'sql', positions: 'row' };
  return hasShown ? { ...facts, shown: true } : facts;
}

/** All of a line but its position. Gives true if it has `_shown`. */
function writeRow(line: PieceWriter, frame: Pieces, columns: { members: Members; places: Int32Array }[], row: number) {
  let shows = false;
  line.copy(frame, DATA);
  for (const { members, places } of columns) shows = members.writeValue(places[row] ?? 0, line) || shows;
  line.dropComma();
  if (shows) {
    line.copy(frame, SHOWN);
    for (const { members, places } of columns) members.writeShown(places[row] ?? 0, line);
    line.dropComma();
  }
  line.copy(frame, END);
  return shows;
}
