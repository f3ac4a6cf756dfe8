import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type Document, parseDocument } from 'yaml';
import { Remarked } from '../../../generators/yaml-text.ts';
import type { YamlMap } from '../../workspace/odcs/outline.ts';
import { decodedText } from '../../workspace/text-file.ts';
import { type Path, valueAt } from '../../workspace/yaml-file.ts';
import { appending, removing, type Splice, setting } from './splices.ts';

/** A lone CR ends a line too. The swap keeps every offset. */
const parseable = (text: string) => text.replace(/\r(?!\n)/g, '\n');
const parsed = (text: string) => parseDocument(parseable(text), { merge: true });
/** A copy in which nothing is shared by an alias. */
const unshared = (document: Document) => JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 10_000 })));

/**
 * A contract's text, edited in place so that every other byte stays. An edit is taken only if the file then says just
 * what was meant: one to a value that an anchor shares, say, gives false and changes nothing.
 */
export class ContractText {
  readonly original: string;
  text: string;
  readonly #bytes: Buffer;
  #document?: Document;
  #value?: unknown;

  constructor(path: string, name: string) {
    this.#bytes = readFileSync(path);
    this.original = this.text = decodedText(this.#bytes, name);
  }

  get(path: Path): unknown {
    this.#document ??= parsed(this.text);
    this.#value ??= unshared(this.#document);
    return valueAt(this.#value, path);
  }

  set(map: Path, key: string, value: unknown): boolean {
    const present = this.get(map) as YamlMap | undefined;
    if (!present) return this.set(map.slice(0, -1), String(map.at(-1)), { [key]: value });
    if (isDeepStrictEqual(present[key], value)) return true;
    return this.#edit(
      map,
      (text, node) => setting(text, node, key, value),
      (keys: YamlMap) => Object.assign(keys, { [key]: value }),
    );
  }

  /** Takes out a key or an item, and with the last one what held it. */
  remove(path: Path): boolean {
    if (this.get(path) === undefined) return true;
    const [holder, step = ''] = [path.slice(0, -1), path.at(-1)];
    if (Object.keys(this.get(holder) as object).length === 1) return this.remove(holder);
    return this.#edit(
      holder,
      (text, node) => removing(text, node, step),
      (held: YamlMap | unknown[]) => (Array.isArray(held) ? held.splice(Number(step), 1) : delete held[step]),
    );
  }

  /** An item may be `Remarked`. */
  append(list: Path, items: unknown[]): boolean {
    const bare = items.map((item) => (item instanceof Remarked ? item.item : item));
    if (this.get(list) === undefined) return this.set(list.slice(0, -1), String(list.at(-1)), bare);
    return this.#edit(
      list,
      (text, node) => appending(text, node, bare, items),
      (present: unknown[]) => present.push(...bare),
    );
  }

  /** Several edits as one. */
  together(...edits: (() => boolean)[]): boolean {
    const before = [this.text, this.#document, this.#value] as const;
    if (edits.every((edit) => edit())) return true;
    [this.text, this.#document, this.#value] = before;
    return false;
  }

  #edit<Held>(
    path: Path,
    spliceOf: (text: string, node: unknown) => Splice | undefined,
    change: (held: Held) => unknown,
  ) {
    const meant = structuredClone(this.get([]));
    const splice = spliceOf(parseable(this.text), this.#document?.getIn(path, true));
    if (!splice) return false;
    change(valueAt(meant, path) as Held);
    const [from, to, added] = splice;
    const lineEnd = /\r\n?|\n/.exec(this.text)?.[0] ?? '\n';
    const text = this.text.slice(0, from) + added.replaceAll('\n', lineEnd) + this.text.slice(to);
    const document = parsed(text);
    if (document.errors.length > 0 || !isDeepStrictEqual(unshared(document), meant)) return false;
    [this.text, this.#document, this.#value] = [text, document, meant];
    return true;
  }

  /** In the encoding that the file's byte-order mark names. */
  bytes(): Buffer {
    const mark = this.#bytes.toString('hex', 0, 2);
    if (mark !== 'fffe' && mark !== 'feff') return Buffer.from((mark === 'efbb' ? '\uFEFF' : '') + this.text);
    const bytes = Buffer.from(`\uFEFF${this.text}`, 'utf16le');
    return mark === 'feff' ? bytes.swap16() : bytes;
  }
}
