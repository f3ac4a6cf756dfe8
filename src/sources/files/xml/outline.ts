import { grouped } from '../../../model/names.ts';
import { isDeclaration } from './namespaces.ts';
import { type Attributes, XmlFault, type XmlHandler } from './xml-parser.ts';

const MAX_PATHS = 100_000;
/** With more elements and attributes than this, it is an export, whatever stands beside its lines. */
const LARGEST_DOCUMENT = 50_000;
const LINES = /(line|item|pos|position|detail)s?$/i;
const OWN_KEY = /^(id|no|nr|num|number)$/;

/** All the elements at one path. */
export interface Branch {
  name: string;
  path: string;
  count: number;
  /** Some parent has two. */
  repeats: boolean;
  attributes: number;
  children: Map<string, Branch>;
  /** Which of the parent's elements last had one. */
  lastParent: number;
}

const branchAt = (name: string, path: string): Branch => ({
  name,
  path,
  count: 0,
  repeats: false,
  attributes: 0,
  children: new Map(),
  lastParent: -1,
});
const weightOf = ({ count, attributes, children }: Branch): number =>
  [...children.values()].reduce((sum, child) => sum + weightOf(child), count + attributes);
const hasFields = ({ children, attributes }: Branch) => children.size > 0 || attributes > 0;

/** An IDoc, or an invoice with its number and lines: to take the lines for the records would lose the invoice. */
function isDocument(branch: Branch): boolean {
  const children = [...branch.children.values()];
  const isKey = ({ name, repeats }: Branch) =>
    !repeats && OWN_KEY.test(name.toLowerCase().replace(branch.name.toLowerCase(), '').replace(/^[-_]/, ''));
  const hasLines = children.some((child) => LINES.test(child.name) && hasFields(child));
  return branch.children.has('EDI_DC40') || (hasLines && children.some(isKey) && weightOf(branch) <= LARGEST_DOCUMENT);
}

/** Counts a file's elements by their path, to propose which of them are its records. */
export class Outline implements XmlHandler {
  readonly #document = branchAt('', '');
  readonly #open = [this.#document];
  #paths = 0;

  open(written: string, attributes: Attributes): void {
    const parent = this.#open.at(-1) ?? this.#document;
    const name = written.slice(written.indexOf(':') + 1);
    let branch = parent.children.get(name);
    if (!branch) {
      if (++this.#paths > MAX_PATHS) throw new XmlFault(`it has more than ${grouped(MAX_PATHS)} kinds of element`);
      branch = branchAt(name, `${parent.path}/${name}`);
      parent.children.set(name, branch);
    }
    branch.count++;
    branch.repeats ||= branch.lastParent === parent.count;
    branch.lastParent = parent.count;
    for (const attribute in attributes) if (!isDeclaration(attribute)) branch.attributes++;
    this.#open.push(branch);
  }

  text(): void {}

  close(): void {
    this.#open.pop();
  }

  /** Follows the bulk of the file down to the first element that repeats, is a document, or is alone in its list. */
  get records(): Branch {
    for (let holder = this.#document; ; ) {
      const weighed = [...holder.children.values()].map((branch) => ({ branch, weight: weightOf(branch) }));
      const [{ branch = holder } = {}] = weighed.sort((one, other) => other.weight - one.weight);
      const isList = holder.children.size === 1;
      if (holder !== this.#document && !hasFields(branch)) return isList && branch.repeats ? branch : holder;
      // An amount with its currency is a field.
      if (!isList && !branch.repeats && branch.children.size === 0 && branch.attributes === 1) return holder;
      if (isDocument(branch)) return branch;
      const isNamedForIt = holder.name.toLowerCase().replace(/ies$/, 'ys').includes(branch.name.toLowerCase());
      if (branch.repeats || branch.children.size === 0 || (isNamedForIt && branch.children.size > 1)) return branch;
      holder = branch;
    }
  }

  /** The outermost elements that repeat, other than the records. */
  rivalsOf(records?: Branch, holder = this.#document): Branch[] {
    return [...holder.children.values()].flatMap((branch) =>
      branch === records ? [] : branch.repeats && hasFields(branch) ? branch : this.rivalsOf(records, branch),
    );
  }

  /** The names of the elements that stand beside the way to the records. */
  outside({ path }: Branch, holder = this.#document): string[] {
    return [...holder.children.values()].flatMap((branch) =>
      branch.path === path
        ? []
        : path.startsWith(`${branch.path}/`)
          ? this.outside({ ...branch, path }, branch)
          : branch.name,
    );
  }
}
