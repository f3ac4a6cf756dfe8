import { isAscii, isUtf8 } from 'node:buffer';
import { failure } from '../../../model/problem.ts';
import { fileChunks } from '../file-chunks.ts';
import type { DataFile } from '../format.ts';

export const ENCODING_HELP =
  "a code page cannot be told from the bytes: save the file as UTF-8, or name it, as in `encoding: windows-1252`, in the source's _source.yml or the contract's das.spec_ref";

/**
 * A file's text as UTF-8, decoded as the WHATWG Encoding Standard says: by its byte-order mark, else by the label.
 * A chunk is overwritten by the next but one.
 */
export async function* textChunks(file: DataFile, onProgress?: (share: number) => void): AsyncGenerator<Uint8Array> {
  const {
    name,
    pins: { encoding: label = 'utf-8' },
  } = file;
  const { getBOMEncoding, normalizeEncoding, TextDecoder } = await import('@exodus/bytes/encoding.js');
  const declared = normalizeEncoding(label);
  if (!declared)
    throw failure('badSetting', `unknown encoding ${label}`, { help: 'use a label such as windows-1252 or utf-16le' });
  let convert: ((chunk?: Buffer) => Uint8Array) | undefined;

  for await (const chunk of fileChunks(file, onProgress)) {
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
      if (bytes && /^(windows|iso-8859)/.test(encoding)) refuseUtf8(bytes, name, encoding);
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

/** A code page takes any bytes, so its decoder would turn UTF-8's ü into Ã¼ with no complaint. */
function refuseUtf8(chunk: Buffer, name: string, encoding: string): void {
  // The chunk's ends may cut a character.
  const start = chunk.findIndex((byte) => byte < 0x80 || byte >= 0xc0);
  const forms = [chunk.subarray(start), chunk.subarray(start, chunk.findLastIndex((byte) => byte < 0x80) + 1)];
  if (!forms.some((bytes) => !isAscii(bytes) && isUtf8(bytes))) return;
  throw failure('unreadable', `the text is UTF-8, and would be garbled if read as ${encoding}`, {
    place: name,
    help: `set \`encoding: ${encoding}\` only in the das.spec_ref of the contracts that need it, or save this file with a byte-order mark`,
  });
}
