import type { ValidateFunction } from 'ajv';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { DasError, messageOf, type Problem, type ProblemKind, problem, throwIfAny } from '../model/problem.ts';
import { type PlainYaml, readPlainYaml } from './plain-yaml.ts';
import { explain } from './schema-errors.ts';
import { readText, shownPath } from './text-file.ts';

export type Path = readonly (string | number)[];

export interface YamlOptions {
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
    this.text = (text ?? readText(root, path) ?? '').replace(/\r\n?/g, '\n');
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

  #get(path: Path): unknown {
    return path.reduce((holder, step) => (holder as Record<string, unknown> | undefined)?.[step], this.value);
  }

  /** The line of the key at a path, or of its nearest parent that exists. */
  place(path: Path): string {
    const start = path.length > 0 ? this.#plain?.starts.get(this.#get(path)) : undefined;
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
      const value = this.#get(path);
      const typed = this.#plain.spellings.get(this.#get(path.slice(0, -1)))?.get(String(path.at(-1)));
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

/** Lines that other tools leave in a file. The parser would report each several times, and never by name. */
const NOT_YAML = [
  [
    /^<{7}( |$)/m,
    'this is a merge conflict of git',
    'keep one side, and take out the <<<<<<<, ======= and >>>>>>> lines',
  ],
  [/^`{3}/m, 'this is the fence of a Markdown code block', 'take out the lines that start with ```'],
] as const;

function checkedValue(document: Document, text: string, placeOf: (offset: number) => string): unknown {
  const syntax = (message: string, offset = 0, help?: string) =>
    problem('badSyntax', message, { place: placeOf(offset), help });
  for (const [pattern, message, help] of document.errors.length > 0 ? NOT_YAML : []) {
    const found = pattern.exec(text);
    if (found) throw new DasError([syntax(message, found.index, help)]);
  }
  const unknownTags = document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
  const problems = [...document.errors, ...unknownTags].slice(0, 5).map(({ message, pos }) => syntax(message, pos[0]));
  visit(document, {
    Pair: (_, { key }) => {
      if (isMap(key))
        problems.push(syntax('YAML reads a bare {{ as a map', key.range?.[0], 'put the value in "quotes"'));
    },
  });
  // The parser stumbles over these a line or more away, and in other words.
  const oddSpace = /(?<=^ *)[\t\u00a0]|(?<=:)\u00a0/m.exec(text);
  if (oddSpace && problems.length > 0) {
    const what = oddSpace[0] === '\t' ? 'a tab' : 'a no-break space';
    problems.unshift(syntax(`YAML needs plain spaces here, not ${what}`, oddSpace.index));
  }
  throwIfAny(problems);
  try {
    return document.toJS({ maxAliasCount: 10_000 }) ?? {};
  } catch (error) {
    throw new DasError([syntax(messageOf(error))]);
  }
}
