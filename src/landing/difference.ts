import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Difference } from '../model/difference.ts';
import type { Part } from '../model/load.ts';
import { stopIfAborted } from '../model/problem.ts';
import { LineReader } from './line-reader.ts';
import { PartWriter } from './part-writer.ts';

/** A line that has waited for its twin through this many bytes of others is taken to have none. */
const WAITING_BYTES = 32 * 2 ** 20;
const BATCH_LINES = 64;

/** Past about a quarter, typing every line is faster. The share of all lines lets a block of new ones come first. */
const isHopeless = (lonely: number, seen: number, all: number) =>
  lonely > 1000 + Math.min(0.05 * all, 200_000) + 0.2 * seen;

export interface Comparing {
  /** Undefined for a part that is missing or damaged. */
  read(part: Part): Promise<Buffer | undefined>;
  /** An empty folder for the lines that differ. */
  folder: string;
  signal?: AbortSignal;
}

/** The lines of one side that have not met their twin. */
class Lonely {
  readonly parts: Part[][];
  count = 0;
  bytes = 0;
  readonly #waiting = new Map<string, { slice: number; place: string }[]>();
  readonly #path: string;

  constructor(slices: Part[][], path: string) {
    this.parts = slices.map(() => []);
    this.#path = path;
  }

  /** Takes the reader's line, and moves it on. */
  hold(record: string, line: LineReader): void {
    const copies = this.#waiting.get(record) ?? [];
    if (copies.push({ slice: line.slice, place: line.place() }) === 1) this.#waiting.set(record, copies);
    this.count++;
    this.bytes += record.length;
    line.advance();
  }

  take(record: string): boolean {
    const copies = this.#waiting.get(record);
    if (!copies) return false;
    if (copies.length === 1) this.#waiting.delete(record);
    copies.pop();
    this.count--;
    this.bytes -= record.length;
    return true;
  }

  async writeOut(): Promise<void> {
    const bySlice = this.parts.map((): string[] => []);
    for (const [record, copies] of this.#waiting)
      for (const { slice, place } of copies) bySlice[slice]?.push(record + place);
    this.#waiting.clear();
    this.bytes = 0;
    for (const [slice, parts] of this.parts.entries()) {
      const writer = new PartWriter(async (index, gzipped, rows) => {
        const key = `${this.#path}-${slice}-${parts.length + index}.jsonl.gz`;
        await writeFile(key, gzipped);
        return { key, sha256: '', bytes: gzipped.length, rows };
      });
      const lines = bySlice[slice] ?? [];
      for (let start = 0; start < lines.length; start += BATCH_LINES) {
        const batch = lines.slice(start, start + BATCH_LINES);
        await writer.write({ lines: Buffer.from(batch.join(''), 'latin1'), rows: batch.length, lastPosition: 0 });
      }
      parts.push(...(await writer.finish()).parts);
    }
  }
}

/**
 * Pairs the lines of two sets of slices whose records are the same byte for byte, and writes out the others. It is
 * fast where both come in much the same order. Some of the lines that it gives may have a twin, but none that it
 * leaves out lacks one. Undefined if they differ too much, or a part cannot be read.
 */
export async function findDifference(
  before: Part[][],
  after: Part[][],
  { read, folder, signal }: Comparing,
): Promise<Difference | undefined> {
  const all = [...before, ...after].flat().reduce((sum, { rows }) => sum + rows, 0);
  const old = new LineReader(without(before, after), read);
  const now = new LineReader(without(after, before), read);
  const departed = new Lonely(before, join(folder, 'departed'));
  const arrived = new Lonely(after, join(folder, 'arrived'));
  const writeOut = () => Promise.all([departed.writeOut(), arrived.writeOut()]);
  try {
    for (let seen = 0; !(old.isDone && now.isDone); ) {
      if (old.needsPart || now.needsPart) {
        stopIfAborted(signal);
        if (!(await (old.needsPart ? old : now).takePart())) return undefined;
        continue;
      }
      seen += 2;
      if (!old.isDone && !now.isDone && old.hasRecordOf(now)) {
        old.advance();
        now.advance();
        continue;
      }
      pairOrHold(old, departed, now, arrived);
      if (isHopeless(departed.count + arrived.count, seen, all)) return undefined;
      if (departed.bytes + arrived.bytes > WAITING_BYTES) await writeOut();
    }
  } finally {
    await Promise.all([old.settle(), now.settle()]);
  }
  await writeOut();
  return { departed: departed.parts, arrived: arrived.parts, localPath: ({ key }) => key };
}

/** A side whose line has come before on the other is behind, and moves on alone until the two are in step again. */
function pairOrHold(old: LineReader, departed: Lonely, now: LineReader, arrived: Lonely): void {
  const [was, is] = [old, now].map((side) => (side.isDone ? undefined : side.record()));
  if (is !== undefined && departed.take(is)) now.advance();
  else if (was !== undefined && arrived.take(was)) old.advance();
  else {
    if (was !== undefined) departed.hold(was, old);
    if (is !== undefined) arrived.hold(is, now);
  }
}

/** Parts with one digest pair off unread. */
function without(slices: Part[][], others: Part[][]): Part[][] {
  const spare = new Map<string, number>();
  const change = (digest: string, by: number) => spare.set(digest, (spare.get(digest) ?? 0) + by).get(digest) as number;
  for (const { sha256 } of others.flat()) change(sha256, 1);
  return slices.map((parts) => parts.filter(({ sha256 }) => change(sha256, -1) < 0));
}
