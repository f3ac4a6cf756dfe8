import { abridged, counted } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import { keyCandidates } from '../../profile/key-profile.ts';
import type { DataFile } from '../format.ts';
import { fieldsOf } from './element.ts';
import { findRecords, outlineOf } from './find-records.ts';
import { nestedSecrets, proposeColumns } from './propose-columns.ts';
import { Shape } from './shape.ts';

async function proposeRecords(file: DataFile): Promise<{ xpath: string; notices: string[] }> {
  const outline = await outlineOf(file);
  const { records } = outline;
  const outside = outline.outside(records);
  const rivals = outline.rivalsOf(records).map(({ path, count }) => `${path} (${count})`);
  const notices = [
    `took ${records.path} for the records (${counted(records.count, 'element')}); --xpath chooses others`,
    outside.length > 0 && `these stand outside the records, and are not read: ${abridged(outside)}`,
    rivals.length > 0 && `these repeat as well, and each needs a contract of its own: ${abridged(rivals)}`,
  ];
  return { xpath: records.path, notices: notices.flatMap((notice) => notice || []) };
}

/** Profiles every record. */
export async function describeXml(file: DataFile, resource: string): Promise<ResourceFacts> {
  const given = file.pins.xpath;
  const { xpath, notices } = given === undefined ? await proposeRecords(file) : { xpath: given, notices: [] };
  // A key is named after the record, as `customer_id` is, more often than after the file.
  const element = /([\p{L}\p{N}_]+)(\[.*)?$/u.exec(xpath)?.[1] ?? resource;
  const shape = new Shape([], { resource: element, shapes: 0 });
  const found = await findRecords({ ...file, pins: { ...file.pins, xpath } }, (record) =>
    shape.observe('', fieldsOf(record)),
  );
  const fields = proposeColumns(shape);
  if (fields.length === 0) {
    throw failure('unreadable', `nothing at ${xpath} has an attribute, a child or text to make a column of`, {
      place: file.name,
      help: 'bootstrap from a file that has records',
    });
  }
  const key = keyCandidates(element, [...shape.children.keys()]).find((name) => {
    const field = fields.find((other) => other.name === name);
    const hasOneSpelling = field && !field.properties && ['text', 'integer'].includes(field.type.kind);
    return hasOneSpelling && shape.children.get(name)?.uniqueness?.holds;
  });
  const namespaces = { ...file.pins.namespaces, ...Object.fromEntries(found.unbound) };
  return {
    kind: 'file',
    specRef: { xpath, ...(Object.keys(namespaces).length > 0 && { namespaces }) },
    fields,
    key: key === undefined ? [] : [key],
    rows: found.rows,
    bytes: file.size,
    references: [],
    cursorCandidates: [],
    nestedSecrets: nestedSecrets(shape),
    notices: [
      ...notices,
      ...found.notices,
      ...fields.flatMap(({ name, remark }) => (remark ? `${name}: ${remark}` : [])),
    ],
  };
}
