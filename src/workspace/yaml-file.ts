import type { ErrorObject, ValidateFunction } from 'ajv';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { didYouMean } from '../model/names.ts';
import { messageOf, type Problem, type ProblemKind, problem, throwIfAny } from '../model/problem.ts';
import { readText, shownPath } from './text-file.ts';

export type Path = readonly (string | number)[];

/** A parsed YAML file that can name the line of each of its values, and gathers the problems found in it. */
export class YamlFile {
  readonly name: string;
  readonly document: Document;
  readonly problems: Problem[] = [];
  readonly value: unknown;
  readonly #lines = new LineCounter();
  readonly #kind: ProblemKind;

  /** Throws on bad syntax, after which nothing else in the file can be trusted. */
  constructor(root: string, path: string, kind: ProblemKind) {
    this.name = shownPath(root, path);
    this.#kind = kind;
    const text = (readText(root, path) ?? '').replace(/\r\n?/g, '\n');
    this.document = parseDocument(text, { lineCounter: this.#lines, prettyErrors: false, merge: true });
    const syntax = (message: string, offset = 0, help?: string) =>
      problem('badSyntax', message, { place: `${this.name}:${this.#lines.linePos(offset).line}`, help });
    const unknownTags = this.document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
    const problems = [...this.document.errors, ...unknownTags]
      .slice(0, 5)
      .map(({ message, pos }) => syntax(message, pos[0]));
    visit(this.document, {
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
      this.value = this.document.toJS({ maxAliasCount: 10_000 }) ?? {};
    } catch (error) {
      throwIfAny([syntax(messageOf(error))]);
    }
  }

  /** The line of the key at a path, or of its nearest parent that exists. */
  place(path: Path): string {
    for (let length = path.length; length > 0; length--) {
      const parent = this.document.getIn(path.slice(0, length - 1), true);
      const node = isMap(parent)
        ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(path[length - 1]))?.key
        : this.document.getIn(path.slice(0, length), true);
      if (isNode(node) && node.range) return `${this.name}:${this.#lines.linePos(node.range[0]).line}`;
    }
    return `${this.name}:1`;
  }

  /** A scalar as it was typed: YAML would round a long number, and drop the zeros of `0010` and `1.10`. */
  spelling(path: Path, parsed: unknown): string {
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

const TYPE_WORDS: Record<string, string> = {
  object: 'a map of keys',
  array: 'a list',
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  null: 'empty',
};

function explain(error: ErrorObject): { path: Path; message: string; help?: string } {
  const path = error.instancePath.split('/').slice(1);
  const subject = path.findLast((step) => !/^\d+$/.test(step)) ?? 'the file';
  switch (error.keyword) {
    case 'additionalProperties': {
      const key = error.params.additionalProperty;
      const known = Object.keys(error.parentSchema?.properties ?? {});
      return { path: [...path, key], message: `unknown key ${key}`, help: didYouMean(key, known) };
    }
    case 'required':
      return { path, message: `${error.params.missingProperty} is missing` };
    case 'enum':
      return { path, message: `${subject} must be ${error.params.allowedValues.map(quoted).join(' or ')}` };
    case 'pattern':
      return { path, message: `${subject} cannot be ${quoted(error.data)}`, help: error.parentSchema?.description };
    case 'minItems':
    case 'minLength':
      return { path, message: `${subject} is empty` };
    case 'type': {
      const words = [error.params.type].flat().map((type) => TYPE_WORDS[type]);
      return { path, message: `${subject} must be ${words.join(' or ')}` };
    }
    default:
      return { path, message: `${subject} ${error.message}` };
  }
}

function quoted(value: unknown): string {
  return JSON.stringify(value);
}
