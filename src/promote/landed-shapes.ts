import type { Warehouse } from '../model/warehouse.ts';
import { type Landing, landedColumn, landedRows } from './landed-rows.ts';

/** Objects that are keyed by ids have a shape each. */
const MOST_SHAPES = 10_000;

/** Lists are passed through, so XML, where every element is in one, needs no rule of its own. */
export const objectsIn = (values: unknown[]) =>
  values
    .flat(Infinity)
    .filter((value): value is Record<string, unknown> => typeof value === 'object' && value !== null);

/** For each column, the structures of its landed JSON. Only where `areAll` does a name that is not seen prove absent. */
export async function landedShapes(warehouse: Warehouse, landing: Landing, firstRows?: number) {
  const { columns, inputs } = landing;
  const encodings = [...new Set(inputs.map(({ receipt }) => receipt.encoding))];
  const rows = encodings.map((encoding) => landedRows(landing, encoding)).join(' UNION ALL ');
  const structures = columns.map(landedColumn).map((text) => `TRY(json_structure(${text})::VARCHAR)`);
  const found = await warehouse.rows<{ nth: number; shape: string }>(`
    SELECT DISTINCT unnest(range(${columns.length}))::INTEGER AS nth, unnest([${structures.join(', ')}]) AS shape
    FROM (${firstRows ? `FROM (${rows}) LIMIT ${firstRows}` : rows}) LIMIT ${MOST_SHAPES}`);
  const shapes = columns.map((_, index): unknown[] =>
    found.flatMap(({ nth, shape }) => (nth === index ? [JSON.parse(shape)] : [])),
  );
  return { shapes, areAll: found.length < MOST_SHAPES };
}
