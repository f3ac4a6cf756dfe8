import type { ValidateFunction } from 'ajv';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { type Problem, type ProblemKind, problem } from '../model/problem.ts';
import { type PlainYaml, readPlainYaml } from './plain-yaml.ts';
import { explain } from './schema-errors.ts';
import { readText, shownPath, withLineFeeds } from './text-file.ts';
import { checkedValue } from './yaml-syntax.ts';

export type Path = readonly (string | number)[];

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((holder, step) => (holder as Record<string, unknown> | undefined)?.[step], value);
}

interface YamlOptions {
  /** Parse this, and read no file. */
  text?: string;
  /** Every place is `file:line:column`. */
  columns?: boolean;
}

/** A parsed YAML file that can name the line of each of its values, and gathers the problems found in it. */
export class YamlFile {
  readonly name: string;
  readonly problems: Problem[] = [];
  readonly value: unknown;
  readonly text: string;
  readonly #plain?: PlainYaml;
  readonly #lines = new LineCounter();
  readonly #kind: ProblemKind;
  readonly #columns: boolean;
  #document?: Document;

  /** Throws on bad syntax, after which nothing else in the file can be trusted. */
  constructor(root: string, path: string, kind: ProblemKind, { text, columns = false }: YamlOptions = {}) {
    this.name = shownPath(root, path);
    this.#kind = kind;
    this.#columns = columns;
    this.text = withLineFeeds(text ?? readText(root, path) ?? '');
    let lineStart = 0;
    do {
      this.#lines.addNewLine(lineStart);
      lineStart = this.text.indexOf('\n', lineStart) + 1;
    } while (lineStart > 0);
    this.#plain = readPlainYaml(this.text);
    this.value = this.#plain?.value ?? checkedValue(this.document, this.text, (offset) => this.#at(offset));
  }

  /** The whole syntax tree, which is slow to build. A sound contract seldom needs it. */
  get document(): Document {
    this.#document ??= parseDocument(this.text, { prettyErrors: false, merge: true });
    return this.#document;
  }

  #at(offset: number): string {
    const { line, col } = this.#lines.linePos(offset);
    return `${this.name}:${line}${this.#columns ? `:${col}` : ''}`;
  }

  /** The line of the key at a path, or of its nearest parent that exists. */
  place(path: Path): string {
    const start = path.length > 0 ? this.#plain?.starts.get(valueAt(this.value, path)) : undefined;
    if (start !== undefined) return this.#at(start);
    for (let length = path.length; length > 0; length--) {
      const parent = this.document.getIn(path.slice(0, length - 1), true);
      const node = isMap(parent)
        ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(path[length - 1]))?.key
        : this.document.getIn(path.slice(0, length), true);
      if (isNode(node) && node.range) return this.#at(node.range[0]);
    }
    return this.#at(0);
  }

  /** A scalar as it was typed: YAML would round a long number, and drop the zeros of `0010` and `1.10`. */
  spelling(path: Path, parsed: unknown): string {
    if (this.#plain) {
      const value = valueAt(this.value, path);
      const typed = this.#plain.spellings.get(valueAt(this.value, path.slice(0, -1)))?.get(String(path.at(-1)));
      return typed ?? (typeof value === 'string' ? value : String(parsed));
    }
    const node = this.document.getIn(path, true);
    return isScalar(node) && node.source !== undefined ? node.source : String(parsed);
  }

  report(path: Path, message: string, help?: string): void {
    this.problems.push(problem(this.#kind, message, { place: this.place(path), help }));
  }

  /** `locate` turns a path in `value` into a path in the file, where the two differ. */
  conforms(validate: ValidateFunction, value: unknown, locate = (path: Path) => path): boolean {
    if (validate(value)) return true;
    for (const error of validate.errors ?? []) {
      // It only repeats what the errors inside it say.
      if (error.keyword === 'if') continue;
      const { path, message, help } = explain(error);
      this.report(locate(path), message, help);
    }
    return false;
  }
}
