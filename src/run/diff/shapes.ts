import { parseType, typeName } from '../../model/column-type.ts';
import type { Contract } from '../../model/contract.ts';
import { requiredOf, type Shape, type ShapeChange, shapeChanges, shapeOf } from '../../model/evolution.ts';
import { documentOf, type Element, itemOf, listed } from '../../workspace/odcs/outline.ts';
import { readFlatType } from '../../workspace/read-type.ts';
import type { YamlFile } from '../../workspace/yaml-file.ts';

/** One side of a comparison. */
export interface Edition {
  file: YamlFile;
  /** Absent where das cannot ingest the file. */
  contract?: Contract;
}

/** The changes to the tables themselves, by the rules of ingest. */
export function tableChanges(before: Edition, after: Edition): ShapeChange[] {
  if (before.contract && after.contract) {
    const [was, now] = [before.contract, after.contract];
    return [...renaming(was.table, now.table), ...shapeChanges(shapeOf(was), shapeOf(now), requiredOf(now))];
  }
  const [old, current] = [tablesIn(before.file), tablesIn(after.file)];
  const isSingle = old.length === 1 && current.length === 1;
  const changes = current.flatMap(({ name, shape, required }): ShapeChange[] => {
    const earlier = old.find((table) => isSingle || table.name === name);
    if (!earlier) return [{ breaking: false, text: `the table ${name} is new` }];
    const own = [...renaming(earlier.name, name), ...shapeChanges(earlier.shape, shape, required)];
    return isSingle ? own : own.map((change) => ({ ...change, text: `${name}: ${change.text}` }));
  });
  const gone = old.filter(({ name }) => !isSingle && !current.some((table) => table.name === name));
  return [...changes, ...gone.map(({ name }) => ({ breaking: true, text: `the table ${name} is gone` }))];
}

function renaming(was: string, now: string): ShapeChange[] {
  return was === now ? [] : [{ breaking: true, text: `the table was ${was}, and is now ${now}` }];
}

/** The shapes in a file that das cannot ingest. A nested property counts as a column, as in `lines[].sku`. */
function tablesIn(file: YamlFile): { name: string; shape: Shape; required: string[] }[] {
  return listed(documentOf(file.value), 'schema').map((table) => {
    const columns = columnsIn(table, '', true);
    const position = ({ keys }: Element) => Number(keys.primaryKeyPosition ?? -1);
    const key = columns.filter(({ keys }) => keys.primaryKey === true).sort((a, b) => position(a) - position(b));
    return {
      name: String(table.keys.name),
      shape: {
        columns: columns.map((column) => [column.name, typeOf(file, column)]),
        key: key.map(({ name }) => name),
        hashExclude: [],
      },
      required: columns.flatMap(({ name, isRequired }) => (isRequired ? name : [])),
    };
  });
}

type NamedColumn = Element & { name: string; isRequired: boolean };

/** What an optional property holds is optional too. */
function columnsIn(parent: Element, name: string, isRequired: boolean): NamedColumn[] {
  const members = listed(parent, 'properties').map((member) => ({
    ...member,
    name: `${name && `${name}.`}${member.keys.name}`,
    isRequired: isRequired && (member.keys.required === true || member.keys.primaryKey === true),
  }));
  const items = itemOf(parent).map((item) => ({ ...item, name: `${name}[]`, isRequired }));
  return [...members, ...items].flatMap((column) => [column, ...columnsIn(column, column.name, column.isRequired)]);
}

/** A type that das does not know stays as it is spelled, and so fits only itself. */
function typeOf(file: YamlFile, { path, keys }: Element): string {
  const logical = {
    name: '',
    logicalType: String(keys.logicalType ?? 'string'),
    logicalTypeOptions: Object(keys.logicalTypeOptions),
  };
  const spelled = String(keys.physicalType ?? typeName(readFlatType(file, path, logical)));
  const type = parseType(spelled);
  return type ? typeName(type) : spelled.toLowerCase().replace(/\s*([(),])\s*/g, '$1');
}
