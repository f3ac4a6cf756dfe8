// `npm run docs` runs this file with --update, which writes the pages.
import { expect, test } from 'vitest';
import { commandsPage } from '../scripts/docs/commands.mjs';
import { configurationPage, keysOf, schemaAt } from '../scripts/docs/configuration.mjs';
import { limitsPage } from '../scripts/docs/limits.mjs';

test.each([
  ['commands.md', commandsPage],
  ['configuration.md', configurationPage],
  ['limits.md', limitsPage],
])('docs/%s is what `npm run docs` writes', (name, write) => expect(write()).toMatchFileSnapshot(`../docs/${name}`));

const undescribed = (map, path) =>
  keysOf(map.items ?? map).flatMap(({ name, schema }) => [
    ...(schema.description ? [] : [path + name]),
    ...undescribed(schema, `${path}${name}.`),
  ]);

test.each([
  'das.schema.json#',
  'source.schema.json#',
  'contract.schema.json#',
  'properties.schema.json#/definitions/contract',
  'properties.schema.json#/definitions/column',
])('each key of %s has a description', (address) => expect(undescribed(schemaAt(address), '')).toEqual([]));
