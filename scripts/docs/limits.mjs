import { readdirSync, readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { page, table } from './markdown.mjs';

const MIB = 2 ** 20;

const SRC = new URL('../../src/', import.meta.url);
const FILES = readdirSync(SRC, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => [file.replaceAll('\\', '/'), readFileSync(new URL(file, SRC), 'utf8')]);

/** The one constant of that name in the files whose path starts so. Few are exported, so its line is run alone. */
function constant(start, name) {
  const declaration = RegExp(`const [^=\n]*\\b${name}\\b[^=\n]*= .*;`, 'g');
  const found = FILES.flatMap(([file, text]) => (file.startsWith(start) && text.match(declaration)) || []);
  if (found.length !== 1) throw new Error(`src/${start} declares ${name} ${found.length} times`);
  return runInNewContext(`${found[0]} ${name}`, { MIB });
}

const count = (...place) => constant(...place).toLocaleString('en-US');

function size(...place) {
  const mebibytes = constant(...place) / MIB;
  return mebibytes < 1024 ? `${mebibytes} MiB` : `${mebibytes / 1024} GiB`;
}

const [EXCEL, XML, PDF, QVD, GRID] = ['excel', 'xml', 'pdf', 'qvd', 'grid'].map((name) => `sources/files/${name}`);

const sections = () => ({
  Records: [
    [
      'A record of CSV, JSON or XML; a row of PostgreSQL or MySQL as text, in which bytes take twice their size',
      size('model', 'MAX_RECORD_BYTES'),
    ],
    ['Nesting of JSON, in a file, an answer or a MongoDB document', `${count('sources/records', 'MAX_DEPTH')} levels`],
    ['Different top-level fields in JSON, XML or a collection', count('sources/records', 'MAX_FIELDS')],
    ['Nesting of a [typed column](nested.md); make what lies deeper `json`', `${count('model', 'MAX_NESTING')} levels`],
    ['Digits of a `decimal`', count('model', 'MAX_PRECISION')],
  ],
  Files: [
    ['[CSV](csv.md), sheets and PDF: fields in a header', count(GRID, 'MAX_FIELDS')],
    ['Rows in which the header is looked for, without `header_row`', count(GRID, 'SAMPLE_ROWS')],
    ['CSV: the start of the file that must hold the header', size('sources/files/csv', 'SAMPLE_BYTES')],
    [
      `gzip: expansion, past ${size('sources/files', 'EXPANDS_FREELY')}`,
      `${count('sources/files/file-chunks', 'MAX_EXPANSION')} times`,
    ],
    ['[Excel](excel.md): a sheet of an `.xlsx`, unpacked; it is streamed', size(EXCEL, 'MAX_SHEET_BYTES')],
    ['Excel: merged areas in a sheet', count(EXCEL, 'MAX_MERGES')],
    ['Excel: a cell', `${count(EXCEL, 'MAX_CELL_LENGTH')} characters`],
    [
      'Excel: shared strings, which are held in memory',
      `${size(EXCEL, 'MAX_STRINGS_BYTES')}; ${count(EXCEL, 'MAX_STRINGS')} strings`,
    ],
    [
      'Excel: other parts of the workbook',
      `${size(EXCEL, 'MAX_OTHER_BYTES')} each; ${count(EXCEL, 'MAX_PARTS')} parts`,
    ],
    [`Excel: expansion of a part over ${size(EXCEL, 'ANY_EXPANSION_UP_TO')}`, `${count(EXCEL, 'MAX_EXPANSION')} times`],
    ['Excel: an `.xls`, which is held in memory', size(EXCEL, 'MAX_BYTES')],
    ['[XML](xml.md), also inside a workbook: nesting', `${count(XML, 'MAX_DEPTH')} levels`],
    ['XML: a name, an attribute value or a comment', size(XML, 'MAX_TOKEN_LENGTH')],
    ['XML: kinds of element, at bootstrap', count(XML, 'MAX_PATHS')],
    ['XML: steps in an `xpath`', count(XML, 'MAX_STEPS')],
    [
      '[PDF](pdf.md): a file, which is held in memory with its text',
      `${count(PDF, 'MAX_MIB')} MiB; ${count(PDF, 'MAX_PAGES')} pages`,
    ],
    ['PDF: a stream, unpacked', `${count(PDF, 'MAX_STREAM_MIB')} MiB`],
    ['[QVD](qvd.md): the header', size(QVD, 'MAX_HEADER_BYTES')],
    ['QVD: a value', size(QVD, 'MAX_TEXT_BYTES')],
  ],
  Services: [
    [
      'An answer, unpacked, unless [`max_response_mb`](configuration.md#_sourceyml) is set',
      `${count('sources/http', 'DEFAULT_MAX_MB')} MB`,
    ],
    ['Redirects of a request', count('sources/http', 'MOST_REDIRECTS')],
    ['[REST](rest.md): empty pages in a row', count('sources/openapi', 'MOST_EMPTY_PAGES')],
    [
      '[OpenAPI](openapi.md): schemas that `$ref`, `allOf` and `oneOf` bring together for one value',
      `${count('sources/openapi/spec/shape', 'MOST_PARTS')}, in ${count('sources/openapi/spec/shape', 'DEEPEST')} levels`,
    ],
    ['[OData](odata.md): nesting of `$metadata`', `${count('sources/http', 'DEEPEST')} levels`],
    ['OData: nesting of expanded collections that are paged', `${count('sources/odata', 'DEEPEST')} levels`],
  ],
  'Your own files and commands': [
    [
      'A file that `das contract lint` reads',
      `${count('workspace', 'MOST_MEGABYTES')} MB; ${count('workspace', 'MOST_LEVELS')} levels`,
    ],
    ["A [model](transform.md)'s file", size('transform', 'LONGEST_FILE')],
    ['What `das transform draft` sends', `${count('run', 'LONGEST_PROMPT')} characters`],
    ['Keys in one `das erase`', count('run', 'MOST_KEYS')],
  ],
  Publishing: [
    ['A row as text, to CSV, JSON or MongoDB', size('targets/duckdb', 'LINE_BYTES')],
    ['A sheet', `${count('publish', 'MOST_ROWS')} rows; ${count('publish', 'MOST_COLUMNS')} columns`],
    ['A cell', `${count('publish', 'LONGEST_TEXT')} characters`],
  ],
});

export const limitsPage = () =>
  page('Limits', 'the constants in src', [
    `Past one of these limits, das refuses the record or the file and says why; it never cuts a value short. No limit is
set on the number of rows: [Scale](scale.md) says where one machine ends. What a source or a target cannot do at all is on
its own page.`,
    ...Object.entries(sections()).flatMap(([heading, rows]) => [`## ${heading}`, table(['What', 'At most'], rows)]),
  ]);
