import { MAX_RECORD_BYTES } from '../../../model/load.ts';
import type { Element } from './element.ts';
import { FieldNames, isDeclaration, OUTERMOST_SCOPE, resolveName, type Scope, scopeInside, XSI } from './namespaces.ts';
import { RecordPath } from './record-path.ts';
import { type Attributes, XmlFault, type XmlHandler } from './xml-parser.ts';

/** What an element or attribute counts for toward the size of its record, besides its name and text. */
const ELEMENT_WEIGHT = 16;

interface Frame {
  scope: Scope;
  uri: string;
  state: number;
  /** Only inside a record. */
  element: Element | undefined;
  isEmpty: boolean;
}

/** Builds the elements that a path picks, one at a time, and forgets the rest. */
export class RecordFinder implements XmlHandler {
  readonly names: FieldNames;
  records = 0;
  /** How many of them stood inside another. */
  nested = 0;
  /** The place for the records is there, and holds nothing at all. */
  sawEmptyHolder = false;
  readonly #path: RecordPath;
  readonly #visit: (record: Element) => void;
  readonly #around: Frame[] = [];
  #frame: Frame = { scope: OUTERMOST_SCOPE, uri: '', state: RecordPath.START, element: undefined, isEmpty: true };
  #size = 0;

  constructor(xpath: string, namespaces: Record<string, string> | undefined, visit: (record: Element) => void) {
    this.names = new FieldNames(namespaces);
    this.#path = new RecordPath(xpath, namespaces);
    this.#visit = visit;
  }

  open(written: string, attributes: Attributes): void {
    const parent = this.#frame;
    const scope = scopeInside(parent.scope, attributes);
    const name = resolveName(written, scope);
    const state = parent.state && this.#path.enter(parent.state, name, attributes, scope);
    let element: Element | undefined;
    if (parent.element || this.#path.isRecord(state)) {
      const field = parent.element ? this.names.of(name, parent.uri) : name.local;
      element = { name: field, text: '', children: undefined, offset: parent.element?.text?.length ?? 0 };
      this.#grow(ELEMENT_WEIGHT + written.length);
      for (const attribute in attributes) this.#addAttribute(element, attribute, attributes[attribute] ?? '', scope);
    }
    parent.isEmpty = false;
    this.#around.push(parent);
    this.#frame = { scope, uri: name.uri, state, element, isEmpty: true };
  }

  text(text: string): void {
    const { element } = this.#frame;
    if (!element) {
      this.#frame.isEmpty &&= text.trim() === '';
      return;
    }
    this.#grow(text.length);
    // What says that it is nil and still has text keeps the text.
    if (element.text !== null || text.trim() !== '') element.text = (element.text ?? '') + text;
  }

  close(): void {
    const { element, state, isEmpty } = this.#frame;
    this.#frame = this.#around.pop() ?? this.#frame;
    const parent = this.#frame.element;
    if (!element) {
      this.sawEmptyHolder ||= isEmpty && (this.#around.length === 0 || this.#path.isHolder(state));
    } else if (parent && !(element.children && this.#path.isRecord(state))) {
      (parent.children ??= []).push(element);
    } else {
      this.records++;
      if (parent) this.nested++;
      else this.#size = 0;
      this.#visit(element);
    }
  }

  #addAttribute(element: Element, written: string, text: string, scope: Scope): void {
    if (isDeclaration(written)) return;
    const name = resolveName(written, scope, '');
    if (name.uri === XSI && name.local === 'nil') {
      if (/^\s*(true|1)\s*$/.test(text)) element.text = null;
      return;
    }
    this.#grow(ELEMENT_WEIGHT + written.length + text.length);
    (element.children ??= []).push({ name: `@${this.names.of(name, '')}`, text, children: undefined, offset: 0 });
  }

  #grow(characters: number): void {
    if ((this.#size += characters) <= MAX_RECORD_BYTES) return;
    throw new XmlFault(
      `a record is larger than the limit of ${MAX_RECORD_BYTES >> 20} MiB`,
      'check that xpath names the element that repeats, and not one that holds them all',
    );
  }
}
