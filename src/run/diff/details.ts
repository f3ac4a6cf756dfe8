import { isDeepStrictEqual } from 'node:util';
import type { ShapeChange } from '../../model/evolution.ts';
import { isYamlMap } from '../../workspace/odcs/outline.ts';
import type { Path, YamlFile } from '../../workspace/yaml-file.ts';
import type { ContractChange } from './change.ts';
import { tightens } from './limits.ts';

/** Keys that only tell people something, wherever they stand. */
const PROSE =
  `apiVersion version id name description businessName businessImpact dimension tags examples synonyms context
  authoritativeDefinitions dataGranularityDescription transformDescription transformLogic transformSourceObjects
  criticalDataElement team roles support price domain tenant dataProduct contractCreatedTs info`.split(/\s+/);
/** Keys of a table or column whose effect shows in the table's shape. If it does not, they were only respelled. */
const SHAPING = ['logicalType', 'physicalType', 'primaryKey', 'primaryKeyPosition'];
const IDENTIFIERS = ['property', 'name', 'id', 'server', 'role', 'username', 'channel', 'metric'];
/** Keys that would only lengthen the name of what they hold. */
const UNNAMED = ['schema', 'properties', 'customProperties', 'logicalTypeOptions'];
const OFF_BY_DEFAULT = ['required', 'unique', 'partitioned'];
const LIMIT = /^schema\/\d+(\/properties\/\d+|\/items)+\/(required|logicalTypeOptions\/\w+)$/;
const LONGEST_VALUE = 70;

interface Side {
  value: unknown;
  path: Path;
}

const step = ({ value, path }: Side, key: string | number): Side => ({
  value: Object.hasOwn(Object(value), key) ? (value as Record<string | number, unknown>)[key] : undefined,
  path: [...path, key],
});

/** A list's items by what names them, so that moving one changes nothing. Undefined for a list of plain values. */
function byName(side: Side): Map<string, Side> | undefined {
  const { value = [] } = side;
  if (!Array.isArray(value) || !value.every(isYamlMap)) return undefined;
  const items = new Map<string, Side>();
  value.forEach((item, index) => {
    const name = String(IDENTIFIERS.map((key) => item[key]).find((text) => text !== undefined) ?? `#${index + 1}`);
    items.set(items.has(name) ? `${name} #${index + 1}` : name, step(side, index));
  });
  return items;
}

/** YAML would round a long number, and drop the zeros of 0010. */
function spelled(file: YamlFile, side: Side): unknown {
  if (typeof side.value === 'number') return file.spelling(side.path, side.value);
  return Array.isArray(side.value) ? side.value.map((_, index) => spelled(file, step(side, index))) : side.value;
}

function shown(value: unknown): string {
  const text = typeof value === 'string' && /^[\w.()+-]+$/.test(value) ? value : JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

const NOTHING: Side = { value: undefined, path: [] };

/** All that differs between two files, and that the changes to their tables' shapes do not already tell. */
export class DetailChanges {
  readonly changes: ContractChange[] = [];
  readonly #before: YamlFile;
  readonly #after: YamlFile;
  /** The columns that are told of. `undefined` stands for the table as a whole. */
  readonly #told: Set<string | undefined>;

  constructor(before: YamlFile, after: YamlFile, reshapings: ShapeChange[]) {
    [this.#before, this.#after] = [before, after];
    this.#told = new Set(reshapings.map(({ column }) => column));
    this.#maps({ value: before.value, path: [] }, { value: after.value, path: [] }, [], false);
  }

  /** `names` lead from the table down. */
  #isTold([, ...names]: string[]): boolean {
    return this.#told.has(names[0] ?? '') || this.#told.has(names.join('.').replaceAll('.items', '[]'));
  }

  #values(old: Side, now: Side, names: string[], isCosmetic: boolean): void {
    const key = String(now.path.at(-1));
    const [oldItems, newItems] = [byName(old), byName(now)];
    const isMap = ({ value }: Side) => isYamlMap(value) || (value === undefined && key === 'logicalTypeOptions');
    const [was, is] = [spelled(this.#before, old), spelled(this.#after, now)];
    if (oldItems && newItems) this.#lists(oldItems, newItems, key, names, isCosmetic);
    else if (isMap(old) && isMap(now)) this.#maps(old, now, names, isCosmetic);
    else if (!isDeepStrictEqual(was, is)) {
      const present = is === undefined ? 'is gone' : `is now ${shown(is)}`;
      const isIdle = isCosmetic || (OFF_BY_DEFAULT.includes(key) && !was && !is);
      const isTighter = LIMIT.test(now.path.join('/')) && tightens(key, was, is);
      this.changes.push({
        impact: isIdle ? 'cosmetic' : isTighter ? 'breaking' : 'compatible',
        text: `${names.join('.') || key} ${was === undefined ? '' : `was ${shown(was)}, and `}${present}`,
      });
    }
  }

  #maps(old: Side, now: Side, names: string[], isCosmetic: boolean): void {
    const isElement = /^schema\/\d+(\/properties\/\d+|\/items)*$/.test(now.path.join('/'));
    // Inside a setting's value, the keys are not those of ODCS.
    const isFree = now.path.slice(0, -2).includes('customProperties') || now.path.includes('arguments');
    for (const key of new Set([old, now].flatMap(({ value }) => Object.keys(value ?? {})))) {
      const isShaping = isElement && SHAPING.includes(key);
      if (isShaping && (key.startsWith('primaryKey') ? this.#told.has(undefined) : this.#isTold(names))) continue;
      if (key === (isElement ? 'name' : now.path.length === 0 && 'version')) continue;
      const isUnnamed = key === 'value' ? now.path.at(-2) === 'customProperties' : !isFree && UNNAMED.includes(key);
      const isProse = isShaping || (!isFree && PROSE.includes(key));
      this.#values(step(old, key), step(now, key), isUnnamed ? names : [...names, key], isCosmetic || isProse);
    }
  }

  #lists(old: Map<string, Side>, now: Map<string, Side>, key: string, names: string[], isCosmetic: boolean): void {
    const isOneTable = key === 'schema' && old.size === 1 && now.size === 1;
    for (const name of new Set([...now.keys(), ...(isOneTable ? [] : old.keys())])) {
      const [was, is] = [isOneTable ? [...old.values()][0] : old.get(name), now.get(name)];
      const own = [...names, name];
      const isSetting = key === 'customProperties';
      const isIdle = isCosmetic || (isSetting && !name.startsWith('das.'));
      const content = (side?: Side) => (side && isSetting ? step(side, 'value') : (side ?? NOTHING));
      const isTold = key === 'schema' || (key === 'properties' && this.#isTold(own));
      if (name === 'das.hash_exclude' && this.#told.has(undefined)) continue;
      if (was && is) this.#maps(was, is, own, isIdle);
      else if (!isTold) this.#values(content(was), content(is), own, isIdle);
    }
  }
}
