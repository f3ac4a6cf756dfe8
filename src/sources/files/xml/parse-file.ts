import { stopIfAborted } from '../../../model/problem.ts';
import { textChunks } from '../csv/text-chunks.ts';
import { fileChunks } from '../file-chunks.ts';
import type { DataFile } from '../format.ts';
import { type XmlHandler, XmlParser } from './xml-parser.ts';

/** Longer strings would skip the young generation, and be slow to collect. */
const PIECE_BYTES = 32 * 1024;
const DECLARATION = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)/;

/** A declaration that can be read a byte at a time is not in UTF-16, whatever it says; .NET often writes one. */
async function declaredEncoding(file: DataFile): Promise<string | undefined> {
  for await (const chunk of fileChunks(file)) {
    const label = DECLARATION.exec(chunk.toString('latin1', 0, 256))?.[1];
    return /^utf-?16/i.test(label ?? '') ? undefined : label;
  }
  return undefined;
}

export async function parseFile(file: DataFile, handler: XmlHandler, afterChunk?: (progress: number) => Promise<void>) {
  const pins = { encoding: file.pins.encoding ?? (await declaredEncoding(file)) };
  const parser = new XmlParser(file.name, handler);
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (bytes?: Uint8Array) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw parser.refusal(
        'the text on or after this line is not UTF-8',
        "name its encoding in the file's <?xml ?> line, or in das.spec_ref, as in `encoding: windows-1252`",
      );
    }
  };
  let progress = 0;
  for await (const chunk of textChunks({ ...file, pins }, (share) => (progress = share))) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      parser.write(decode(chunk.subarray(at, at + PIECE_BYTES)));
      await afterChunk?.(progress);
    }
    stopIfAborted(file.signal);
  }
  parser.write(decode());
  parser.end();
}
