import { readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { failure, messageOf, systemCode } from '../model/problem.ts';

export const ENCODING_HELP = 'use a label such as windows-1252 or utf-16le';

export function shownPath(root: string, path: string): string {
  return relative(root, path).split(sep).join('/') || '.';
}

/** A workspace file's text, by its byte-order mark or else as UTF-8. Undefined if there is no such file. */
export function readText(root: string, path: string): string | undefined {
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined;
    throw failure('badSyntax', `cannot read ${shownPath(root, path)}: ${messageOf(error)}`, {}, error);
  }
  return decodedText(bytes, shownPath(root, path));
}

export function decodedText(bytes: Uint8Array, name: string): string {
  const text = legacyHookDecode(bytes);
  const garbled = text.indexOf('\uFFFD');
  if (garbled < 0) return text;
  throw failure('badSyntax', 'this line is not valid UTF-8', {
    place: `${name}:${text.slice(0, garbled).split('\n').length}`,
    help: 'save the file as UTF-8',
  });
}

/** Editors and git choose the line ends, which must not change what a file says. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
