import { isUtf8 } from 'node:buffer';
import type { Column, SpecRef } from '../../../model/contract.ts';
import { failure } from '../../../model/problem.ts';
import type { Batch, ReadRequest } from '../../../model/source.ts';
import { CR, LF } from '../../delimited/split-record.ts';
import { planField, transcode } from '../../delimited/transcode.ts';
import { findHeader, type Header } from './find-header.ts';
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

export async function readCsv(file: CsvFile, emit: (batch: Batch) => Promise<void>): Promise<Header> {
  const { name, pins } = file;
  const chunks = textChunks(file.path, name, file.size, pins.encoding);
  try {
    let sample = Buffer.alloc(0);
    let final = false;
    while (!final && sample.length < SAMPLE_BYTES) {
      const next = await chunks.next();
      if (next.done) final = true;
      else sample = Buffer.concat([sample, next.value]);
    }
    if (final && sample.at(-1) !== LF && sample.at(-1) !== CR) sample = Buffer.concat([sample, Buffer.of(LF)]);
    if (sample.subarray(0, sample.indexOf(LF) + 1 || 200).includes(0)) {
      throw failure('unreadable', 'this is not CSV text: it is a binary file, or UTF-16 with no byte-order mark', {
        place: name,
        help: 'save it as CSV in UTF-8, or set `encoding: utf-16le`',
      });
    }

    const header = findHeader(sample, final, name, pins, file.columns ?? []);
    const headerBytes = sample.subarray(header.start, header.end);
    const place = (line: number) => `${name}:${line}`;
    if (!isUtf8(headerBytes))
      throw failure('unreadable', 'the text is not valid UTF-8', { place: place(header.line), help: ENCODING_HELP });
    if (header.fields.length > MAX_FIELDS) {
      throw failure('unreadable', `the header has more than the limit of ${MAX_FIELDS} fields`, {
        place: place(header.line),
      });
    }
    const fates = file.fates?.(header.fields, true);
    const layout = {
      ...header,
      fields: header.fields.map((field, index) => planField(field, fates?.[index])),
      origin: 'file' as const,
      header: header.fields.length > 1 ? headerBytes : undefined,
    };

    let bytesRead = sample.length;
    async function* body() {
      yield sample.subarray(header.end);
      for await (const chunk of chunks) {
        bytesRead += chunk.length;
        yield chunk;
      }
    }
    const job = { layout, firstPosition: header.nextLine, place, encodingHelp: ENCODING_HELP };
    await transcode(body(), job, (batch) => emit({ ...batch, progress: Math.min(1, bytesRead / file.size) }));
    return header;
  } finally {
    await chunks.return(undefined);
  }
}
