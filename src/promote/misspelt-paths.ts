import type { Column, Contract } from '../model/contract.ts';
import { deliveriesOf, remembered } from '../model/deliveries.ts';
import { isPruned, type LandedLoad, rowsOf } from '../model/load.ts';
import { isSlipOf } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { type Problem, problem, throwIfAny } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { Drift } from './drift.ts';
import type { Landing } from './landed-rows.ts';
import { landedShapes, objectsIn } from './landed-shapes.ts';
import type { Resource } from './promote-load.ts';
import { findDamaged } from './verify-parts.ts';

/** A sound path shows in a load's first rows, so only a doubtful one costs a scan. */
const FIRST_ROWS = 1000;

const stepsOf = ({ path }: Column) => path.filter((step) => !/^\d+$/.test(step) && step !== '#text');
const withoutDigits = (name: string) => name.replace(/\d/g, '');

const isSuspect = (column: Column) => !column.sparse && !column.split && stepsOf(column).length > 0;

type Loaded = Omit<Landing, 'columns'>;

/** Refuses a `das.path` that would be NULL throughout a load, as it misspells a step or meets a list unawares. */
export async function refuseMisspeltPaths(warehouse: Warehouse, contract: Contract, landing: Loaded): Promise<void> {
  throwIfAny(await slipsOf(warehouse, contract, landing));
}

/** The same, before a table is built anew. A path that fits a waiting load follows a rename in the source. */
export async function refusePathsOfReplay({ warehouse, contract, history }: Resource, due: LandedLoad[]) {
  if (!columnsRead(contract).some(isSuspect)) return;
  const drift = new Drift(contract, history.loads);
  const slipsIn = async (load?: LandedLoad) => {
    const inputs = load ? deliveriesOf(load.manifest).filter(({ receipt }) => !receipt.keysOnly) : [];
    const parts = inputs.flatMap(({ receipt }) => receipt.parts);
    return history.withParts(parts, async () => {
      // A damaged part is for its load's promote to report.
      if ((await findDamaged(history, inputs)).length > 0) return [];
      return slipsOf(warehouse, contract, { inputs, drift, history });
    });
  };
  const [last, newest] = [due, remembered(history.loads)].map((loads) =>
    loads.findLast((load) => !isPruned(load) && rowsOf(load.manifest) > 0),
  );
  const slips = await slipsIn(last);
  if (slips.length > 0) throwIfAny(last?.id === newest?.id ? slips : await slipsIn(newest));
}

async function slipsOf(warehouse: Warehouse, contract: Contract, landing: Loaded): Promise<Problem[]> {
  const all = columnsRead(contract);
  const inputs = landing.inputs.filter(({ receipt }) => receipt.rows > 0);
  const passesLists = inputs.some(({ receipt }) => receipt.encoding === 'xml');
  const fieldOf = ({ fields }: Column) => fields.join('\0');

  const slipsIn = async (suspects: Column[], firstRows?: number) => {
    const columns = [...new Map(suspects.map((column) => [fieldOf(column), column])).values()];
    const { shapes, areAll } = await landedShapes(warehouse, { ...landing, columns, inputs }, firstRows);
    const slips = new Map<Column, Problem>();
    for (const [index, owner] of areAll ? columns.entries() : []) {
      const isOwn = (column: Column) => fieldOf(column) === fieldOf(owner);
      for (const column of suspects.filter(isOwn)) {
        const values = shapes[index] ?? [];
        const slip =
          slipOf(contract, column, values, all.filter(isOwn)) ??
          (passesLists ? undefined : listMet(contract, column, values));
        if (slip) slips.set(column, slip);
      }
    }
    return slips;
  };

  const suspects = all.filter(isSuspect);
  if (suspects.length === 0 || inputs.length === 0) return [];
  const doubtful = await slipsIn(suspects, FIRST_ROWS);
  return doubtful.size > 0 ? [...(await slipsIn([...doubtful.keys()])).values()] : [];
}

function listMet({ id }: Contract, column: Column, shapes: unknown[]): Problem | undefined {
  let values = shapes;
  for (const [depth, step] of column.path.entries()) {
    const lists = values.filter(Array.isArray);
    const members = objectsIn(values.filter((value) => !Array.isArray(value))).flatMap((object) =>
      Object.hasOwn(object, step) ? [object[step]] : [],
    );
    values = /^\d+$/.test(step) ? [...members, ...lists.flat()] : members;
    if (values.length > 0 || !objectsIn(lists).some((item) => Object.hasOwn(item, step))) continue;
    const list = [column.fields[0], ...column.path.slice(0, depth)].join('.');
    return problem('missingField', `${id}: ${list} is a list, so it has no field ${step}; nothing was promoted`, {
      place: column.place,
      help: `in das.path on ${column.name}, pick one item, as in ${list}[0].${step}. For all of them, make the list a das.typed column or a das.child_table`,
    });
  }
  return undefined;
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
