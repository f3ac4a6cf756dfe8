import { createReadStream } from 'node:fs';
import { failure } from '../../../model/problem.ts';

const CHUNK_BYTES = 1024 * 1024;

export const ENCODING_HELP =
  "a code page cannot be told from the bytes: save the file as UTF-8, or name it, as in `encoding: windows-1252`, in the source's _source.yml or the contract's das.spec_ref";

/** A file's text as UTF-8, decoded as the WHATWG Encoding Standard says: by its byte-order mark, else by the label. */
export async function* textChunks(
  path: string,
  name: string,
  size: number,
  label = 'utf-8',
): AsyncGenerator<Uint8Array> {
  const { getBOMEncoding, normalizeEncoding, TextDecoder } = await import('@exodus/bytes/encoding.js');
  const declared = normalizeEncoding(label);
  if (!declared)
    throw failure('badSetting', `unknown encoding ${label}`, { help: 'use a label such as windows-1252 or utf-16le' });
  let convert: ((chunk?: Buffer) => Uint8Array) | undefined;

  for await (const chunk of createReadStream(path, { highWaterMark: Math.min(size + 4, CHUNK_BYTES) })) {
    if (convert) {
      yield convert(chunk);
      continue;
    }
    const marked = getBOMEncoding(chunk);
    const encoding = marked ?? declared;
    if (encoding === 'utf-8') {
      // Already what lands; the transcoder checks it, and can name the line.
      convert = (bytes = Buffer.alloc(0)) => bytes;
      yield chunk.subarray(marked ? 3 : 0);
      continue;
    }
    const decoder = new TextDecoder(encoding, { fatal: true });
    convert = (bytes) => {
      try {
        return Buffer.from(decoder.decode(bytes, { stream: bytes !== undefined }));
      } catch (error) {
        throw failure('unreadable', `the text is not valid ${encoding}`, { place: name, help: ENCODING_HELP }, error);
      }
    };
    yield convert(chunk);
  }
  if (convert) yield convert();
}
