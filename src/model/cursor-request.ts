import type { Contract } from './contract.ts';

/** A cursor's share of `Source.asks`. It is part of stored fingerprints, so a change here forces complete reads. */
export function cursorRequest({ cursor, key, columns }: Contract): object | undefined {
  return (
    cursor && {
      field: cursor.column.fields[0],
      initial: cursor.initial,
      key: key.map(({ fields }) => fields[0]),
      // A new field moves no cursor, so only a complete read fills it for the older rows.
      fields: columns.map(({ fields }) => fields[0]).sort(),
    }
  );
}
