import { unescape as percentDecode } from 'node:querystring';
import { parse } from 'yaml';
import { failure, messageOf } from '../../../model/problem.ts';

/** A part of a spec. Nothing about its members can be trusted. */
export type Node = Record<string, unknown>;

export const isNode = (value: unknown): value is Node =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const nodeOf = (value: unknown): Node => (isNode(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown) => (typeof value === 'string' && value.trim() ? value.trim() : undefined);

/** Why one operation gives no resource. The others go on. */
export class Unusable extends Error {
  readonly help: string | undefined;

  constructor(reason: string, help?: string) {
    super(reason);
    this.help = help;
  }
}

/** An OpenAPI 2.0, 3.0 or 3.1 document. */
export class Spec {
  readonly root: Node;
  readonly isVersion2: boolean;

  /** `place` is the file or URL that the text came from. */
  constructor(text: string, place: string) {
    const refuse = (what: string, help?: string) => failure('sourceFailed', `${place} ${what}`, { help });
    const help = 'give the spec itself, which is often named openapi.json or swagger.json';
    if (text.trimStart().startsWith('<')) throw refuse('is HTML or XML, not an OpenAPI spec', help);
    try {
      this.root = nodeOf(parsed(text));
    } catch (error) {
      throw refuse(`is neither JSON nor YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}`);
    }
    const version = this.root.openapi ?? this.root.swagger ?? this.root.swaggerVersion;
    if (version === undefined) throw refuse('is no OpenAPI spec: it has neither openapi nor swagger at its top', help);
    if (!/^[23]\b/.test(String(version))) throw refuse(`is OpenAPI ${version}, and das reads 2.0, 3.0 and 3.1`);
    this.isVersion2 = String(version).startsWith('2');
  }

  /** What a `$ref` points at. Only this document is looked in, so no file is read and no host is asked. */
  target(ref: string): unknown {
    if (!ref.startsWith('#'))
      throw new Unusable(`it refers to ${ref}, outside the spec; bundle the spec into one file`);
    let node: unknown = this.root;
    for (const step of ref.split('/').slice(1)) {
      const name = percentDecode(step).replaceAll('~1', '/').replaceAll('~0', '~');
      node = typeof node === 'object' && node !== null && Object.hasOwn(node, name) ? (node as Node)[name] : undefined;
    }
    if (node === undefined || !ref.startsWith('#/')) throw new Unusable(`it refers to ${ref}, which the spec lacks`);
    return node;
  }

  /** A path item, parameter, body or response, after any `$ref`. */
  resolved(value: unknown): Node {
    const followed = new Set<string>();
    let node = nodeOf(value);
    while (typeof node.$ref === 'string') {
      if (followed.has(node.$ref)) throw new Unusable(`${node.$ref} refers to itself`);
      followed.add(node.$ref);
      node = nodeOf(this.target(node.$ref));
    }
    return node;
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Published specs repeat keys, and lean on anchors.
    return parse(text, { uniqueKeys: false, merge: true, maxAliasCount: 10_000, logLevel: 'error' });
  }
}
