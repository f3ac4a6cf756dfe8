import { NestedSecrets } from '../../profile/nested-secrets.ts';
import { parsed } from '../json-secrets.ts';
import type { Digits } from '../open-decimal.ts';
import type { TypedColumn } from './column.ts';
import type { Texts } from './link.ts';

export const SAMPLE_ROWS = 100_000;

/** What a column holds, where its declaration does not say. */
export interface Sample extends Required<Digits> {
  /** How the server spells its empty dates. */
  blanks: Set<string>;
  secrets: NestedSecrets;
}

export const needsSample = ({ type, mayBeBlank }: TypedColumn) => !type || mayBeBlank || type.kind === 'json';

export async function sample(columns: TypedColumn[], pages: AsyncIterable<Texts[]>): Promise<Map<string, Sample>> {
  const samples = columns.map((column) => ({
    column,
    whole: 0,
    scale: 0,
    blanks: new Set<string>(),
    secrets: new NestedSecrets(),
  }));
  for await (const page of pages) {
    for (const [index, found] of samples.entries()) {
      for (const row of page) {
        const text = row[index];
        if (typeof text !== 'string') continue;
        if (!found.column.type) countDigits(text, found);
        else if (found.column.type.kind === 'json') found.secrets.observe(found.column.name, parsed(text));
        else if (text === '' || text.startsWith('0000-')) found.blanks.add(text);
      }
    }
  }
  return new Map(samples.map((found) => [found.column.name, found]));
}

function countDigits(text: string, most: Sample): void {
  const [isNumber, whole = '', fraction = '', exponent = 0] =
    /^-?0*(\d*)\.?(\d*?)0*(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  // Oracle spells its infinity ~.
  most.whole = isNumber ? Math.max(most.whole, whole.length + Number(exponent)) : Infinity;
  most.scale = Math.max(most.scale, fraction.length - Number(exponent));
}
