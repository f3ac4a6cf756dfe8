import { isDated } from '../model/column-type.ts';
import type { Column, Contract } from '../model/contract.ts';
import { parseNamePattern } from '../model/date-pattern.ts';
import { matchFields } from '../model/fields.ts';
import { didYouMean, isSlipOf } from '../model/names.ts';
import { overlaps } from '../model/nested.ts';
import { DasError, problem, throwIfAny } from '../model/problem.ts';
import type { SpecRef } from '../model/spec-ref.ts';
import { readChecks } from './checks/read-checks.ts';
import { DasProperties, type HasProperties } from './custom-properties.ts';
import { readChildren } from './read-children.ts';
import { type OdcsProperty, readColumn } from './read-column.ts';
import { readCursor } from './read-cursor.ts';
import { scheduleAt } from './read-operation.ts';
import { readSlices } from './read-slices.ts';
import { reportStrayKeys } from './stray-keys.ts';
import * as validators from './validators.ts';
import { YamlFile } from './yaml-file.ts';

interface OdcsObject extends HasProperties {
  name: string;
  description?: unknown;
  physicalName?: string;
  properties: OdcsProperty[];
}

interface OdcsContract extends HasProperties {
  version?: string | number;
  status?: string;
  description?: { purpose?: unknown } | string | null;
  schema: [OdcsObject, ...OdcsObject[]];
}

const OBJECT = ['schema', 0];

/** Throws every problem in the file at once. */
export function readContract(root: string, path: string, source: string, resource: string): Contract {
  return contractIn(new YamlFile(root, path, 'badContract'), source, resource);
}

export function contractIn(file: YamlFile, source: string, resource: string): Contract {
  file.conforms(validators.contract, file.value);
  const odcs = file.value as OdcsContract;
  try {
    const contract = interpret(file, odcs, source, resource);
    throwIfAny(file.problems);
    return contract;
  } catch (error) {
    // A file of the wrong shape is read as far as it goes, so that its other problems are reported too.
    const [first = problem('bug', String(error)), ...rest] = file.problems;
    throw new DasError([first, ...rest], error);
  }
}

function interpret(file: YamlFile, odcs: OdcsContract, source: string, resource: string): Contract {
  const [object, ...others] = odcs.schema;
  if (others.length) file.report(['schema', 1], 'a contract describes one table', 'give each table a file of its own');
  reportStrayKeys(file);
  const status = odcs.status?.toLowerCase() ?? '';
  if (status !== 'retired' && isSlipOf(status, 'retired'))
    file.report(['status'], `unknown status ${odcs.status}`, 'did you mean retired?');
  const das = new DasProperties(file, validators.contractProperties, [[], odcs], [OBJECT, object]);

  const columns = object.properties.map((property, index) =>
    readColumn(file, [...OBJECT, 'properties', index], property),
  );
  const classified = columns.filter((column) => column.classified);
  for (const column of columns) column.classified = classified.some((other) => overlaps(column, other));
  const seen = new Set<string>();
  columns.forEach(({ name }, index) => {
    if (seen.has(name.toLowerCase())) file.report([...OBJECT, 'properties', index], `two columns are named ${name}`);
    seen.add(name.toLowerCase());
  });
  const key = columns
    .map((column, index) => ({ column, property: object.properties[index] }))
    .filter(({ property }) => property?.primaryKey)
    .sort((a, b) => (a.property?.primaryKeyPosition ?? -1) - (b.property?.primaryKeyPosition ?? -1))
    .map(({ column }) => column);

  const stored = columns.filter(({ split }) => !split);
  const find = (name: string) =>
    stored.find((column) => column.name === name) ?? stored.find((column) => column.fields[0] === name);
  const named = (property: string) =>
    das.list(property).flatMap((name) => {
      const help = didYouMean(
        name,
        stored.map((column) => column.name),
      );
      if (!find(name)) das.report(property, `${property} names ${name}, which is not a column`, help);
      return find(name) ?? [];
    });

  const hashExclude = named('das.hash_exclude');
  if (hashExclude.some((column) => key.includes(column)) || columns.every((column) => hashExclude.includes(column))) {
    das.report('das.hash_exclude', 'das.hash_exclude cannot hold a key column, nor every column');
  }
  const exclude = das.list('das.exclude');
  matchFields(columns, exclude, false).forEach(([field], index) => {
    if (field) das.report('das.exclude', `${field} is excluded, but the column ${columns[index]?.name} reads it`);
  });

  const namesById = new Map(
    [object, ...object.properties].flatMap((one) => ('id' in one ? [[String(one.id), one.name] as const] : [])),
  );
  const purpose = typeof odcs.description === 'object' ? odcs.description?.purpose : odcs.description;

  return {
    id: `${source}.${resource}`,
    source,
    resource,
    file: file.name,
    version: file.spelling(['version'], odcs.version ?? '0.0.0'),
    retired: status === 'retired',
    table: object.name,
    description: (object.description ?? purpose)?.toString(),
    physicalName: object.physicalName ?? object.name,
    specRef: das.get<SpecRef>('das.spec_ref') ?? {},
    endpoint: das.get('das.endpoint'),
    columns: stored,
    key,
    children: readChildren(file, { table: object.name, key }, columns),
    hashExclude: hashExclude.map(({ name }) => name),
    cursor: readCursor(das, named('das.cursor')[0], key.length > 0),
    filter: das.text('das.filter'),
    slices: readSlices(das, columns, find),
    checksum: das.get('das.checksum'),
    land: das.get('das.land') ?? 'all',
    exclude,
    deletes: das.get('das.deletes') ?? 'track',
    files: das.get('das.files') ?? 'parts',
    loadDate: readLoadDate(das, find),
    onError: das.get('das.on_error') ?? 'fail',
    maxErrors: das.get('das.max_errors') ?? 100,
    schedule: scheduleAt(file, das.path('das.schedule'), das.get('das.schedule')),
    checks: readChecks(file, object.name, columns, namesById),
    namesById,
  };
}

function readLoadDate(das: DasProperties, find: (name: string) => Column | undefined): Contract['loadDate'] {
  const text = das.text('das.load_date');
  if (text === undefined) return undefined;
  const column = find(text);
  if (column && isDated(column.type)) return { column };
  const name = column ? undefined : parseNamePattern(text);
  if (name) return { name };
  das.report(
    'das.load_date',
    `${text} is neither a date column nor a file-name pattern`,
    'a pattern looks like "prices_{yyyy-MM-dd}.csv"',
  );
  return undefined;
}
