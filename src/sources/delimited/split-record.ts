export const TAB = 9;
export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const QUOTE = 34;
export const EQUALS = 61;
export const BACKSLASH = 92;

/** Exports write `="007"` so that Excel spares the zeros. A database's dump would put quotes around it. */
const SPARED = /^="([^"]*)"$/;

const NO_QUOTING = " (if the file quotes nothing, set `quote: ''` in das.spec_ref)";
const BACKSLASHES = ' (if a backslash stands before each quote in a value, set `escape: backslash` in das.spec_ref)';

/** Bytes. `quote` is -1 where nothing is quoted. */
export interface Dialect {
  delimiter: number;
  quote: number;
  /** Inside quotes, a backslash takes the meaning from a quote or another backslash. */
  hasEscapes?: boolean;
}

export interface SplitRecord {
  /** Null for an empty field with no quotes, which is how a database spells NULL. */
  fields: (string | null)[];
  /** Where the next record starts. */
  end: number;
  /** How many lines it takes up. */
  lines: number;
  /** Why it cannot be read. It then ends with its first line, so that a stray quote swallows no other row. */
  fault?: string;
}

/**
 * Reads one record of any form. Undefined if more bytes could change the result.
 * When `final`, the bytes must end with a line break.
 */
export function splitRecord(bytes: Buffer, start: number, dialect: Dialect, final: boolean): SplitRecord | undefined {
  const { delimiter, quote, hasEscapes } = dialect;
  const lineEnd = nextBreak(bytes, start);
  const line = bytes.toString('utf8', start, lineEnd);
  // Where the first line is ASCII, its bytes and characters line up, and cutting text is cheaper than decoding again.
  const asciiEnd = line.length === lineEnd - start ? lineEnd : -1;
  const fields: SplitRecord['fields'] = [];
  let lines = 1;
  let fault: string | undefined;
  let at = start;
  for (; ; at++) {
    const opening = pastSpaces(bytes, at, delimiter);
    const isQuoted = bytes[opening] === quote;
    const from = isQuoted ? opening + 1 : at;
    let to = from;
    let hasPairs = false;
    if (isQuoted) {
      for (; to < bytes.length && (bytes[to] !== quote || bytes[to + 1] === quote); to++) {
        if (bytes[to] !== quote && !(hasEscapes && bytes[to] === BACKSLASH)) continue;
        hasPairs = true;
        to++;
      }
      at = pastSpaces(bytes, to + 1, delimiter);
      if (at >= bytes.length && !final) return undefined;
      if (to >= bytes.length) fault = 'a quote is never closed';
      else if (bytes[at] !== delimiter && bytes[at] !== LF && bytes[at] !== CR) fault = 'text follows a closing quote';
      if (fault) break;
    } else {
      for (let byte = bytes[to]; byte !== delimiter && byte !== LF && byte !== CR && to < bytes.length; )
        byte = bytes[++to];
      at = to;
    }
    const text = to <= asciiEnd ? line.slice(from - start, to - start) : bytes.toString('utf8', from, to);
    if (isQuoted && to > lineEnd) lines += countLineBreaks(text);
    const spared = !isQuoted && quote === QUOTE && bytes[from] === EQUALS ? SPARED.exec(text)?.[1] : undefined;
    fields.push(spared ?? (hasPairs ? unescaped(text, dialect) : text || (isQuoted ? '' : null)));
    if (bytes[at] !== delimiter) break;
  }
  if (fault) at = lineEnd;
  if (at >= bytes.length || (bytes[at] === CR && at + 1 === bytes.length && !final)) return undefined;
  const end = at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1);
  const hint = fault && !hasEscapes && line.includes('\\"') ? BACKSLASHES : NO_QUOTING;
  return fault ? { fields: [line], end, lines: 1, fault: fault + hint } : { fields, end, lines };
}

function nextBreak(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
  return at;
}

function pastSpaces(bytes: Buffer, from: number, delimiter: number): number {
  let at = from;
  while (bytes[at] === SPACE && delimiter !== SPACE) at++;
  return at;
}

function unescaped(text: string, { quote, hasEscapes }: Dialect): string {
  const mark = String.fromCharCode(quote);
  if (hasEscapes)
    return text.replace(/\\.|(["'])\1/gs, (pair) => (pair[1] === mark || pair[1] === '\\' ? pair[1] : pair));
  return text.split(mark + mark).join(mark);
}

export function countLineBreaks(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

/** DOS programs end a file with Ctrl-Z. */
export function isBlank(field: string | null | undefined): boolean {
  return !field || field === '\x1a' || /^[ \t\u00a0]*$/.test(field);
}

export function withLineEnd(bytes: Buffer): Buffer {
  return bytes.at(-1) === LF || bytes.at(-1) === CR ? bytes : Buffer.concat([bytes, Buffer.of(LF)]);
}
