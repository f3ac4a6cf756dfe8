import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from './support/project.js';

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), 'utf8');
const page = read('docs/contracts.md');

test('docs/contracts.md names every property of a column and every option', () => {
  const { column } = JSON.parse(read('contracts-schema/properties.schema.json')).definitions;
  const { options } = JSON.parse(read('contracts-schema/contract.schema.json')).definitions;
  const names = [column, options].flatMap(({ properties }) => Object.keys(properties));
  expect(names.filter((name) => !new RegExp(`\`${name}[\`:]`).test(page))).toEqual([]);
});

test('its contract gives the message that it shows', async () => {
  const shop = project();
  shop.write('contracts/shop/orders.odcs.yaml', /```yaml\n(.*?)```/s.exec(page)[1]);
  shop.write('data/orders.csv', 'Order No,amount\n1,"1.234,50"\n2,n/a\n3,"-7,00"\n');
  const { code, message, details, help } = (await shop.ingest()).problems[0];
  expect(page).toContain([`error[${code}] ${message}`, ...details, `help: ${help}`].join('\n  '));
});
