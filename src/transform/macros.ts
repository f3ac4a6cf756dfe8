import { QUOTED, type QueryFacts } from '../promote/users-query.ts';

const NAME = 'uuid_v5';

/** RFC 9562, section 5.5: SHA-1 over the namespace's bytes and the name, with the version and the variant set. */
const STEPS = [
  `sha1(unhex(replace("#v"[1]::UUID::VARCHAR, '-', '')) || encode("#v"[2]::VARCHAR))`,
  `("#v"[1:12] || '5' || "#v"[14:16] || '89ab89ab89ab89ab'[strpos('0123456789abcdef', "#v"[17])] || "#v"[18:32])::UUID`,
];

const BEFORE = `${'list_transform('.repeat(STEPS.length)}[row`;
const AFTER = `]${STEPS.map((step) => `, lambda "#v": ${step})`).join('')}[1]`;

export const misusedMacro = ({ calls }: QueryFacts) => calls.find(({ name, arity }) => name === NAME && arity !== 2);

/**
 * Writes each `uuid_v5(namespace, name)` out, on the lines that it stood on. A stored macro would be missing from a
 * lake, and from whatever else reads the view.
 */
export function withMacros({ text, calls }: QueryFacts): string {
  const bytes = Buffer.from(text);
  const edits = calls
    .filter(({ name }) => name === NAME)
    .flatMap(({ start }) => {
      const [open, end] = bracketsAfter(bytes, start);
      return [
        { from: start, to: open, put: BEFORE },
        { from: end, to: end, put: AFTER },
      ];
    });
  // DuckDB's tree has an expression twice where it rewrites one, as in `CASE x WHEN`.
  const distinct = [...new Map(edits.map((edit) => [edit.from, edit])).values()].sort((a, b) => a.from - b.from);
  const pieces = distinct.map(
    ({ from, put }, index) => bytes.toString('utf8', distinct[index - 1]?.to ?? 0, from) + put,
  );
  return pieces.join('') + bytes.toString('utf8', distinct.at(-1)?.to ?? 0);
}

/** Where the first bracket opens, and where it has closed. */
function bracketsAfter(bytes: Buffer, start: number): [open: number, end: number] {
  const opened: number[] = [];
  for (const { 0: token, index } of bytes.toString('latin1', start).matchAll(new RegExp(`${QUOTED}|[()]`, 'g'))) {
    if (token === '(') opened.push(start + index);
    const open = token === ')' ? opened.pop() : undefined;
    if (open !== undefined && opened.length === 0) return [open, start + index + 1];
  }
  throw new Error('a call that DuckDB has parsed has no brackets');
}
