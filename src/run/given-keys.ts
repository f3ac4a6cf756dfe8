import { maskOf } from '../landing/field-policy.ts';
import { typeName } from '../model/column-type.ts';
import type { Contract } from '../model/contract.ts';
import { failure } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { digestsOf, type ErasedKeys } from '../promote/erased-keys.ts';

/** A value, `column=value` pairs with commas between them, or the values by column. */
export type GivenKey = string | Record<string, string>;

/** A text for each column of the key. No message here repeats one, since messages end up in logs. */
export function textsOf({ id, key }: Contract, given: GivenKey, nth: number): string[] {
  const names = key.map(({ name }) => name);
  const pairs = typeof given === 'string' ? pairsIn(given, names) : Object.entries(given);
  const texts = names.map((name) => pairs.find(([named]) => named === name)?.[1]);
  if (pairs.length === names.length && texts.every((text): text is string => typeof text === 'string' && text !== ''))
    return texts;
  throw failure('usage', `${id}: key number ${nth + 1} does not give one value for each column of the key`, {
    help: `write it as --key '${names.map((name) => `${name}=...`).join(',')}'`,
  });
}

/** A comma only ends a value where the name of a column follows. */
function pairsIn(text: string, names: string[]): [string, string][] {
  const nameAt = (piece: string) => names.find((name) => piece.trimStart().startsWith(`${name}=`));
  const pairs: [string, string][] = [];
  if (names.length === 1) return [[String(names), nameAt(text) ? text.trimStart().slice(`${names}=`.length) : text]];
  for (const piece of text.split(',')) {
    const [name, last] = [nameAt(piece), pairs.at(-1)];
    if (name !== undefined) pairs.push([name, piece.trimStart().slice(name.length + 1)]);
    else if (last) last[1] += `,${piece}`;
    else return [];
  }
  return pairs;
}

/** Each key's digests: as it is given, and as it lands where it is masked. */
export async function digestsOfGiven(
  scratch: Warehouse,
  contract: Contract,
  group: ErasedKeys,
  keys: string[][],
  secret: string | undefined,
): Promise<string[][]> {
  const plain = await digestsOf(scratch, group, keys);
  const nth = plain.findIndex(({ misfit }) => misfit !== null);
  const column = contract.key.find(({ name }) => name === plain[nth]?.misfit);
  if (column) {
    throw failure(
      'usage',
      `${contract.id}: in key number ${nth + 1}, ${column.name} is no ${typeName(column.type)}; nothing was erased`,
      {
        place: column.place,
      },
    );
  }
  const asMasked = keys.map((texts) =>
    texts.map((text, index) => (group.key[index]?.masked ? maskOf(text, secret) : text)),
  );
  const masked = await digestsOf(scratch, group, asMasked);
  return plain.map(({ digest }, index) => [digest, masked[index]?.digest ?? digest]);
}
