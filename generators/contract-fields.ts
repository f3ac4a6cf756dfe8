import { type ColumnType, isFlat, isScalar, MAX_NESTING } from '../src/model/column-type.ts';
import { pathSteps } from '../src/model/json.ts';
import type { FieldFacts, ResourceFacts } from '../src/model/source.ts';

const JSON_TYPE = { kind: 'json' } as const;

/** A source's fields as a contract can hold them: a struct has no excluded member, is no key, and ends at the limit. */
export function storableFields({ fields, key, nestedSecrets = [] }: ResourceFacts): FieldFacts[] {
  const secrets = new Set(nestedSecrets.map((path) => JSON.stringify(pathSteps(path))));
  const storable = (type: ColumnType, path: string[], depth: number): ColumnType => {
    if (isScalar(type)) return type;
    if (depth > MAX_NESTING) return JSON_TYPE;
    if (type.kind === 'list') {
      const element = storable(type.element, path, depth + 1);
      return element.kind === 'json' && type.element.kind !== 'json' ? JSON_TYPE : { kind: 'list', element };
    }
    const members = type.members
      .filter(({ name }) => !secrets.has(JSON.stringify([...path, name])))
      .map((member) => retyped(member, storable(member.type, [...path, member.name], depth + 1)));
    return members.length ? { kind: 'struct', members } : JSON_TYPE;
  };
  return fields.map((field) => {
    if (isScalar(field.type)) return field;
    const isTyped = !isFlat(field.type) || field.properties?.['das.typed'];
    const path = field.properties?.['das.path'];
    const steps = typeof path === 'string' ? pathSteps(path) : [field.name];
    return retyped(field, isTyped && key.includes(field.name) ? JSON_TYPE : storable(field.type, steps, 1));
  });
}

/** JSON keeps only the settings that say where it is. */
function retyped(field: FieldFacts, type: ColumnType): FieldFacts {
  if (type.kind !== 'json' || field.type.kind === 'json') return { ...field, type };
  const kept = Object.entries(field.properties ?? {}).filter(([name]) => ['das.path', 'das.sparse'].includes(name));
  return { ...field, type, properties: kept.length ? Object.fromEntries(kept) : undefined };
}
