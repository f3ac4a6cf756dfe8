import { COLUMNS } from './data.js';

const changed = (column) => `(i % 100 = 0)::INTEGER * $night + ${column}`;

/** The usual columns again and again, each time with other values. */
const wide = Object.fromEntries(
  Array.from({ length: 25 }, (_, copy) =>
    Object.entries(COLUMNS).map(([name, [type, value]]) => [
      copy ? `${name}_${copy}` : name,
      [type, copy ? value.replaceAll(/\bi\b(?! % 100 = 0)/g, `(i + ${copy * 1_000_000})`) : value],
    ]),
  ).flat(),
);

/** The usual columns but the key, spread over objects inside each other, eight deep. */
function nest([[name, [type, value]], ...rest], depth) {
  const inner = depth > 1 ? [nest(rest, depth - 1)] : [];
  const own = [[name, [type, value]], ...(depth > 1 ? [] : rest)];
  return {
    sql: `{${[...own.map(([field, [kind, sql]]) => `${field}: (${sql})::${kind}`), ...inner.map(({ sql }) => `more: ${sql}`)]}}`,
    properties: [
      ...own.map(([field, [physicalType]]) => ({ name: field, physicalType })),
      ...inner.map(({ properties }) => ({ name: 'more', properties })),
    ],
  };
}
const deep = nest(Object.entries(COLUMNS).slice(1), 8);
const typed = { properties: deep.properties, customProperties: [{ property: 'das.typed', value: true }] };

const WORDS =
  'list_transform(range(12500), lambda n: left(md5((i * 1000 + noise(i * 12500 + n, 1) % 2000)::VARCHAR), 7))';

/**
 * Inputs of about the same bytes. `rows` is as a share of the usual case's. `second` gives the counts of the second
 * night, by default 1% changed.
 */
export const SHAPES = {
  usual: {},
  '300 columns': { rows: 1 / 25, columns: wide },
  '100 kB texts': {
    rows: 1 / 750,
    columns: { id: COLUMNS.id, edition: ['integer', changed(1)], body: ['varchar', `array_to_string(${WORDS}, ' ')`] },
  },
  'composite text key': {
    columns: { ...COLUMNS, id: ['varchar', "'DOC-' || lpad(i::VARCHAR, 12, '0')"] },
    key: ['email', 'reference', 'id'],
  },
  'no key': { key: [], second: (rows) => ({ new: rows / 100, deleted: rows / 100 }) },
  'every row changed': {
    columns: { ...COLUMNS, quantity: ['integer', 'noise(i, 6) % 100 + $night'] },
    second: (rows) => ({ changed: rows }),
  },
  'rows in another order': {
    columns: Object.fromEntries(
      Object.entries(COLUMNS).map(([name, [type, value]]) => [
        name,
        [type, value.replaceAll(/\bi\b/g, '(1 + i * (1 + 7918 * $night) % $rows)')],
      ]),
    ),
  },
  '10% rejected': {
    columns: {
      ...COLUMNS,
      amount: ['decimal(12,2)', `if(i % 10 = 5, 'n/a', (${COLUMNS.amount[1]})::VARCHAR)`, 'varchar'],
    },
    properties: { on_error: 'dead_letter', max_errors: 100_000_000 },
    first: (rows) => ({ new: rows * 0.9, rejected: rows / 10 }),
  },
  'nested 8 deep': { rows: 1 / 2.6, columns: { id: COLUMNS.id, detail: [undefined, deep.sql, 'json', typed] } },
};
