import { failure } from '../../../model/problem.ts';
import { XmlParser } from '../xml/xml-parser.ts';
import type { QvdFile } from './qvd-file.ts';

const MAX_HEADER_BYTES = 64 * 1024 * 1024;
const MAX_BIT_WIDTH = 32;

export interface QvdField {
  name: string;
  comment?: string;
  /** Its number format's type, such as DATE or MONEY. Most say UNKNOWN. */
  format: string;
  decimals: number;
  tags: string[];
  /** A row holds the place of its symbol, less the bias, in these bits. A negative place is NULL. */
  bitOffset: number;
  bitWidth: number;
  bias: number;
  symbols: number;
  /** Where its symbols are in the file. */
  start: number;
  length: number;
}

/** On average. */
export const symbolBytes = ({ length, symbols }: QvdField) => length / (symbols || 1);

export interface QvdHeader {
  comment?: string;
  fields: QvdField[];
  rows: number;
  rowBytes: number;
  rowsStart: number;
}

interface Node {
  name: string;
  text: string;
  children: Node[];
}

const child = (node: Node | undefined, name: string) => node?.children.find((other) => other.name === name);
const textOf = (node: Node | undefined, name: string) => child(node, name)?.text ?? '';

/** The XML at the start of the file, which a NUL ends. */
function headerBytes(qvd: QvdFile): Buffer {
  for (let length = 64 * 1024; ; length *= 4) {
    const bytes = qvd.read(0, Math.min(length, qvd.size));
    if (!bytes.includes('<QvdTableHeader'))
      throw failure('unreadable', 'this is no QVD: it does not begin with a QvdTableHeader', { place: qvd.name });
    if (bytes.includes(0)) return bytes.subarray(0, bytes.indexOf(0));
    if (length >= qvd.size) throw qvd.damaged('it ends inside its header');
    if (length >= MAX_HEADER_BYTES) throw qvd.damaged('its header is longer than the limit of 64 MB');
  }
}

function parse(xml: string, file: string): Node | undefined {
  const open: Node[] = [{ name: '', text: '', children: [] }];
  const parser = new XmlParser(file, {
    open(name) {
      const node = { name, text: '', children: [] };
      open.at(-1)?.children.push(node);
      open.push(node);
    },
    text(text) {
      const node = open.at(-1);
      if (node) node.text += text;
    },
    close: () => open.pop(),
  });
  parser.write(xml);
  parser.end();
  return open[0]?.children[0];
}

export function readHeader(qvd: QvdFile): QvdHeader {
  const bytes = headerBytes(qvd);
  // The lineage quotes load scripts, whose control characters XML forbids.
  const table = parse(bytes.toString().replace(/<Lineage>.*<\/Lineage>/s, ''), qvd.name);
  for (const [name, state] of Object.entries({ EncryptionInfo: 'encrypted', Compression: 'compressed' })) {
    if (!textOf(table, name).trim() && !child(table, name)?.children.length) continue;
    throw failure('unreadable', `the QVD is ${state}`, { place: qvd.name, help: 'store it from Qlik as a plain QVD' });
  }
  const whole = (node: Node | undefined, name: string) => {
    const text = textOf(node, name).trim();
    if (/^\d{1,15}$/.test(name === 'Bias' ? text.replace('-', '') : text)) return Number(text);
    throw qvd.damaged(`its header has no number for ${name}`);
  };
  const dataStart = bytes.length + 1;
  const [rows, rowBytes] = [whole(table, 'NoOfRecords'), whole(table, 'RecordByteSize')];
  const rowsStart = dataStart + whole(table, 'Offset');
  const end = rowsStart + rows * rowBytes;
  if (whole(table, 'Length') !== rows * rowBytes) throw qvd.damaged('its header counts other rows than it holds');
  if (end > qvd.size) throw qvd.damaged(`it has ${qvd.size} bytes, and its header says ${end}`);

  const fields = (child(table, 'Fields')?.children ?? []).map((node): QvdField => {
    const format = child(node, 'NumberFormat');
    return {
      name: textOf(node, 'FieldName'),
      comment: textOf(node, 'Comment').trim() || undefined,
      format: textOf(format, 'Type').trim(),
      decimals: Number(textOf(format, 'nDec')) || 0,
      tags: child(node, 'Tags')?.children.map(({ text }) => text.trim()) ?? [],
      bitOffset: whole(node, 'BitOffset'),
      bitWidth: whole(node, 'BitWidth'),
      bias: whole(node, 'Bias'),
      symbols: whole(node, 'NoOfSymbols'),
      start: dataStart + whole(node, 'Offset'),
      length: whole(node, 'Length'),
    };
  });
  if (fields.length === 0) throw qvd.damaged('its header names no field');
  const names = new Set<string>();
  for (const { name, bitOffset, bitWidth, symbols, start, length } of fields) {
    const bitsFit = rows === 0 || bitWidth === 0 || (bitWidth <= MAX_BIT_WIDTH && bitOffset + bitWidth <= rowBytes * 8);
    if (!bitsFit || symbols > length || start + length > rowsStart)
      throw qvd.damaged(`its header puts the field ${name} where it cannot be`);
    if (name === '' || names.has(name)) throw qvd.damaged(`a field has no name of its own: "${name}"`);
    names.add(name);
  }
  return { comment: textOf(table, 'Comment').trim() || undefined, fields, rows, rowBytes, rowsStart };
}
