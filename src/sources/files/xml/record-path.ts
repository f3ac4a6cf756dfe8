import { failure } from '../../../model/problem.ts';
import { type Name, resolveName, type Scope } from './namespaces.ts';
import type { Attributes } from './xml-parser.ts';

interface Step {
  /** After `//`, so at any depth. */
  descends: boolean;
  prefix?: string;
  local: string;
  tests: { prefix?: string; local: string; value?: string }[];
}

const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_.·-]*`;
const TEST = String.raw`\[\s*@(?:(${NAME}):)?(${NAME})\s*(?:=\s*(?:'([^']*)'|"([^"]*)")\s*)?\]`;
const STEP = String.raw`(//?)(?:(${NAME}|\*):)?(${NAME}|\*)((?:${TEST})*)`;
const MAX_STEPS = 30;

/**
 * The part of XPath that can be decided at an element's opening tag. Where the reading stands is a set of bits: bit n
 * says that the first n steps are behind it.
 */
export class RecordPath {
  static readonly START = 1;
  readonly #steps: Step[];
  readonly #namespaces: Map<string, string>;

  constructor(xpath: string, namespaces: Record<string, string> = {}) {
    const rooted = xpath.trim().replace(/^(\.\/\/?)?(?!\/)/, '//');
    const steps = [...rooted.matchAll(new RegExp(STEP, 'guy'))];
    if (steps.map(([whole]) => whole).join('') !== rooted || steps.length > MAX_STEPS) {
      throw failure('badContract', `the xpath ${xpath} is outside the part of XPath that can be streamed`, {
        help: "use names, prefix:name or * between / and //, with tests such as [@type='A']; das.filter picks rows by their values",
      });
    }
    this.#namespaces = new Map(Object.entries(namespaces));
    this.#steps = steps.map(([, slashes, prefix, local = '', tests = '']) => ({
      descends: slashes === '//',
      prefix: prefix === '*' ? undefined : prefix,
      local,
      tests: [...tests.matchAll(new RegExp(TEST, 'gu'))].map(([, prefix, local = '', single, double]) => ({
        prefix,
        local,
        value: single ?? double,
      })),
    }));
  }

  /** The state inside an element, from that around it. */
  enter(state: number, name: Name, attributes: Attributes | undefined, scope: Scope): number {
    let inside = 0;
    for (let index = 0; index < this.#steps.length; index++) {
      const step = this.#steps[index];
      if (!step || !(state & (1 << index))) continue;
      if (step.descends) inside |= 1 << index;
      if (this.#fits(step, name, scope) && step.tests.every((test) => this.#passes(test, attributes, scope)))
        inside |= 2 << index;
    }
    return inside;
  }

  isRecord(state: number): boolean {
    return (state & (1 << this.#steps.length)) !== 0;
  }

  /** Whether the records would be this element's children. */
  isHolder(state: number): boolean {
    const last = this.#steps.length - 1;
    return last > 0 && !this.#steps[last]?.descends && (state & (1 << last)) !== 0;
  }

  /** With no prefix, a name fits in any namespace. A prefix that the contract does not bind is the file's own. */
  #fits({ prefix, local }: Pick<Step, 'prefix' | 'local'>, name: Name, scope: Scope): boolean {
    if (local !== '*' && local !== name.local) return false;
    return prefix === undefined || name.uri === (this.#namespaces.get(prefix) ?? scope.get(prefix));
  }

  #passes(test: Step['tests'][number], attributes: Attributes = {}, scope: Scope): boolean {
    return Object.entries(attributes).some(
      ([written, value]) => this.#fits(test, resolveName(written, scope, ''), scope) && value === (test.value ?? value),
    );
  }
}
