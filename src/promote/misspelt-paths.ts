import type { Column, Contract } from '../model/contract.ts';
import { isSlipOf } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { type Problem, problem, throwIfAny } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import type { Landing } from './landed-rows.ts';
import { landedShapes, objectsIn } from './landed-shapes.ts';

/** A sound path shows in a load's first rows, so only a doubtful one costs a scan. */
const FIRST_ROWS = 1000;

const stepsOf = ({ path }: Column) => path.filter((step) => !/^\d+$/.test(step) && step !== '#text');
const withoutDigits = (name: string) => name.replace(/\d/g, '');

/** Refuses a `das.path` with a step that no record has, where one with nearly its name is not read. It would be NULL throughout. */
export async function refuseMisspeltPaths(
  warehouse: Warehouse,
  contract: Contract,
  landing: Omit<Landing, 'columns'>,
): Promise<void> {
  const all = columnsRead(contract);
  const inputs = landing.inputs.filter(({ receipt }) => receipt.rows > 0);
  const fieldOf = ({ fields }: Column) => fields.join('\0');

  const slipsIn = async (suspects: Column[], firstRows?: number) => {
    const columns = [...new Map(suspects.map((column) => [fieldOf(column), column])).values()];
    const { shapes, areAll } = await landedShapes(warehouse, { ...landing, columns, inputs }, firstRows);
    const slips = new Map<Column, Problem>();
    for (const [index, owner] of areAll ? columns.entries() : []) {
      const isOwn = (column: Column) => fieldOf(column) === fieldOf(owner);
      for (const column of suspects.filter(isOwn)) {
        const slip = slipOf(contract, column, shapes[index] ?? [], all.filter(isOwn));
        if (slip) slips.set(column, slip);
      }
    }
    return slips;
  };

  const suspects = all.filter((column) => !column.sparse && !column.split && stepsOf(column).length > 0);
  if (suspects.length === 0 || inputs.length === 0) return;
  const doubtful = await slipsIn(suspects, FIRST_ROWS);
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
