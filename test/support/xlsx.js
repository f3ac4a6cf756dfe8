import { crc32, deflateRawSync } from 'node:zlib';

const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const MAIN = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';

/** A zip file of `{ name: content }`. `declare` may change what the directory says of each part. */
export function zip(parts, declare = (facts) => facts) {
  const [files, directory] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(parts)) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(bytes, { level: 1 });
    const { size, checksum } = declare({ path, size: bytes.length, checksum: crc32(bytes) });
    const shared = Buffer.concat([
      words(20, 0x800, 8, 0, 33),
      longs(checksum, packed.length, size),
      words(name.length, 0),
    ]);
    directory.push(longs(0x02014b50), words(20), shared, words(0, 0, 0), longs(0, offset), name);
    files.push(Buffer.concat([longs(0x04034b50), shared, name, packed]));
    offset += files.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const end = [longs(0x06054b50), words(0, 0, files.length, files.length), longs(listing.length, offset), words(0)];
  return Buffer.concat([...files, listing, ...end]);
}

const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);
const longs = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** Cells other than text, numbers, booleans and null. A `format` is a code, or the number of a built-in one. */
export const styled = (stored, format) => ({ stored, format });
export const date = (serial) => styled(serial, 14);
export const error = (code) => ({ attributes: ' t="e"', xml: `<v>${code}</v>` });
export const raw = (xml, attributes = '') => ({ attributes, xml });

const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const textXml = (text) =>
  `<t xml:space="preserve">${escaped(text.replace(/_(?=x[\da-f]{4}_)|[^\t\n -\uffff]/gi, (sign) => `_x${sign.charCodeAt(0).toString(16).padStart(4, '0')}_`))}</t>`;

/** The parts of a workbook. A sheet is its rows, or `{ rows, state, merges, kind }`. */
export function workbookParts(sheets, { inline = false, settings = '' } = {}) {
  const [strings, formats] = [[], [0]];
  const cellXml = (cell, address) => {
    const element = (attributes, xml) => `<c r="${address}"${attributes}>${xml}</c>`;
    if (cell === null || cell === undefined) return '';
    if (typeof cell === 'boolean') return element(' t="b"', `<v>${Number(cell)}</v>`);
    if (typeof cell === 'number') return element('', `<v>${cell}</v>`);
    if (typeof cell === 'string' && inline) return element(' t="inlineStr"', `<is>${textXml(cell)}</is>`);
    if (typeof cell === 'string') return element(' t="s"', `<v>${strings.push(`<si>${textXml(cell)}</si>`) - 1}</v>`);
    if (cell.xml !== undefined) return element(cell.attributes, cell.xml);
    if (!formats.includes(cell.format)) formats.push(cell.format);
    return element(` s="${formats.indexOf(cell.format)}"`, `<v>${cell.stored}</v>`);
  };
  const rowXml = (cells, index) =>
    `<row r="${index + 1}">${cells.map((cell, column) => cellXml(cell, String.fromCharCode(65 + column) + (index + 1))).join('')}</row>`;
  const tabs = Object.entries(sheets).map(([name, sheet], index) => ({
    name,
    id: `rId${index + 1}`,
    path: `worksheets/sheet${index + 1}.xml`,
    ...{ state: 'visible', kind: 'worksheet', merges: [] },
    ...(Array.isArray(sheet) ? { rows: sheet } : sheet),
  }));
  const sheetXml = ({ rows, merges }) =>
    `<worksheet xmlns="${MAIN}"><sheetData>${rows.map(rowXml).join('')}</sheetData><mergeCells>${merges.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}</mergeCells></worksheet>`;
  const links = (all) =>
    `<Relationships>${all.map(({ id, kind, path }) => `<Relationship Id="${id}" Type="${OFFICE}/${kind}" Target="${path}"/>`).join('')}</Relationships>`;
  const idOf = (format, index) => (typeof format === 'number' ? format : 164 + index);
  return {
    '_rels/.rels': links([{ id: 'rId1', kind: 'officeDocument', path: 'xl/workbook.xml' }]),
    'xl/workbook.xml': `<workbook xmlns="${MAIN}" xmlns:r="${OFFICE}">${settings}<sheets>${tabs.map(({ name, state, id }) => `<sheet name="${escaped(name)}" state="${state}" r:id="${id}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links([
      ...tabs,
      ...['styles', 'sharedStrings'].map((kind) => ({ id: kind, kind, path: `${kind}.xml` })),
    ]),
    ...Object.fromEntries(tabs.map((tab) => [`xl/${tab.path}`, sheetXml(tab)])),
    'xl/sharedStrings.xml': `<sst xmlns="${MAIN}">${strings.join('')}</sst>`,
    'xl/styles.xml': `<styleSheet xmlns="${MAIN}"><numFmts>${formats.map((format, index) => (typeof format === 'number' ? '' : `<numFmt numFmtId="${idOf(format, index)}" formatCode="${escaped(format)}"/>`)).join('')}</numFmts><cellXfs>${formats.map((format, index) => `<xf numFmtId="${idOf(format, index)}"/>`).join('')}</cellXfs></styleSheet>`,
  };
}

export const xlsx = (sheets, options) => zip(workbookParts(sheets, options));
