/** A record, or a part of one. Attributes are among its children, with names that begin with `@`. */
export interface Element {
  name: string;
  /** The text that stands directly in it. Null where it says `xsi:nil`. */
  text: string | null;
  children: Element[] | undefined;
  /** How much of its parent's text comes before it. */
  offset: number;
}

export const TEXT = '#text';
const NOT_BLANK = /[^ \t\n\r]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const ESCAPED = /["\\\x00-\x1f]/;

export const isAttribute = ({ name }: Pick<Element, 'name'>) => name.startsWith('@');
export const hasText = ({ text }: Element) => text !== null && NOT_BLANK.test(text);
const hasElements = ({ children }: Element) => children !== undefined && !children.every(isAttribute);

function wholeText({ text, children = [] }: Element): string {
  let [whole, done] = ['', 0];
  for (const child of children.filter((other) => !isAttribute(other))) {
    whole += (text ?? '').slice(done, child.offset) + wholeText(child);
    done = child.offset;
  }
  return whole + (text ?? '').slice(done);
}

/** Mixed content reads as all the text in it, in order. Undefined for an element that only holds others. */
export function textOf(element: Element): string | null | undefined {
  if (!hasElements(element)) return element.text;
  return hasText(element) ? wholeText(element) : undefined;
}

export function byName(elements: readonly Element[] = []): Map<string, Element[]> {
  const groups = new Map<string, Element[]>();
  for (const element of elements) {
    const group = groups.get(element.name);
    if (group) group.push(element);
    else groups.set(element.name, [element]);
  }
  return groups;
}

export interface Hiding {
  mask?: (text: string) => string | null;
  /** Something inside will be taken out, and mixed content must not repeat it. */
  ownTextOnly?: boolean;
}

export function textJson(text: string | null, mask?: Hiding['mask']): string {
  const shown = mask && text !== null ? mask(text) : text;
  return shown === null || ESCAPED.test(shown) ? JSON.stringify(shown) : `"${shown}"`;
}

/** Elements of one name are a list, be they one or several. Each is its text, or an object if there is more to it. */
export function listJson(elements: readonly Element[], hiding: Hiding): string {
  let items = '';
  for (const element of elements) items += (items && ',') + itemJson(element, hiding);
  return `[${items}]`;
}

function itemJson(element: Element, hiding: Hiding): string {
  if (!element.children) return textJson(element.text, hiding.mask);
  let members = '';
  for (const [name, group] of byName(element.children)) {
    const json = isAttribute({ name }) ? textJson(group[0]?.text ?? null, hiding.mask) : listJson(group, hiding);
    // An XML name has nothing that JSON escapes.
    members += `${members && ','}"${name}":${json}`;
  }
  const text = textOf(element);
  if (text === undefined) return `{${members}}`;
  return `{${members},"${TEXT}":${textJson(hiding.ownTextOnly ? element.text : text, hiding.mask)}}`;
}

/** A record's attributes and children, and any text of its own. */
export function fieldsOf(record: Element): Element[] {
  const { children = [], text } = record;
  return hasText(record) ? [...children, { name: TEXT, text, children: undefined, offset: 0 }] : children;
}
