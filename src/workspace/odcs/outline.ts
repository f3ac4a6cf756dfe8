import type { Path } from '../yaml-file.ts';

export type YamlMap = Record<string, unknown>;

export const isYamlMap = (value: unknown): value is YamlMap =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A map in a document whose shape nothing has vouched for. */
export interface Element {
  path: Path;
  keys: YamlMap;
}

/** The maps in the list under a key. Whatever else stands there is passed over. */
export function listed({ path, keys }: Element, key: string): Element[] {
  const list = keys[key];
  if (!Array.isArray(list)) return [];
  return list.flatMap((item, index) => (isYamlMap(item) ? { path: [...path, key, index], keys: item } : []));
}

export function documentOf(value: unknown): Element {
  return { path: [], keys: isYamlMap(value) ? value : {} };
}

/** What a list column holds. */
export function itemOf({ path, keys: { items } }: Element): Element[] {
  return isYamlMap(items) ? [{ path: [...path, 'items'], keys: items }] : [];
}

/** A table or column, and everything nested in it. */
export function withNested(element: Element): Element[] {
  return [element, ...[...listed(element, 'properties'), ...itemOf(element)].flatMap(withNested)];
}
