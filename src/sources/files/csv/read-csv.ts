import { isUtf8 } from 'node:buffer';
import type { Column } from '../../../model/contract.ts';
import { failure } from '../../../model/problem.ts';
import type { Batch, ReadRequest } from '../../../model/source.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { CR, countLineBreaks, LF } from '../../delimited/split-record.ts';
import { planField, transcode } from '../../delimited/transcode.ts';
import { ASIDES, type Aside, FOOTER_BYTES, findFooter, findUnits } from './asides.ts';
import { findHeader } from './find-header.ts';
import { nameFields } from './name-fields.ts';
import { ENCODING_HELP, textChunks } from './text-chunks.ts';

/** The header must end within this much of the file. */
const SAMPLE_BYTES = 1024 * 1024;
const MAX_FIELDS = 20_000;

export interface CsvFile {
  path: string;
  name: string;
  size: number;
  pins: SpecRef;
  columns?: readonly Column[];
  fates?: ReadRequest['fates'];
}

export interface CsvFacts {
  fields: string[];
  delimiter: number;
  headerLine: number;
  skipped: Aside[];
}

export async function readCsv(file: CsvFile, emit: (batch: Batch) => Promise<void>): Promise<CsvFacts> {
  const { name, pins } = file;
  const place = (line: number) => `${name}:${line}`;
  const chunks = textChunks(file.path, name, file.size, pins.encoding);
  try {
    const { sample, final } = await readSample(chunks, name);
    const table = findHeader(sample, final, name, pins, file.columns ?? []);
    const { dialect, header } = table;
    const headerBytes = sample.subarray(header.start, header.end);
    if (!isUtf8(headerBytes))
      throw failure('unreadable', 'the text is not valid UTF-8', { place: place(header.line), help: ENCODING_HELP });
    if (header.span > MAX_FIELDS) {
      throw failure('unreadable', `the header has more than the limit of ${MAX_FIELDS} fields`, {
        place: place(header.line),
      });
    }
    const { fields, padding } = nameFields(table);
    const fates = file.fates?.(fields, true);
    const layout = {
      ...dialect,
      fields: fields.map((field, index) => planField(field, fates?.[index])),
      padding,
      origin: 'file' as const,
      header: fields.length > 1 ? Buffer.from(headerBytes.toString().replace(/[\r\n]+$/, '')) : undefined,
      padShortRows: pins.short_rows === 'pad',
    };

    const skipped: Aside[] = [];
    const skip = (aside: Aside) => {
      if (pins[aside.kind] !== 'skip') throw undecided(aside, place(aside.line));
      skipped.push(aside);
    };
    const units = pins.units_row === 'keep' ? undefined : findUnits(table);
    if (units) skip({ kind: 'units_row', line: units.line, cells: units.cells });

    let bytesRead = sample.length;
    let tail = sample.subarray((units ?? header).end);
    let footer: ReturnType<typeof findFooter> = [];
    // Runs one chunk behind, so that the file's end is seen before it is passed on.
    async function* body() {
      for await (const chunk of chunks) {
        bytesRead += chunk.length;
        if (chunk.length >= FOOTER_BYTES) yield tail;
        tail = chunk.length >= FOOTER_BYTES ? asBuffer(chunk) : Buffer.concat([tail, chunk]);
      }
      tail = withLineEnd(tail);
      footer = findFooter(tail, dialect, fields.length);
      footer = footer.slice(footer.findLastIndex(({ kind }) => pins[kind] === 'keep') + 1);
      yield tail.subarray(0, footer[0]?.start);
    }
    const job = { layout, firstPosition: (units ?? header).nextLine, place, encodingHelp: ENCODING_HELP };
    const nextLine = await transcode(body(), job, (batch) =>
      emit({ ...batch, progress: Math.min(1, bytesRead / file.size) }),
    );
    for (const { kind, cells, start } of footer)
      skip({ kind, cells, line: nextLine + countLineBreaks(tail.toString('latin1', footer[0]?.start, start)) });
    return { fields, delimiter: dialect.delimiter, headerLine: header.line, skipped };
  } finally {
    await chunks.return(undefined);
  }
}

async function readSample(chunks: AsyncIterator<Uint8Array>, name: string) {
  let sample: Buffer = Buffer.alloc(0);
  let final = false;
  while (!final && sample.length < SAMPLE_BYTES) {
    const next = await chunks.next();
    if (next.done) final = true;
    else sample = Buffer.concat([sample, next.value]);
  }
  if (final) sample = withLineEnd(sample);
  if (sample.subarray(0, sample.indexOf(LF) + 1 || 200).includes(0)) {
    throw failure('unreadable', 'this is not CSV text: it is a binary file, or UTF-16 with no byte-order mark', {
      place: name,
      help: 'save it as CSV in UTF-8, or set `encoding: utf-16le`',
    });
  }
  return { sample, final };
}

function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}

function withLineEnd(bytes: Buffer): Buffer {
  return bytes.at(-1) === LF || bytes.at(-1) === CR ? bytes : Buffer.concat([bytes, Buffer.of(LF)]);
}

function undecided({ kind }: Aside, place: string) {
  return failure('unreadable', `this line looks like ${ASIDES[kind]}, not data; nothing was landed`, {
    place,
    help: `in the contract's das.spec_ref, set \`${kind}: skip\` to leave it out, or \`${kind}: keep\` if it is data`,
  });
}
