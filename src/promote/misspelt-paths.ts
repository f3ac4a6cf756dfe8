import type { Column, Contract } from '../model/contract.ts';
import { isSlipOf } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { type Problem, problem, throwIfAny } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { type Landing, landedColumn, landedRows } from './landed-rows.ts';

/** A sound path shows in a load's first rows, so only a doubtful one costs a scan. */
const FIRST_ROWS = 1000;
/** Objects that are keyed by ids have a shape each. */
const MOST_SHAPES = 10_000;

const stepsOf = ({ path }: Column) => path.filter((step) => !/^\d+$/.test(step) && step !== '#text');
const withoutDigits = (name: string) => name.replace(/\d/g, '');

/** Lists are passed through, so XML, where every element is in one, needs no rule of its own. */
const objectsIn = (values: unknown[]) =>
  values
    .flat(Infinity)
    .filter((value): value is Record<string, unknown> => typeof value === 'object' && value !== null);

/** Refuses a `das.path` with a step that no record has, where one with nearly its name is not read. It would be NULL throughout. */
export async function refuseMisspeltPaths(
  warehouse: Warehouse,
  contract: Contract,
  landing: Omit<Landing, 'columns'>,
): Promise<void> {
  const all = columnsRead(contract);
  const inputs = landing.inputs.filter(({ receipt }) => receipt.rows > 0);
  const fieldOf = ({ fields }: Column) => fields.join('\0');

  const slipsIn = async (suspects: Column[], limit = '') => {
    const columns = [...new Map(suspects.map((column) => [fieldOf(column), column])).values()];
    const encodings = [...new Set(inputs.map(({ receipt }) => receipt.encoding))];
    const rows = encodings.map((encoding) => landedRows({ ...landing, columns, inputs }, encoding));
    const structures = columns.map(landedColumn).map((text) => `TRY(json_structure(${text})::VARCHAR)`);
    const shapes = await warehouse.rows<{ nth: number; shape: string }>(`
      SELECT DISTINCT unnest(range(${columns.length}))::INTEGER AS nth, unnest([${structures.join(', ')}]) AS shape
      FROM (FROM (${rows.join(' UNION ALL ')}) ${limit}) LIMIT ${MOST_SHAPES}`);
    const slips = new Map<Column, Problem>();
    for (const [index, owner] of shapes.length < MOST_SHAPES ? columns.entries() : []) {
      const values = shapes.flatMap(({ nth, shape }) => (nth === index ? [JSON.parse(shape)] : []));
      const isOwn = (column: Column) => fieldOf(column) === fieldOf(owner);
      for (const column of suspects.filter(isOwn)) {
        const slip = slipOf(contract, column, values, all.filter(isOwn));
        if (slip) slips.set(column, slip);
      }
    }
    return slips;
  };

  const suspects = all.filter((column) => !column.sparse && !column.split && stepsOf(column).length > 0);
  if (suspects.length === 0 || inputs.length === 0) return;
  const doubtful = await slipsIn(suspects, `LIMIT ${FIRST_ROWS}`);
  if (doubtful.size > 0) throwIfAny([...(await slipsIn([...doubtful.keys()])).values()]);
}

function slipOf({ id }: Contract, column: Column, values: unknown[], siblings: Column[]): Problem | undefined {
  const steps = stepsOf(column);
  let objects = objectsIn(values);
  for (const [depth, step] of steps.entries()) {
    const names = [...new Set(objects.flatMap(Object.keys))];
    const isRead = (name: string) =>
      siblings.some((other) => stepsOf(other)[depth] === name && depth === steps.length - 1);
    const isNear = (name: string) =>
      isSlipOf(step.toLowerCase(), name.toLowerCase()) && withoutDigits(step) !== withoutDigits(name);
    const meant = names.includes(step) ? undefined : names.find((name) => isNear(name) && !isRead(name));
    if (meant !== undefined) {
      const path = [column.fields[0], ...steps.slice(0, depth + 1)].join('.');
      return problem('missingField', `${id}: the source has no field ${path}; nothing was promoted`, {
        place: column.place,
        help: `it has ${meant}: correct das.path on ${column.name}. If the source may leave it out, set das.sparse: true`,
      });
    }
    objects = objectsIn(objects.map((object) => object[step]));
  }
  return undefined;
}
