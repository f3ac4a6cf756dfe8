import { writeFile } from 'node:fs/promises';

const escaped = (text) => String(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const tags = (values) =>
  Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('\r\n');

/** A symbol is a text, a number, or a dual `[number, text]`. */
function symbolBytes(symbol) {
  const [number, text] = Array.isArray(symbol) ? symbol : typeof symbol === 'number' ? [symbol] : [undefined, symbol];
  const width = number === undefined ? 0 : Object.is(number | 0, number) ? 4 : 8;
  const bytes = Buffer.alloc(1 + width + (text === undefined ? 0 : Buffer.byteLength(text) + 1));
  bytes[0] = width / 4 + (text === undefined ? 0 : 4);
  if (width === 4) bytes.writeInt32LE(number, 1);
  if (width === 8) bytes.writeDoubleLE(number, 1);
  if (text !== undefined) bytes.write(text, 1 + width);
  return bytes;
}

export const symbolTable = (symbols) => Buffer.concat(symbols.map(symbolBytes));

/** Stores each value once, in the order that rows first use them, as Qlik does. */
export function qvdField(name, values, options = {}) {
  const known = new Map();
  const symbols = [];
  const places = values.map((value) => {
    if (value === null) return -1;
    const key = symbolBytes(value).toString('latin1');
    if (!known.has(key)) known.set(key, symbols.push(value) - 1);
    return known.get(key);
  });
  return { name, places, count: symbols.length, table: symbolTable(symbols), ...options };
}

/** A field is `{ name, table, count, places }`, where -1 is the place of NULL. `header` adds to the table's header. */
export function writeQvd(path, fields, header = {}) {
  const rows = fields[0].places.length;
  let [bits, offset] = [0, 0];
  const laidOut = fields.map((field) => {
    const bias = field.places.includes(-1) ? -2 : 0;
    const width = field.width ?? 32 - Math.clz32(Math.max(field.count - 1 - bias, 0));
    return {
      ...field,
      bias,
      width,
      bit: (bits += width) - width,
      start: (offset += field.table.length) - field.table.length,
    };
  });
  const rowBytes = Math.max(1, Math.ceil(bits / 8));
  const index = Buffer.alloc(rows * rowBytes);
  for (const { places, bias, bit } of laidOut) {
    for (let row = 0; row < rows; row++) {
      let rest = (places[row] < 0 ? 0 : places[row] - bias) * 2 ** (bit % 8);
      for (let at = row * rowBytes + (bit >> 3); rest > 0; rest = Math.floor(rest / 256)) index[at++] |= rest % 256;
    }
  }
  const described = laidOut.map((field) =>
    tags({
      QvdFieldHeader: tags({
        FieldName: escaped(field.name),
        BitOffset: field.bit,
        BitWidth: field.width,
        Bias: field.bias,
        NumberFormat: tags({ Type: field.format ?? 'UNKNOWN', nDec: field.decimals ?? 0 }),
        NoOfSymbols: field.count,
        Offset: field.start,
        Length: field.table.length,
        Comment: field.comment ?? '',
        Tags: (field.tags ?? []).map((tag) => tags({ String: tag })).join(''),
      }),
    }),
  );
  const table = { Fields: described.join('\r\n'), RecordByteSize: rowBytes, NoOfRecords: rows, Offset: offset };
  const xml = tags({ QvdTableHeader: tags({ ...table, Length: index.length, ...header }) });
  const declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>';
  return writeFile(path, [`${declaration}\r\n${xml}\r\n\0`, ...fields.map((field) => field.table), index]);
}
