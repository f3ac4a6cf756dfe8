import { abridged } from '../../../model/names.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import { hasOneSpelling, keyCandidates } from '../../profile/key-profile.ts';
import { fileFacts } from '../file-facts.ts';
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
    `took ${records.path} for the records; --xpath chooses others`,
    outside.length > 0 && `these stand outside the records, and are not read: ${abridged(outside)}`,
    rivals.length > 0 && `these repeat as well, and each needs a contract of its own: ${abridged(rivals)}`,
  ];
  return { xpath: records.path, notices: notices.flatMap((notice) => notice || []) };
}

/** Profiles every record of the files. What one file has once another may repeat, so they are taken together. */
export async function describeRecords(files: readonly DataFile[], xpath: string): Promise<ResourceFacts> {
  // A key is named after the record, as `customer_id` is, more often than after the file.
  const element = /([\p{L}\p{N}_]+)(\[.*)?$/u.exec(xpath)?.[1] ?? '';
  const shape = new Shape([], { resource: element, shapes: 0 });
  const namespaces = { ...files[0]?.pins.namespaces };
  const notices: string[] = [];
  for (const file of files) {
    const pins = { ...file.pins, xpath, namespaces };
    const found = await findRecords({ ...file, pins }, (record) => shape.observe('', fieldsOf(record)));
    Object.assign(namespaces, Object.fromEntries(found.unbound));
    notices.push(...found.notices);
  }
  const fields = proposeColumns(shape);
  const key = keyCandidates(element, [...shape.children.keys()]).find((name) => {
    const field = fields.find((other) => other.name === name);
    return hasOneSpelling(field) && shape.children.get(name)?.uniqueness?.holds;
  });
  const found = {
    specRef: { xpath, ...(Object.keys(namespaces).length > 0 && { namespaces }) },
    fields,
    key: key === undefined ? [] : [key],
    rows: fields.length > 0 ? shape.count : 0,
    nestedSecrets: nestedSecrets(shape),
  };
  return fileFacts(found, notices);
}

export async function describeXml(file: DataFile): Promise<ResourceFacts> {
  const given = file.pins.xpath;
  const { xpath, notices } = given === undefined ? await proposeRecords(file) : { xpath: given, notices: [] };
  const facts = await describeRecords([file], xpath);
  return { ...facts, notices: [...notices, ...(facts.notices ?? [])] };
}
