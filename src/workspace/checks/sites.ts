import type { Subject } from '../../model/check.ts';
import type { Column } from '../../model/contract.ts';
import type { Path, YamlFile } from '../yaml-file.ts';
import { entriesOf, type Site } from './draft.ts';

type Entry = Record<string, unknown>;

/** A subject holds only what a check needs, since a failed load remembers its checks by their fingerprint. */
function subjectOf({ type, reading, classified }: Column, ...steps: Subject['steps']): Subject {
  return { steps, column: { type, reading, classified } };
}

export function tableSite(file: YamlFile, path: Path, table: string, all: Column[]): Site {
  const columns = all
    .filter(({ split }) => !split)
    .map((column) => ({ names: [column.name, ...column.fields], subject: subjectOf(column, column.name) }));
  return { file, path, table, columns };
}

/** Every property below `owner` and then `owner` itself, each with the table and the value that it describes. */
export function* sitesIn(site: Site, owner: Entry, column: Partial<Column> = {}): Generator<[Site, Entry]> {
  const inside = (inner: Column | undefined, step: string, ...path: Path): Site => {
    const at = { ...site, path: [...site.path, ...path] };
    if (!inner) return { ...at, isOpaque: true };
    if (inner.split && inner.item)
      return tableSite(site.file, at.path, inner.split.table, inner.item.members ?? [inner.item]);
    // The items of a split list are the rows of its table.
    if (column.split) return { ...at, subject: inner.members ? undefined : subjectOf(inner, inner.name) };
    return { ...at, subject: subjectOf(inner, ...([...(site.subject?.steps ?? []), step] as Subject['steps'])) };
  };
  for (const [index, property] of entriesOf(owner.properties).entries()) {
    const member = column.members?.[index];
    yield* sitesIn(inside(member, member?.name ?? '', 'properties', index), property, member);
  }
  const [items] = entriesOf(owner.items);
  const plain = column.type?.kind === 'list' ? ({ ...column, type: column.type.element } as Column) : undefined;
  if (items) yield* sitesIn(inside(column.item ?? plain, '[]', 'items'), items, column.item);
  yield [site, owner];
}
