import { COLON, JsonScanner, OPEN_LIST, OPEN_OBJECT } from '../records/json-scanner.ts';
import type { Version } from './metadata/schemas.ts';

/** How v2 begins the link that stands for a value which is not expanded. */
export const DEFERRED = '{"__deferred":';
const RESULTS = '"results":';
/** An untyped object may have any names. A type stays, as it tells derived types apart. */
const CONTROL =
  /(^|@)odata\.(?!type$)|@(etag|count|(edit|read|navigation|association)Link|media[A-Z]\w+)$|^#\w+\.|^__(metadata|count)$/;
const MAY_HOLD_CONTROL = /odata\.|@\w+":|"(__|#|results")/;

/** A nested value less the protocol's members, and with an array for v2's `{ "results": [] }`. The JSON has no spaces. */
export function withoutControl(json: string, version: Version): string {
  if (!MAY_HOLD_CONTROL.test(json)) return json;
  const bytes = Buffer.from(json);
  const scanner = new JsonScanner(bytes);
  // With a character for each byte, the scanner's offsets cut it, and no piece is decoded by itself.
  const raw = bytes.toString('latin1');
  /** The new text of the value that was passed last. */
  let text = '';

  const pass = (start: number): number => {
    if (bytes[start] !== OPEN_LIST && bytes[start] !== OPEN_OBJECT) {
      const end = scanner.value(start);
      text = raw.slice(start, end);
      return end;
    }
    const isList = bytes[start] === OPEN_LIST;
    let [kept, count, isWrapper] = ['', 0, false];
    const end = scanner.items(start, (at) => {
      const valueAt = isList ? at : scanner.past(COLON, scanner.string(at));
      const label = raw.slice(at, valueAt);
      if (!isList && isControl(label)) return scanner.value(valueAt);
      const valueEnd = pass(valueAt);
      if (!isList && text.startsWith(DEFERRED)) return valueEnd;
      isWrapper = count === 0 && version < 4 && label === RESULTS && text.startsWith('[');
      kept += (count++ ? ',' : '') + label + text;
      return valueEnd;
    });
    text = isList ? `[${kept}]` : isWrapper ? kept.slice(RESULTS.length) : `{${kept}}`;
    return end;
  };
  pass(0);
  return Buffer.from(text, 'latin1').toString();
}

/** `label` is a member's quoted name and its colon. */
function isControl(label: string): boolean {
  return CONTROL.test(label.includes('\\') ? JSON.parse(label.slice(0, -1)) : label.slice(1, -2));
}
