import { pathSteps } from '../../../model/json.ts';
import { failure } from '../../../model/problem.ts';
import { COMMA, JsonError, JsonScanner, OPEN_LIST, OPEN_OBJECT } from '../../records/json-scanner.ts';
import { textChunks } from '../csv/text-chunks.ts';
import type { DataFile } from '../format.ts';
import { JsonStream, LF, type Step } from './json-stream.ts';

const LINES_EXTENSION = /\.(jsonl|ndjson)(\.gz)?$/i;
/** Whatever its name: a list, objects that are indented as jq writes them, or lines that end in CR alone. */
const NOT_BY_LINE = /^(\[|\{ *\r?\n|[^\r\n]*\r\{)/;
const NULL_START = 110;

/** Takes records as `RecordWriter` does. */
export interface RecordSink {
  add(scanner: JsonScanner, start: number, position?: number, endsText?: boolean): number;
  reject(raw: string, error: string, position: number): void;
  isFull: boolean;
  flush(progress?: number): Promise<void>;
}

export async function withStream<Result>(
  file: DataFile,
  work: (stream: JsonStream, progress: () => number) => Promise<Result>,
) {
  let share = 0;
  const chunks = textChunks(file, (done) => (share = done));
  try {
    return await work(new JsonStream(chunks, file.name), () => share);
  } finally {
    await chunks.return(undefined);
  }
}

export const holdsLines = ({ name }: DataFile) => LINES_EXTENSION.test(name);

/** Sends a file's records to a sink, and says what their positions count. */
export function readRecords(file: DataFile, sink: RecordSink): Promise<'line' | 'row'> {
  const path = pathSteps(file.pins.json_path ?? '');
  return withStream(file, async (stream, progress) => {
    const flush = () => sink.flush(progress());
    await stream.fill();
    const start = stream.scanner.bytes.toString('latin1', stream.scanner.space(0));
    if (holdsLines(file) && path.length === 0 && !NOT_BY_LINE.test(start)) {
      await readLines(stream, sink, flush);
      return 'line';
    }
    do {
      if (await readAt(stream, path, sink, flush)) continue;
      throw failure('unreadable', `the JSON has nothing at ${file.pins.json_path}`, {
        place: file.name,
        help: 'check json_path in das.spec_ref',
      });
    } while ((await stream.peek()) !== undefined);
    return 'row';
  });
}

/** Each line stands by itself, so one that is no JSON costs one row. */
async function readLines(stream: JsonStream, sink: RecordSink, flush: () => Promise<void>): Promise<void> {
  for (let line = 1; !stream.isAtEnd || stream.at < stream.scanner.bytes.length; ) {
    const { bytes } = stream.scanner;
    const lineFeed = bytes.indexOf(LF, stream.at);
    if (lineFeed < 0 && !stream.isAtEnd) {
      await stream.fill();
      continue;
    }
    const end = lineFeed < 0 ? bytes.length : lineFeed;
    const scanner = new JsonScanner(bytes.subarray(stream.at, end));
    const start = scanner.space(0);
    try {
      if (start < scanner.bytes.length) sink.add(scanner, start, line, true);
    } catch (error) {
      if (!(error instanceof JsonError)) throw error;
      sink.reject(scanner.bytes.toString(), error.message, line);
    }
    stream.at = Math.min(end + 1, bytes.length);
    line++;
    if (sink.isFull) await flush();
  }
}

/** Reads one value, and in it the records at the path. False if it has no such path. */
async function readAt(
  stream: JsonStream,
  path: string[],
  sink: RecordSink,
  flush: () => Promise<void>,
): Promise<boolean> {
  const first = await stream.peek();
  const [step, ...rest] = path;
  const record: Step = (scanner, at) => sink.add(scanner, at);
  if (step === undefined && first === OPEN_LIST) {
    const nextRecord: Step = (scanner, at) => record(scanner, scanner.past(COMMA, at));
    await stream.enter(async () => {
      await stream.step(record);
      // The rest of the window needs no waiting.
      while (!sink.isFull && stream.scanner.bytes[stream.at] === COMMA && stream.tryStep(nextRecord));
      if (sink.isFull) await flush();
    });
    return true;
  }
  if (step === undefined) {
    await (first === NULL_START ? stream.skip() : stream.step(record));
    if (sink.isFull) await flush();
    return true;
  }
  let [found, index] = [false, 0];
  if (first !== OPEN_OBJECT && first !== OPEN_LIST) await stream.skip();
  else {
    await stream.enter(async (name) => {
      if ((name ?? String(index++)) !== step) await stream.skip();
      else if (await readAt(stream, rest, sink, flush)) found = true;
    });
  }
  return found;
}
