import { posix } from 'node:path';
import { columnAt, type Draft, nameOf, type Site, Unusable } from './draft.ts';

/** `orders.id`, or `[file#]/schema/orders/properties/id`. A property's own needs no table. */
function parseReference(text: unknown): { file?: string; table: string; column: string } {
  const [, file, reference = ''] = /^(?:(.*)#)?\/?(.*)$/s.exec(String(text)) ?? [];
  const [, table, column] =
    /^schema\/([^/]+)\/properties\/([^/]+)$/.exec(reference) ?? /^(.+)\.([^.]+)$/.exec(reference) ?? [];
  if (table === undefined || column === undefined) throw new Unusable(`${text} is not written as table.column`);
  return { file, table, column };
}

export function readRelationship(site: Site, entry: Record<string, unknown>, ids: Map<string, string>): Draft {
  const ends = (given: unknown) => [given ?? []].flat().map(parseReference);
  const own = entry.from === undefined && site.subject ? [site.subject] : undefined;
  const from = own ?? ends(entry.from).map(({ column }) => columnAt(site, ids.get(column) ?? column));
  const to = ends(entry.to);
  const [target] = to;
  if (!target || from.length !== to.length) throw new Unusable('from and to must name as many columns as each other');
  if (from.some(({ steps }) => steps.length > 1)) throw new Unusable('it starts inside a column');
  if (to.some(({ file, table }) => file !== target.file || table !== target.table))
    throw new Unusable('it leads to more than one table');
  if (target.file?.includes('://'))
    return { measure: { metric: 'none', reason: 'it leads out of the workspace', isFault: false } };
  const file = target.file && posix.join(posix.dirname(site.file.name.replaceAll('\\', '/')), target.file);
  const { table } = target;
  return {
    measure: { metric: 'relationship', from: from.map(nameOf), file, table, to: to.map(({ column }) => column) },
  };
}
