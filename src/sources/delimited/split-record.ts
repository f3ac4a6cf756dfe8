export const [TAB, LF, CR, SPACE] = [9, 10, 13, 32];

const NO_QUOTING = " (if the file quotes nothing, set `quote: ''` in das.spec_ref)";

/** Bytes. `quote` is -1 where nothing is quoted. */
export interface Dialect {
  delimiter: number;
  quote: number;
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
export function splitRecord(
  bytes: Buffer,
  start: number,
  { delimiter, quote }: Dialect,
  final: boolean,
): SplitRecord | undefined {
  const isBreak = (at: number) => bytes[at] === LF || bytes[at] === CR;
  const pastSpaces = (from: number) => {
    let at = from;
    while (bytes[at] === SPACE && delimiter !== SPACE) at++;
    return at;
  };
  const endAt = (at: number, record: Omit<SplitRecord, 'end'>) => {
    if (at >= bytes.length || (bytes[at] === CR && at + 1 === bytes.length && !final)) return undefined;
    return { ...record, end: at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1) };
  };
  const broken = (fault: string) => {
    let at = start;
    while (at < bytes.length && !isBreak(at)) at++;
    return endAt(at, { fields: [bytes.toString('utf8', start, at)], lines: 1, fault });
  };

  const fields: SplitRecord['fields'] = [];
  let lines = 1;
  for (let at = start; ; at++) {
    const opening = pastSpaces(at);
    if (bytes[opening] === quote) {
      let closing = bytes.indexOf(quote, opening + 1);
      while (closing >= 0 && bytes[closing + 1] === quote) closing = bytes.indexOf(quote, closing + 2);
      if (closing < 0) return final ? broken(`a quote is never closed${NO_QUOTING}`) : undefined;
      at = pastSpaces(closing + 1);
      if (at >= bytes.length) return undefined;
      if (bytes[at] !== delimiter && !isBreak(at)) return broken(`text follows a closing quote${NO_QUOTING}`);
      const mark = String.fromCharCode(quote);
      const text = bytes.toString('utf8', opening + 1, closing);
      fields.push(text.replaceAll(mark + mark, () => mark));
      lines += countLineBreaks(text);
    } else {
      const from = at;
      while (at < bytes.length && bytes[at] !== delimiter && !isBreak(at)) at++;
      fields.push(at === from ? null : bytes.toString('utf8', from, at));
    }
    if (bytes[at] !== delimiter) return endAt(at, { fields, lines });
  }
}

export function countLineBreaks(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

export function isBlank(field: string | null | undefined): boolean {
  return !field || /^[ \t\u00a0]*$/.test(field);
}

export function withLineEnd(bytes: Buffer): Buffer {
  return bytes.at(-1) === LF || bytes.at(-1) === CR ? bytes : Buffer.concat([bytes, Buffer.of(LF)]);
}
