import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { typeName } from '../model/column-type.ts';
import { naturalOrder } from '../model/names.ts';
import { failure, messageOf } from '../model/problem.ts';
import type { FieldFacts, ResourceFacts } from '../model/source.ts';
import type { Workspace } from '../workspace/settings.ts';
import { readText, shownPath } from '../workspace/text-file.ts';
import { writeWhole } from './write-whole.ts';

const FILE_NAME = '_fields.json';

/** A field as the source last described it. */
export interface SeenField {
  name: string;
  type: string;
  required?: boolean;
  label?: string;
  description?: string;
  /** The `das.*` properties that bootstrap gave it. */
  properties?: Record<string, unknown>;
}

export interface SeenResource {
  /** The source's own name for it. */
  name: string;
  key: string[];
  nestedSecrets?: string[];
  /** Also those that are gone: one that a user took out of the contract must stay out when it comes back. */
  fields: SeenField[];
}

export function seenField({ name, type, required, label, description, properties }: FieldFacts): SeenField {
  return { name, type: typeName(type), required: required || undefined, label, description, properties };
}

export function seenResource(name: string, { key, nestedSecrets, fields }: ResourceFacts): SeenResource {
  return { name, key, nestedSecrets: nestedSecrets?.length ? nestedSecrets : undefined, fields: fields.map(seenField) };
}

/** What a source had when its contracts were written, which tells a user's edit from the source's change. */
export class FieldRecord {
  readonly #path: string;
  readonly #resources: Map<string, SeenResource>;
  #isChanged = false;

  constructor({ root, contractsRoot }: Workspace, source: string) {
    this.#path = join(contractsRoot, source, FILE_NAME);
    this.#resources = parse(readText(root, this.#path) ?? '{}', shownPath(root, this.#path));
  }

  get(resource: string): SeenResource | undefined {
    return this.#resources.get(resource);
  }

  /** The resource under which a source's name was recorded, and that has no contract now. */
  orphanOf(name: string, inUse: string[]): string | undefined {
    return [...this.#resources].find(([resource, seen]) => seen.name === name && !inUse.includes(resource))?.[0];
  }

  set(resource: string, seen: SeenResource, formerly = resource): void {
    const plain = JSON.parse(JSON.stringify(seen));
    this.#isChanged ||= !isDeepStrictEqual(this.#resources.get(resource), plain);
    this.#resources.delete(formerly);
    this.#resources.set(resource, plain);
  }

  /** With a line for each field, so that git shows and merges it well. */
  save(): void {
    if (!this.#isChanged) return;
    const blocks = [...this.#resources]
      .sort(([a], [b]) => naturalOrder(a, b))
      .map(([resource, { fields, ...head }]) => {
        const lines = fields.map((field) => `    ${JSON.stringify(field)}`).join(',\n');
        return `  ${JSON.stringify(resource)}: ${JSON.stringify(head).slice(0, -1)},"fields":[\n${lines}\n  ]}`;
      });
    writeWhole(this.#path, `{\n${blocks.join(',\n')}\n}\n`, { replaces: true });
  }
}

function parse(text: string, place: string): Map<string, SeenResource> {
  try {
    const resources = new Map(Object.entries<SeenResource>(JSON.parse(text)));
    for (const [resource, seen] of resources) {
      const isSound =
        Array.isArray(seen?.key) &&
        seen.fields?.every?.((field) => typeof field?.name === 'string' && typeof field.type === 'string');
      if (!isSound) throw new Error(`${resource} lacks its key or its fields`);
    }
    return resources;
  } catch (error) {
    throw failure('badSyntax', `the record of the source's fields cannot be read: ${messageOf(error)}`, {
      place,
      help: 'after a conflict in git, take either side; or delete the file, and --update starts a new one',
    });
  }
}
