import { expect, test } from 'vitest';
import { read, refusal } from './support/csv.js';
import { project } from './support/project.js';

const HEADER = 'region,product,qty,amount';
const NORTH = ['North,Bolt,1,10.50', 'North,Nut,2,20.25'];
const SOUTH = ['South,Bolt,4,5.00', 'South,Nut,8,7.00'];
const file = (...lines) => `${[HEADER, ...lines.flat()].join('\n')}\n`;
const table = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.split(','));

test.each([
  ['labelled subtotals', [NORTH, 'Subtotal,,3,30.75', SOUTH, 'Subtotal,,12,12.00', 'Grand total,,15,42.75'], 4],
  ['subtotals named after their group', [NORTH, 'North Total,,3,30.75', SOUTH, 'Total South,,12,12.00'], 4],
  ['a label in the second column', [NORTH, 'North,TOTAL,3,30.75', SOUTH, 'South,TOTAL,12,12.00'], 4],
  ['subtotals with no label', [NORTH, ',,3,30.75', SOUTH, ',,12,12.00', ',,15,42.75'], 4],
  ['subtotals with only their group', [NORTH, 'North,,3,30.75', SOUTH, 'South,,12,12.00'], 4],
  ['a group of one row', [NORTH[0], ',,1,10.50', NORTH[1], SOUTH, ',,14,32.25'], 3],
  ['a total with no label', [NORTH, SOUTH, ',,,42.75'], 6],
  ['a total with an unknown label', [NORTH, SOUTH, 'Kokku,,15,42.75'], 6],
  ['a total with an average', [NORTH, SOUTH, ',,15,10.69'], 6],
  ['a total in the last columns', [NORTH, SOUTH, ',,Total:,42.75'], 6],
  ['a total with too few fields', [NORTH, SOUTH, 'Total,42.75'], 6],
  ['the margin of a pivot table', [NORTH, SOUTH, 'All,,15,42.75'], 6],
  ['a trailer that counts the rows', [NORTH, SOUTH, 'TRAILER,4,,'], 6],
  ['a trailer that counts the lines', [NORTH, SOUTH, 'EOF,000006,,'], 6],
  ['a trailer T', [NORTH, SOUTH, 'T,4,,'], 6],
  ['a trailer 99', [NORTH, SOUTH, '99,,000004,'], 6],
  ['a trailer of nines, with no gap', [NORTH, SOUTH, '999999,20260131,5,0'], 6],
  ['a trailer with too few fields', [NORTH, SOUTH, '"Record count:",4'], 6],
  ['an average under a total', [NORTH, SOUTH, 'Total,,15,42.75', 'Average,,3.75,10.69'], 6],
  ['a total for each currency', [NORTH, SOUTH, ',EUR,,30.75', ',SEK,,12.00'], 6],
  ['a total on top', ['Total,,15,42.75', NORTH, SOUTH], 2],
  ['an indented, quoted total', [NORTH, '"  Итого",,3,30.75', SOUTH], 4],
])('%s: named until the contract decides', async (_, lines, line) => {
  const content = file(...lines);
  const help = expect.stringContaining('totals_row: skip');
  expect(await refusal(content)).toMatchObject({ code: 'DAS603', place: `t.csv:${line}`, help });
  expect(await read(content, { totals_row: 'skip' })).toEqual(table(file(NORTH, SOUTH)));
  expect(await read(content, { totals_row: 'keep' })).toHaveLength(lines.flat().length + 1);
});

test.each([
  ['a company', 'company,staff\nShell,90\nTotal,100\nBP,70\n'],
  ['a title that repeats the row above', 'film,year\nUp,2009\nTotal Eclipse,2009\nHer,2013\n'],
  ['a missing first value', 'id,qty\n1,5\n,5\n3,6\n,20\n'],
  ['a third row with no name', 'name,id,qty\nx,1,5\ny,2,6\n,3,9\n'],
  ['a key that is the sum of two others', 'id,name\n10,x\n20,y\n30,\n'],
  ['an account that sums others', 'account,name,balance\n1000,Cash,5\n1100,Bank,7\n1999,Total assets,12\n'],
  ['a last row with only its name', 'name,city,qty\nAnn,Rome,1\nJan van Dijk,,\n'],
  ['a trailer on wheels', 'kind,id,price\nVan,1,90\nTruck,2,70\nTrailer,3,20\n'],
  ['a row for all that is no sum', 'group,rate,n\nMen,4,7\nWomen,6,7\nAll,5,7\n'],
  ['a trailer among the rows', 'kind,id,price\nVAN,1,90\nTRUCK,2,70\nTRAILER,3,\nCAR,4,20\n'],
  ['a last id of 99', 'id,qty,price\n97,5,1.5\n98,7,2.5\n99,2,\n'],
  ['an account 99 with a name', 'account,name,qty,price\n10,Cash,5,1.5\n20,Bank,7,2.5\n99,Other,2,\n'],
  ['a code 99 that is as full as the others', 'code,qty\n10,5\n20,7\n99,2\n'],
  ['a truth value', 'paid,qty\nF,5\nF,7\nT,2\n'],
  ['a grade T that is numbered on', 'grade,id,price\nA,1,90\nB,2,70\nT,3,\n'],
  ['a T that comes again', 'kind,qty,price\nT,5,90\nB,8,70\nT,2,\n'],
  ['a rating', 'rating,n\nGood,5\nAverage,3\n'],
  ['a column with gaps', 'note,qty\n,1\nx,2\n,3\n,6\n'],
  [
    'a category that adds up only by chance',
    'land,sex,n\nNO,Male,1\nNO,Total,3\nSE,Total,9\nSE,Male,4\nDK,Total,17\nFI,Total,2\nIS,Male,1\n',
  ],
])('%s is data', async (_, content) => {
  expect(await read(content, { totals_row: 'skip' })).toEqual(table(content));
});

test.each([
  ['type,id,amount\nD,1,5.5\nD,2,6\nD,3,7\n', 'T,3,18.5'],
  ['type,id,amount\nD,1,5.5\nD,2,6\nD,3,7\n', 'T,4,18.5'],
  ['type,id,amount\n01,70,5.5\n01,20,6\n01,30,7\n', '99,3,0'],
  ['id,name,amount\n1,Ann,5.5\n2,Bob,6\n3,Cyd,7\n', '99,3,'],
  ['id,qty,amount\n1,9,5.5\n2,8,6\n3,9,7\n', '99,3,18.5'],
])('%j is closed by %s', async (records, trailer) => {
  const shop = project();
  shop.write('data/t.csv', records + trailer);
  expect(await shop.bootstrap()).toMatchObject([{ rows: 3 }]);
  expect(await read(records + trailer, { totals_row: 'skip' })).toEqual(table(records));
});

test.each([
  ',amount,amount,qty,qty\nyear,2025,2026,2025,2026\nregion,,,,\nN,1.5,2,3,4\nS,5,6,7,8\n',
  'year,,2025,2025\nmonth,,1,2\nregion,product,,\nN,Bolt,1.5,2\nS,Nut,5,6\n',
  ',amount,qty\n,sum,mean\nregion,,\nN,1.5,2\n',
])('the pivot %j is refused at the names of its index', async (content) => {
  expect(await refusal(content)).toMatchObject({ place: 't.csv:3', message: expect.stringContaining('pivot') });
  expect(await read(content, { header_row: 1 })).toHaveLength(table(content).length);
});

test.each(['name,a,b\nAnn,1,1\nBob,,\nCyd,3,4\n', ',a,b\nAnn,1,2\nBob,,\nCyd,3,4\n'])(
  '%j is no pivot',
  async (content) => expect(await read(content)).toHaveLength(4),
);

test('Max is a name, where records follow', async () => {
  const max = 'Max,Bolt,4,5.00';
  expect(await read(file(NORTH, 'Subtotal,,3,30.75', max, SOUTH), { totals_row: 'skip' })).toEqual(
    table(file(NORTH, max, SOUTH)),
  );
});

test('a pivot table with no gap in its margin', async () => {
  const rows = 'region,y2025,y2026\nN,1.5,2\nS,4,3\n';
  expect(await read(`${rows}All,5.5,5\n`, { totals_row: 'skip' })).toEqual(table(rows));
});

test('sums are read under a decimal comma, with thousands marks and brackets', async () => {
  const rows = 'a;1.000,50\nb;(0,25)\nc;2.000\n';
  expect(await read(`item;net\n${rows};3.000,25\n`, { totals_row: 'skip' })).toHaveLength(4);
  expect(await read(`item;net\n${rows};3.900,25\n`, { totals_row: 'skip' })).toHaveLength(5);
});

test.each([
  '(4 rows affected)',
  'Exported on 2026-01-31 by Ann',
  '*** End of report ***',
  'Page 1 of 1',
  'All amounts are net,,,',
])('%s is a footnote', async (note) => {
  expect(await read(file(NORTH, SOUTH, '', note), { footnotes: 'skip' })).toEqual(table(file(NORTH, SOUTH)));
});

test('bootstrap leaves subtotals out, and they spoil neither types nor key', async () => {
  const shop = project();
  shop.write('data/t.csv', 'id,amount\n1,5\n2,6\nSubtotal,11\n3,1\n4,1\nSubtotal,2\n,13\n');
  const [{ key, notices, rows }] = await shop.bootstrap();
  expect({ key, rows }).toEqual({ key: ['id'], rows: 4 });
  expect(notices.join()).toMatch(/lines 4, 7 is a subtotal.*line 8 is a totals row/);
  await shop.ingest();
  expect(await shop.sql('SELECT sum(id), sum(amount) FROM das_shop.t__current')).toEqual([['10', '13.00']]);
});

test('a filter does not decide what becomes of subtotals', async () => {
  const shop = project();
  shop.write('data/t.csv', 'city,sold\nRome,1\nSubtotal,1\nOslo,2\n');
  const [columns, filter] = [{ city: 'varchar', sold: 'bigint' }, "city <> 'Subtotal'"];
  shop.contract('t', columns, { filter });
  expect((await shop.ingest()).problems).toMatchObject([
    { place: 't.csv:3', help: expect.stringContaining('totals_row: skip') },
  ]);
  shop.contract('t', columns, { filter, spec_ref: { totals_row: 'keep' } });
  expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 2, filtered: 1 } });
});

test.each([
  'Ann,Rome\nBob,Oslo\nCyd,Bern\n',
  'ann,open\nbob,open\n',
  'ann,rome\nbob,oslo\ncyd,bern\n',
  'name@example.com,x\nbob@example.com,y\n',
  'A-100,Bolt\nA-101,Nut\nA-102,Washer\n',
  'Ann\nBob\nCyd\n',
  'Bolt M8,Red\nNut,Blue\nWasher,Green\n',
])('%j has no header, and loses no row', async (content) => {
  expect(await refusal(content)).toMatchObject({ place: 't.csv:1', help: expect.stringContaining('header_row: 0') });
  const rows = table(content);
  expect(await read(content, { header_row: 0 })).toEqual([rows[0].map((_, index) => `column_${index + 1}`), ...rows]);
  expect(await read(content, { header_row: 1 })).toEqual(rows);
});

test.each([
  'Name,City\nBob,Oslo\nCyd,Bern\n',
  'hero,home\nBob,Oslo\nCyd,Bern\n',
  `Hero,Home\n${'Bob Stone,Oslo\nCyd Lee,Bern\n'.repeat(5)}`,
  'hero,home\nBob,oslo\nCyd,bern\n',
  'hero,lives_in\nbob,oslo\ncyd,bern\n',
  'name,home\nbob,oslo\ncyd,bern\n',
  'HERO,HOME\nBob,Oslo\nCyd,Bern\n',
  'Hero,Born\nBob,1990-01-31\nCyd,1991-02-01\n',
  'Vorname,Wohnort\nBob,Oslo\nCyd,Bern\n',
])('%j has a header', async (content) => {
  expect(await read(content)).toEqual(table(content));
});

test('a list that SAP has framed with dashes bootstraps and loads', async () => {
  const shop = project();
  const dashes = '-'.repeat(22);
  const lines = [
    'Stock list',
    dashes,
    '|Material|Plant|   Qty|',
    `|${dashes}|`,
    '|000123|1000|1.200,5|',
    '|000124|1000|3,0-|',
  ];
  shop.write('data/t.txt', [...lines, dashes, ''].join('\r\n'));
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('SELECT material, qty::DOUBLE FROM das_shop.t__current ORDER BY 1')).toEqual([
    ['000123', 1200.5],
    ['000124', -3],
  ]);
});

test('bootstrap does not take a second table for more rows of the first', async () => {
  const shop = project();
  shop.write('data/t.csv', 'id,name,qty\n1,a,5\n2,b,6\n\ncode,city,zone\nX,Rome,S\n');
  shop.write('data/u.csv', 'id,name,qty\n1,"a\nb",5\nnew,b,some\n\n3,c,7\n');
  const [refused, read] = await shop.bootstrap();
  expect(JSON.stringify(refused)).toMatch(/header of another table.*t\.csv:5/);
  expect(read).toMatchObject({ outcome: 'written', rows: 3 });
});
