import { parse, stringify } from 'lossless-json';
import { foldHeader } from '../../../model/fields.ts';
import type { Encoding } from '../../../model/load.ts';
import { stopIfAborted } from '../../../model/problem.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { trimmed } from '../../profile/rows-profile.ts';
import type { DataFile } from '../format.ts';
import { formatOf } from '../formats.ts';

type Landed = { _data?: Record<string, unknown> };

/** Visits a file's records as they would land, with the values of `fields` as text. */
export async function readValues(
  file: DataFile,
  pins: SpecRef | undefined,
  fields: string[],
  visit: (cells: string[]) => void,
): Promise<Encoding> {
  const places = new Map([...fields.map(foldHeader).entries(), ...fields.entries()].map(([at, name]) => [name, at]));
  const reading = { ...file, pins: { ...file.pins, ...pins }, columns: [], contextOf: () => undefined };
  const fates = (names: readonly string[]) => names.map(() => 'keep' as const);
  const { encoding } = await (await formatOf(file.name)).read({ ...reading, fates }, async ({ lines }) => {
    stopIfAborted(file.signal);
    for (const line of Buffer.from(lines).toString().slice(0, -1).split('\n')) {
      const { _data } = (/": ?-?\d{16}/.test(line) ? parse(line) : JSON.parse(line)) as Landed;
      if (!_data) continue;
      const cells = fields.map(() => '');
      for (const [name, value] of Object.entries(_data)) {
        const at = places.get(name) ?? places.get(foldHeader(name));
        if (at !== undefined && value !== null)
          cells[at] = typeof value === 'string' ? trimmed(value) : (stringify(value) ?? '');
      }
      visit(cells);
    }
  });
  return encoding;
}
