import { constants, inflateSync } from 'node:zlib';
import { systemCode } from '../../../model/problem.ts';

export const MAX_STREAM_MIB = 128;
/** A stream's dictionary is looked for this far before it. */
const DICTIONARY_BYTES = 1024;

/** pdf.js unpacks a stream with no limit, and reads on where it does not match its checksum. */
export function faultInStreams(bytes: Buffer): 'too large' | 'damaged' | undefined {
  // Such a file opens without a password if that is empty, but its streams cannot be checked.
  if (bytes.includes('/Encrypt')) return undefined;
  for (let start = bytes.indexOf('stream'); start >= 0; start = bytes.indexOf('stream', start + 1)) {
    const before = bytes.toString('latin1', Math.max(0, start - DICTIONARY_BYTES), start);
    const dictionary = before.slice(before.lastIndexOf(' obj') + 1);
    const isPacked = /\/Filter\s*(\/FlateDecode|\[\s*\/FlateDecode)\b.*>>\s*$/s.test(dictionary);
    if (!isPacked || /\/Image\b|stream/.test(dictionary)) continue;
    const from = start + 'stream'.length + (bytes.toString('latin1', start + 6, start + 8) === '\r\n' ? 2 : 1);
    if (bytes.subarray(from, from + 16).includes('endstream')) continue;
    try {
      const options = { maxOutputLength: MAX_STREAM_MIB * 2 ** 20, finishFlush: constants.Z_SYNC_FLUSH };
      inflateSync(bytes.subarray(from), options);
    } catch (error) {
      return systemCode(error) === 'ERR_BUFFER_TOO_LARGE' ? 'too large' : 'damaged';
    }
  }
  return undefined;
}
