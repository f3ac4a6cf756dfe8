import type { Contract } from '../model/contract.ts';
import type { KeyFinder, Marks } from '../model/erasure.ts';
import type { Delivery, LoadHistory, Part, Receipt } from '../model/load.ts';
import { identifier } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { Drift } from './drift.ts';
import { digestsOf, type ErasedKeys, isErased, peppered } from './erased-keys.ts';
import { anyOf } from './expression.ts';
import { project } from './projection.ts';

const SEPARATORS = /[\s"'(),:{}[\]]+/;

/** Reads landed keys just as promote does, so that `007`, `7.0` and `7` are one integer here too. */
export function keyFinder(warehouse: Warehouse, contract: Contract, groups: ErasedKeys[]): KeyFinder {
  const readers = groups.map((erased) => {
    const { key } = erased;
    const keysOnly = { ...contract, columns: key, key, children: [], hashExclude: [], filter: undefined };
    return { erased, contract: keysOnly, drift: new Drift(keysOnly, []) };
  });
  return {
    missingField(receipt) {
      // A sweep lists the columns of the key that the contract had at its time.
      if (receipt.rows === 0 || receipt.allUnreadable || receipt.keysOnly) return undefined;
      const lacking = readers.flatMap(({ erased, drift }) =>
        erased.key.filter((column) => !drift.fieldOf(column, receipt)),
      );
      return lacking[0]?.fields[0];
    },

    async marks(receipts, localPath, onKeyless) {
      const marked = new Map<Part, Marks>();
      const parts = receipts.flatMap((receipt) => receipt.parts);
      // Each part is an input of its own, so that a row tells which one it is in.
      const inputs = receipts.flatMap((receipt) =>
        receipt.parts.map((part) => ({ receipt: { ...receipt, parts: [part] } satisfies Receipt }) as Delivery),
      );
      for (const { erased, ...reader } of parts.length > 0 ? readers : []) {
        const { sql } = project({ ...reader, columns: erased.key, inputs, history: { localPath } as LoadHistory });
        const keyless = anyOf(onKeyless ? erased.key.map(({ name }) => `${identifier(name)} IS NULL`) : []);
        const lines = await warehouse.rows<{
          part: number;
          position: string;
          keyless: boolean;
          digest: string | null;
        }>(`
          SELECT "#input" AS part, "#pos" AS position, "#error" IS NULL AND ${keyless} AS keyless,
            CASE WHEN "#error" IS NULL THEN ${peppered(erased.pepper, '"#hash"')} END AS digest
          FROM (${sql})
          WHERE CASE WHEN "#error" IS NULL THEN ${keyless} OR ${isErased(erased, '"#hash"')} ELSE "#raw" IS NOT NULL END`);
        for (const line of lines) {
          const part = parts[line.part] as Part;
          if (line.keyless) {
            onKeyless?.(part);
            continue;
          }
          const marks = marked.get(part) ?? { erased: new Map(), unparsed: new Set() };
          if (line.digest === null) marks.unparsed.add(Number(line.position));
          else marks.erased.set(Number(line.position), line.digest);
          marked.set(part, marks);
        }
      }
      return marked;
    },

    async isNamedIn(data) {
      const texts = [...new Set(textsIn(data))].map((text) => [text]);
      for (const erased of texts.length > 0 ? groups.filter(({ key }) => key.length === 1) : []) {
        const known = new Set(erased.digests);
        if ((await digestsOf(warehouse, erased, texts)).some(({ digest }) => known.has(digest))) return true;
      }
      return false;
    },
  };
}

/** A bound may be a value, or a piece of a source's query with a value in it. */
function textsIn(data: unknown): string[] {
  if (typeof data === 'object') return Object.values(data ?? {}).flatMap(textsIn);
  if (typeof data !== 'string') return typeof data === 'number' ? [String(data)] : [];
  const quoted = [...data.matchAll(/'((?:[^']|'')*)'|"([^"]*)"/g)].map(
    ([, single, double = '']) => single?.replaceAll("''", "'") ?? double,
  );
  return [data, ...quoted, ...data.split(SEPARATORS)];
}
