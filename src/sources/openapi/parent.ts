import type { Contract } from '../../model/contract.ts';
import type { Endpoint } from '../../model/endpoint.ts';
import { foldHeader } from '../../model/fields.ts';
import { didYouMean } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { JsonPage } from '../records/json-page.ts';

/** Without `das.endpoint`, the path is the schema's `physicalName`. */
export function endpointOf({ endpoint, physicalName }: Contract): Endpoint {
  return endpoint ?? { path: physicalName };
}

/** The contract whose records feed a child, and its field for each of the child's placeholders. */
export function parentOf(child: Contract, contracts: Contract[]) {
  const refuse = (message: string, help?: string) =>
    failure('badContract', `${child.id}: ${message}`, { place: child.file, help });
  const above = ({ endpoint }: Contract) =>
    contracts.find(({ resource }) => resource.toLowerCase() === endpoint?.parent?.resource.toLowerCase());
  const { resource = '', params = {} } = child.endpoint?.parent ?? {};
  const contract = above(child);
  if (!contract) {
    const known = contracts.map((other) => other.resource);
    throw refuse(`its parent ${resource} has no contract that can be read`, didYouMean(resource, known));
  }
  const line = new Set([child.id]);
  for (let next: Contract | undefined = contract; next; next = above(next)) {
    if (line.has(next.id)) throw refuse(`${next.resource} is its own ancestor`);
    line.add(next.id);
  }

  const fields = Object.entries(params).map(([name, given]) => {
    const named = contract.columns.find(({ name, path }) => name === given && path.length === 0);
    const field = contract.columns.some(({ fields }) => fields.includes(given)) ? given : (named?.fields[0] ?? given);
    if (hides(contract, field) && !hides(child, name)) {
      throw refuse(
        `${field} is masked or excluded in ${contract.resource}, and would land here as ${name}`,
        `mask or exclude ${name} too`,
      );
    }
    return { name, field };
  });
  return { contract, fields };
}

/** In `/orders/{id}/lines`, the lines' own `id` keeps its name, and the order's lands as `orders_id`. */
export function contextOf(
  { endpoint }: Contract,
  records: JsonPage,
  values: Record<string, string>,
): Record<string, string> {
  const landedName = (name: string) =>
    records.field(0, name) === undefined ? name : `${endpoint?.parent?.resource}_${name}`;
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [landedName(name), value]));
}

function hides({ columns, exclude }: Contract, field: string): boolean {
  const hidden = [...exclude, ...columns.flatMap(({ masked, fields }) => (masked ? fields : []))];
  return hidden.map(foldHeader).includes(foldHeader(field));
}
