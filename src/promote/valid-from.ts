import type { Contract } from '../model/contract.ts';
import type { Manifest } from '../model/load.ts';
import { failure } from '../model/problem.ts';
import { literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { extractedAt } from './promotion.ts';
import type { Input } from './scope.ts';

/** For each input, the SQL for the time that its rows are valid from, unless a column tells. */
export async function validFrom(
  warehouse: Warehouse,
  contract: Contract,
  manifest: Manifest,
  inputs: Input[],
): Promise<string[]> {
  const { loadDate } = contract;
  if (!loadDate || !('name' in loadDate) || inputs.length === 0) return inputs.map(() => extractedAt(manifest));
  const { regex, date } = loadDate.name;
  const dated = await warehouse.rows<{ name: string; time: string | null }>(`
    SELECT name, try_strptime(regexp_extract(name, ${literal(`(?i)${regex}`)}, 1), ${literal(date.strptime)})::TIMESTAMPTZ::VARCHAR AS time
    FROM unnest([${inputs.map(({ name }) => literal(name)).join(', ')}]) WITH ORDINALITY AS file(name, position) ORDER BY position`);
  return dated.map(({ name, time }) => {
    if (time !== null) return `${literal(time)}::TIMESTAMPTZ`;
    throw failure(
      'violations',
      `${contract.id}: the name ${name} holds no date like ${date.text}; nothing was promoted`,
      {
        place: contract.file,
        help: 'rename the file, or correct das.load_date',
      },
    );
  });
}
