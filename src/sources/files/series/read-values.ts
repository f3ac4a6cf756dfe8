import { foldHeader } from '../../../model/fields.ts';
import type { Encoding } from '../../../model/load.ts';
import { stopIfAborted } from '../../../model/problem.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { trimmed } from '../../profile/rows-profile.ts';
import { JsonScanner } from '../../records/json-scanner.ts';
import { type RecordField, RecordFields } from '../../records/record-fields.ts';
import { RecordMembers } from '../../records/record-members.ts';
import type { DataFile } from '../format.ts';
import { formatOf } from '../formats.ts';

const DATA = '{"_data":';

/** A record's value for one of the fields asked for, as text. Of most records, only the key is ever needed. */
export type CellAt = (index: number) => string;

/** Visits a file's records as they would land. */
export async function readValues(
  file: DataFile,
  pins: SpecRef | undefined,
  fields: string[],
  visit: (cellAt: CellAt) => void,
): Promise<Encoding> {
  const byName = new Map([...fields.map(foldHeader).entries(), ...fields.entries()].map(([at, name]) => [name, at]));
  const places = new Map<RecordField, number>();
  const placeOf = (field: RecordField) => {
    let place = places.get(field);
    if (place === undefined)
      places.set(field, (place = byName.get(field.name) ?? byName.get(foldHeader(field.name)) ?? fields.length));
    return place;
  };
  const members = new RecordMembers(new RecordFields({}, Number.POSITIVE_INFINITY));
  // The last place takes the members that were not asked for.
  const memberOf = new Int32Array(fields.length + 1);

  const reading = { ...file, pins: { ...file.pins, ...pins }, columns: [], contextOf: () => undefined };
  const fates = (names: readonly string[]) => names.map(() => 'keep' as const);
  const { encoding } = await (await formatOf(file.name)).read({ ...reading, fates }, async ({ lines }) => {
    stopIfAborted(file.signal);
    const bytes = Buffer.from(lines.buffer, lines.byteOffset, lines.length);
    const scanner = new JsonScanner(bytes);
    const cellAt: CellAt = (index) => {
      const member = memberOf[index] ?? -1;
      return member < 0 ? '' : trimmed(scanner.text(members.starts[member] ?? 0, members.ends[member] ?? 0) ?? '');
    };
    for (let at = 0; at < bytes.length; at = bytes.indexOf(10, at) + 1) {
      if (!scanner.spells('_data', at + 1, at + DATA.length - 1)) continue;
      at = members.read(scanner, at + DATA.length);
      memberOf.fill(-1);
      for (let member = 0; member < members.count; member++)
        memberOf[placeOf(members.fields[member] as RecordField)] = member;
      visit(cellAt);
    }
  });
  return encoding;
}
