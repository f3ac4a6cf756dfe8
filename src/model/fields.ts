import type { Column } from './contract.ts';

type Fold = (name: string) => string;

const asIs: Fold = (name) => name;
const anyCase: Fold = (name) => name.normalize('NFC').toLowerCase();
const anySpacing: Fold = (name) => anyCase(name).replace(/[\s_]+/g, '');

/** A header as people retype it: any case or spacing, a hyphen for a space, and no @ before an XML attribute. */
export const foldHeader: Fold = (name) => anySpacing(name).replace(/^@|(?<=[\p{L}\p{N}])-(?=\p{L})/gu, '');

/**
 * For each column, the source's fields that it could be: none, one, or several where they tie. Closer spellings are
 * settled first, so that a column `Id` never takes the field `ID` from its own column.
 */
export function matchFields(columns: readonly Column[], fields: readonly string[], typedByPeople: boolean): string[][] {
  const matches = columns.map((): string[] => []);
  for (const fold of typedByPeople ? [asIs, anyCase, anySpacing, foldHeader] : [asIs, anyCase]) {
    if (matches.every(({ length }) => length > 0)) break;
    const claimed = new Set(matches.flat());
    const free = new Map<string, string[]>();
    for (const field of fields.filter((name) => !claimed.has(name))) {
      free.set(fold(field), [...(free.get(fold(field)) ?? []), field]);
    }
    columns.forEach((column, index) => {
      if (matches[index]?.length) return;
      matches[index] = column.fields.map((name) => free.get(fold(name))).find(Boolean) ?? [];
    });
  }
  return matches;
}
