import type { SliceFacts } from '../../../model/load.ts';
import { isFailure } from '../../../model/problem.ts';
import type { Batch, FieldFate } from '../../../model/source.ts';
import { OPEN_LIST } from '../../records/json-scanner.ts';
import { LineBuffer } from '../../records/line-buffer.ts';
import { type RecordField, RecordFields } from '../../records/record-fields.ts';
import { hasSpaceAround } from '../../records/row-writer.ts';
import type { FileReading } from '../format.ts';
import { byName, type Element, fieldsOf, listJson, textJson } from './element.ts';
import { findRecords } from './find-records.ts';
import { MissingPaths } from './missing-paths.ts';

/** A lone element with nothing but text lands as that text, and any other as a list. No text may look like a list. */
const isPlain = ({ children, text }: Element) => !children && text?.charCodeAt(0) !== OPEN_LIST;

function fieldJson(elements: Element[], fate: Exclude<FieldFate, 'drop'>): string {
  const [first] = elements;
  const rewrite = fate === 'keep' ? undefined : fate;
  const mask = rewrite?.prunes ? undefined : rewrite;
  if (first && elements.length === 1 && (isPlain(first) || (mask && !first.children)))
    return textJson(first.text, mask);
  const json = listJson(elements, { mask, ownTextOnly: rewrite?.prunes });
  return rewrite?.prunes ? (rewrite(json) ?? 'null') : json;
}

export async function readXml(file: FileReading, emit: (batch: Batch) => Promise<void>) {
  let hasEmitted = false;
  try {
    return await land(file, [], (batch) => {
      hasEmitted = true;
      return emit(batch);
    });
  } catch (error) {
    if (hasEmitted || !isFailure(error, 'missingField')) throw error;
  }
  // A field to mask or exclude seems renamed. It may only be that the first records lack it.
  const names = new RecordFields({});
  await findRecords(file, (record) => {
    for (const { name } of fieldsOf(record)) names.named(name);
  });
  return land(
    file,
    names.all.map(({ name }) => name),
    emit,
  );
}

async function land(file: FileReading, declared: string[], emit: (batch: Batch) => Promise<void>) {
  const fields = new RecordFields({ fates: file.fates, declared, encoding: 'xml' });
  const padded = new Set<RecordField>();
  const lines = new LineBuffer((batch) => emit({ ...batch, padded: [...padded].map(({ name }) => name) }));
  const context = file.contextOf();
  const end = context ? `},"_context":${JSON.stringify(context)}` : '}';
  const missing = new MissingPaths(file.columns);
  const found: RecordField[] = [];
  let position = 0;

  const write = (record: Element) => {
    const elements = fieldsOf(record);
    missing.observe(elements);
    let repeats = false;
    let previous = fields.start;
    position++;
    elements.forEach(({ name }, index) => {
      const field = previous.next?.name === name ? previous.next : (previous.next = fields.named(name));
      if (!fields.meet(field, position)) repeats = true;
      previous = found[index] = field;
    });
    fields.settle();
    const groups = repeats ? byName(elements) : undefined;
    let members = '';
    elements.forEach((element, index) => {
      const [field, group] = [found[index], groups?.get(element.name) ?? [element]];
      if (!field || field.fate === 'drop' || group[0] !== element) return;
      const json = fieldJson(group, field.fate);
      if (json.charCodeAt(0) === OPEN_LIST || hasSpaceAround(element.text ?? '')) padded.add(field);
      field.landed++;
      // An XML name has nothing that JSON escapes.
      members += `${members && ','}"${field.name}":${json}`;
    });
    lines.begin();
    lines.text(`{${members}${end}`);
    lines.end(position);
  };

  const { notices } = await findRecords(file, write, async (progress) => {
    if (lines.isFull) await lines.flush(progress);
  });
  await lines.flush(1);
  missing.refuseAny(file.name);
  const landed = fields.all.filter((field) => field.landed > 0).map(({ name }) => name);
  const facts: SliceFacts = { fields: landed, encoding: 'xml', positions: 'row' };
  return { ...facts, notices };
}
