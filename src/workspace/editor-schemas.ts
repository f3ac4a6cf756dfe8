import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import dasProperties from '../../contracts-schema/properties.schema.json' with { type: 'json' };
import { TYPE_NAMES } from '../model/column-type.ts';
import { has, type Keys, listOf, named, type Rule, when } from './odcs/grammar.ts';
import { isYamlMap } from './odcs/outline.ts';
import { odcsSchema } from './odcs/schema.ts';
import { packaged } from './packaged.ts';
import { readText, withLineFeeds } from './text-file.ts';

const SCHEMA_FOLDER = 'contracts-schema';
const EDITOR_SETTINGS = '.vscode/settings.json';
const FILES_BY_SCHEMA = {
  [`./${SCHEMA_FOLDER}/odcs.schema.json`]: ['*.odcs.yaml', '*.odcs.yml'],
  [`./${SCHEMA_FOLDER}/das.schema.json`]: ['das.yaml'],
  [`./${SCHEMA_FOLDER}/source.schema.json`]: ['_source.yml'],
};

const jsonText = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** ODCS keeps settings as a list of `{property, value}`, so each name is tied to the schema of its value. */
function settingsList(level: 'contract' | 'column'): Rule {
  const names = Object.keys(dasProperties.definitions[level].properties);
  const schemaOf = (name: string) => ({ $ref: `properties.schema.json#/definitions/${level}/properties/${name}` });
  return listOf({
    properties: { property: { anyOf: [{ enum: names }, { type: 'string', pattern: '^(?!das\\.)' }] } },
    allOf: names.map((name) => when(has('property', { const: name }), { properties: { value: schemaOf(name) } })),
  });
}

function contractSchema(): Rule {
  const { definitions, ...odcs } = odcsSchema('v3.1.0');
  const beside = (rule: Rule | undefined, properties: Keys) => ({ allOf: [rule, { properties }] });
  const customProperties = named('contractSettings');
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'An ODCS v3.1 contract, with the das.* properties',
    ...beside(odcs, { customProperties }),
    definitions: {
      ...definitions,
      contractSettings: settingsList('contract'),
      table: beside(definitions.table, { customProperties }),
      column: beside(definitions.column, {
        customProperties: settingsList('column'),
        physicalType: { examples: TYPE_NAMES.map((name) => name.replace('p,s', '18,2')) },
      }),
    },
  };
}

/** The schema files that a workspace lacks, or has from another version of das, with what each should hold. */
export function staleSchemas(root: string): [name: string, text: string][] {
  const shipped = readdirSync(packaged(SCHEMA_FOLDER))
    .filter((name) => name.endsWith('.json') && name !== 'contract.schema.json')
    .map((name) => [name, readFileSync(packaged(SCHEMA_FOLDER, name), 'utf8')] as const);
  return [...shipped, ['odcs.schema.json', jsonText(contractSchema())] as const]
    .map(([name, text]): [string, string] => [`${SCHEMA_FOLDER}/${name}`, text])
    .filter(([name, text]) => withLineFeeds(readText(root, join(root, name)) ?? '') !== withLineFeeds(text));
}

export function hasSchemas(root: string): boolean {
  return existsSync(join(root, SCHEMA_FOLDER, 'odcs.schema.json'));
}

export interface EditorSchemas {
  /** The files that were missing or stale. */
  written: string[];
  notices: string[];
}

/** Copies this version's JSON Schemas into a workspace, and points editors at them by relative paths. */
export function writeEditorSchemas({ root }: { root: string }): EditorSchemas {
  const files = staleSchemas(root);
  const notices: string[] = [];
  const present = readText(root, join(root, EDITOR_SETTINGS)) ?? '{}';
  if (!present.includes(`${SCHEMA_FOLDER}/odcs.schema.json`)) {
    const settings = plainJson(present);
    if (isYamlMap(settings)) {
      const schemas = { ...(settings['yaml.schemas'] as object), ...FILES_BY_SCHEMA };
      files.push([EDITOR_SETTINGS, jsonText({ ...settings, 'yaml.schemas': schemas })]);
    } else {
      notices.push(
        `${EDITOR_SETTINGS} is not plain JSON, and is left alone: add "yaml.schemas": ${JSON.stringify(FILES_BY_SCHEMA)}`,
      );
    }
  }
  for (const [name, text] of files) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return { written: files.map(([name]) => name), notices };
}

/** The editor allows comments, which a rewrite would lose. */
function plainJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
